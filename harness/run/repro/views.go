package repro

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
)

// view is the commands that show one mismatch on the reader's cluster.
type view struct {
	Claim    string
	Commands []string
	standIn  bool
}

// fileCommands shows the part of each file of the evidence that the witnesses look at.
var fileCommands = map[string]string{
	evidence.Job:           `rest "/jobs/$(job)" | grep -Eo '"name":"([^"\]|\\.)*"|"(parallelism|maxParallelism)":[0-9]+'`,
	evidence.JobConfig:     `rest "/jobs/$(job)/config"`,
	evidence.JobExceptions: `rest "/jobs/$(job)/exceptions" | cut -c -3000`,
	evidence.Checkpoints:   `rest "/jobs/$(job)/checkpoints/config"`,
	evidence.TaskManagers:  `rest /taskmanagers | grep -Eo '"slotsNumber":[0-9]+|"(totalResource|memoryConfiguration)":[^}]*}'`,
	evidence.JobManagerLog: `rest /jobmanager/log | grep 'Using restart back off time strategy'`,
	evidence.Graph:         `cat "$out"/` + evidence.Graph,
	evidence.Plan:          `grep -Ei '"type" : "stream|mini-?batch|"(interval|ttl)"' "$out"/` + evidence.Plan,
	evidence.Pods:          "show_pods",
	evidence.Containers:    `curl -fsS "${NODE_MANAGER:-http://localhost:8042}/ws/v1/node/containers" | grep -Eo '"(id|total[A-Za-z]*)":[^,]*'`,
}

const showLaunches = `(cd "$out"/jvm && grep -E '^-[^-]|=' ./*.args | grep -v -e --add- -e log4j -e logback)`

func (p page) views() ([]view, error) {
	if p.Run.Refusal != nil {
		return []view{{Claim: p.Run.Reason, Commands: []string{fileCommands[evidence.Job], fileCommands[evidence.JobExceptions]}}}, nil
	}
	var views []view
	for _, s := range p.Mismatches {
		v := view{Claim: s.Key + ": " + s.Reason}
		if s.Grade != verdict.Measured {
			command, err := showReads(witness.Resolve(s.Key, p.Kit.Catalogue, p.Case.Setup.Mode).Keys)
			if err != nil {
				return nil, err
			}
			v.Commands = append(showFields(s.Fields), command)
		} else {
			v.addMeasurements(s)
		}
		views = append(views, v)
	}
	return views, nil
}

func (v *view) addMeasurements(s verdict.Setting) {
	for _, file := range s.Evidence {
		folder := path.Base(path.Dir(file))
		command := fileCommands[folder+"/"+path.Base(file)]
		switch {
		case folder == evidence.JVMDir:
			command, v.standIn = showLaunches, true
		case path.Base(file) == evidence.Ports:
			command = showPorts(s)
		}
		if command != "" && !slices.Contains(v.Commands, command) {
			v.Commands = append(v.Commands, command)
		}
	}
}

// Snapshot reports whether some mismatch is in the fields of live objects.
func (p page) Snapshot() bool {
	return slices.ContainsFunc(p.Mismatches, func(s verdict.Setting) bool { return s.Grade == verdict.Held })
}

var fieldWord = regexp.MustCompile(`\w+`)

// showFields has each process list its fields, and prints those that hold the option.
func showFields(fields []verdict.Field) []string {
	var patterns []string
	for _, field := range fields {
		patterns = append(patterns, strings.Join(fieldWord.FindAllString(field.Name, -1), `\W+`)+`\b`)
	}
	if len(patterns) == 0 {
		return nil
	}
	slices.Sort(patterns)
	return []string{
		`[[ -e $out/snapshot/request ]] || { : >"$out"/snapshot/request && sleep 10; }`,
		`grep -hE '` + strings.Join(slices.Compact(patterns), "|") + `' "$out"/snapshot/*.fields || echo 'No live object has these fields.'`,
	}
}

func showReads(keys []string) (string, error) {
	command := `(cd "$out"/trace && grep -HF`
	for _, key := range keys {
		pattern, err := quote(`"key":"` + key + `"`)
		if err != nil {
			return "", err
		}
		command += " -e " + pattern
	}
	return command + ` ./*.jsonl) | tee "$out"/events || true
grep -qE '"event":"(read|miss)"' "$out"/events || echo 'No process looked the key up.'`, nil
}

var portNumber = regexp.MustCompile(`\d+`)

// showPorts tries the observed port, and those that the layers offer.
func showPorts(s verdict.Setting) string {
	ports := portNumber.FindAllString(s.Observed, 1)
	for _, layer := range s.Layers {
		ports = append(ports, portNumber.FindAllString(layer.Value, 1)...)
	}
	slices.Sort(ports)
	return "ports_with_metrics " + strings.Join(slices.Compact(ports), " ")
}
