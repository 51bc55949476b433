package witness

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// launch is the command line with which Flink's scripts, or YARN, started a JVM.
type launch struct {
	file       string
	flags      []string          // before the main class
	properties map[string]string // -D after it
}

func (s *Evidence) launch(role string) (launch, error) {
	found := launch{file: evidence.JVMDir + "/" + role + "-1.args", properties: map[string]string{}}
	data, err := s.read(found.file)
	if err != nil {
		return found, err
	}
	args := strings.Split(string(data), "\n")
	main := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "org.apache.flink.") })
	if main < 0 || args[len(args)-1] != "" {
		return found, fmt.Errorf("%s is cut off or damaged", found.file)
	}
	found.flags = args[:main]
	for _, arg := range args[main+1:] {
		key, value, isProperty := strings.Cut(strings.TrimPrefix(arg, "-D"), "=")
		// Flink puts the sizes that it computed first; later ones are the user's, passed on.
		if _, seen := found.properties[key]; isProperty && !seen {
			found.properties[key] = value
		}
	}
	return found, nil
}

func (l launch) sizingFlags() []string {
	return slices.DeleteFunc(slices.Clone(l.flags), func(flag string) bool {
		return !strings.HasPrefix(flag, "-X") || flag == "-XX:+IgnoreUnrecognizedVMOptions"
	})
}

func (l launch) bytes(key string) (int64, error) {
	size, ok := setting.Bytes(l.properties[key])
	if !ok {
		return 0, fmt.Errorf("%s has an unknown shape: it gives no %s", l.file, key)
	}
	return size, nil
}

// IsComputedSize reports whether a process read a size that Flink had worked out for it, and put on its command line.
func (s *Evidence) IsComputedSize(read Event) bool {
	if !strings.HasPrefix(read.Key, read.Role()+".memory.") {
		return false
	}
	started, err := s.launch(read.Role())
	return err == nil && started.properties[read.Key] == read.Value && computedSize.MatchString(read.Value)
}

var computedSize = regexp.MustCompile(`^\d+b$`)

// jobManagerMemory adds up the parts that the JobManager's JVM was sized by.
func jobManagerMemory(s *Evidence) (Measurement, error) {
	started, err := s.launch("jobmanager")
	measurement := Measurement{Evidence: []string{started.file}}
	if err != nil {
		return measurement, err
	}
	var total int64
	for _, part := range []string{"heap.size", "off-heap.size", "jvm-metaspace.size", "jvm-overhead.max"} {
		size, err := started.bytes("jobmanager.memory." + part)
		if err != nil {
			return measurement, err
		}
		if part == "heap.size" && !slices.Contains(started.flags, fmt.Sprintf("-Xmx%d", size)) {
			return measurement, fmt.Errorf("measurements disagree: the JobManager's heap is %d bytes, but not its -Xmx", size)
		}
		total += size
	}
	measurement.Value = strconv.FormatInt(total, 10)
	if granted, err := field(evidence.Containers, "#(master==true).memoryMB")(s); err == nil {
		measurement.Beside = []Fact{{"granted by YARN", granted.Value + "m"}}
	}
	return measurement, nil
}

// requestedTaskManager reads a TaskManager's launch into the shape of REST's reply.
func (s *Evidence) requestedTaskManager() (string, gjson.Result, error) {
	started, err := s.launch("taskmanager")
	if err != nil {
		return started.file, gjson.Result{}, err
	}
	memory := map[string]int64{}
	for _, part := range memoryParts {
		memory[part.field], err = started.bytes("taskmanager.memory." + part.key)
		if err != nil {
			return started.file, gjson.Result{}, err
		}
		memory["totalProcessMemory"] += memory[part.field]
	}
	memory["totalFlinkMemory"] = memory["totalProcessMemory"] - memory["jvmMetaspace"] - memory["jvmOverhead"]
	data, err := json.Marshal(map[string]any{
		"memoryConfiguration": memory,
		"slotsNumber":         started.properties["taskmanager.numberOfTaskSlots"],
		"totalResource":       map[string]string{"cpuCores": started.properties["taskmanager.cpu.cores"]},
	})
	return started.file, gjson.ParseBytes(data), err
}

// jvmOptions measures which of the flags that the layers offer a process was started with.
func jvmOptions(name, role string, keys ...string) Entry {
	measure := func(s *Evidence) (Measurement, error) {
		started, err := s.launch(role)
		measurement := Measurement{Evidence: []string{started.file}}
		var offered, beside, present []string
		values := slices.Concat(s.Record.Setup.Values, s.Record.Added)
		// An entrypoint may have written other flags than any layer gave.
		written, _ := s.ContainerConf(experiment.Role(role))
		for _, entry := range written {
			if !slices.ContainsFunc(values, func(v experiment.Value) bool { return v.Key == entry.Key && v.Text == entry.Value }) && slices.Contains(keys, entry.Key) {
				values = append(values, experiment.Value{Key: entry.Key, Text: entry.Value})
			}
		}
		for _, value := range values {
			flags := strings.Fields(strings.Trim(value.Text, `"`))
			if slices.Contains(keys, value.Key) {
				offered = append(offered, flags...)
			} else if side, isFlags := javaOptions(value.Key); isFlags && (side == "" || side == "all" || side == role) {
				beside = append(beside, flags...)
			}
		}
		for _, flag := range offered {
			switch times := count(started.flags, flag); {
			case strings.Contains(flag, "$(") || strings.Contains(flag, "`") || shellVariable.FindString(flag) == flag:
				return measurement, NotInUse("a shell decides what " + flag + " stands for, so its flags cannot be told from others")
			case times > count(beside, flag):
				present = append(present, flag)
			case times > 0:
				return measurement, NotInUse("another key gives " + flag + " to the same process, so its source cannot be told")
			}
		}
		measurement.Value = strings.Join(present, " ")
		return measurement, err
	}
	asSet := func(flags string) string {
		return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(strings.Trim(flags, `"`)))), " ")
	}
	return Entry{Name: name, Keys: keys, Type: setting.Text, Measure: measure, Canonical: asSet, Sweeping: true,
		Survey: []Sample{counting(Plain, "-Dsurvey."+path.Ext(keys[0])[1:]+"=%d", 1)}}
}

// javaOptions says whether a key gives flags to JVMs, and to which.
func javaOptions(key string) (side string, isFlags bool) {
	side, isFlags = strings.CutPrefix(strings.Replace(key, ".default-opts", ".opts", 1), "env.java.opts")
	return strings.TrimPrefix(side, "."), isFlags
}

// shellVariable matches what a shell, or the platform, replaces in a JVM option on its way to the process.
var shellVariable = regexp.MustCompile(`\$\{[^}]*\}|\$\w+|<[A-Z_]+>|\{\{\w+\}\}`)

// count says how often a flag stands among others, as it was typed or as a shell expands it.
func count(flags []string, flag string) int {
	pieces := shellVariable.Split(strings.NewReplacer(`"`, "", "'", "").Replace(flag), -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(strings.ToValidUTF8(piece, "?"))
	}
	expanded := regexp.MustCompile("^" + strings.Join(pieces, ".*") + "$")
	return len(slices.DeleteFunc(slices.Clone(flags), func(other string) bool { return other != flag && !expanded.MatchString(other) }))
}

// LackedFlags lists the --add-opens and --add-exports of the release's file that the first process to lack any was started without.
func (s *Evidence) LackedFlags() (flags []string, file string) {
	for _, role := range []experiment.Role{experiment.TaskManager, experiment.JobManager, experiment.Client} {
		if text, err := s.read(evidence.LackedFlags(role)); err == nil {
			return strings.Fields(string(text)), evidence.LackedFlags(role)
		}
	}
	return nil, ""
}
