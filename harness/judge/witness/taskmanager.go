package witness

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/setting"
)

// taskManagers measures a value on which all registered TaskManagers must agree.
func taskManagers(path string) func(*Evidence) (Measurement, error) {
	return func(s *Evidence) (Measurement, error) {
		file, all, err := s.taskManagers()
		measurement := Measurement{Evidence: []string{file}}
		if err != nil {
			return measurement, err
		}
		for i, taskManager := range all {
			value, err := scalar(taskManager, file, path)
			if err != nil {
				return measurement, err
			}
			if i > 0 && value != measurement.Value {
				return measurement, fmt.Errorf("measurements disagree: one TaskManager has %s and another %s", measurement.Value, value)
			}
			measurement.Value = value
		}
		return measurement, nil
	}
}

// taskManagers lists the registered TaskManagers or, where none was let start, the one that Flink launched.
func (s *Evidence) taskManagers() (file string, all []gjson.Result, err error) {
	if s.Record.Held {
		file, requested, err := s.requestedTaskManager()
		return file, []gjson.Result{requested}, err
	}
	document, err := s.document(evidence.TaskManagers)
	all = document.Get("taskmanagers").Array()
	if err == nil && len(all) == 0 {
		err = fmt.Errorf("%s lists no TaskManager", evidence.TaskManagers)
	}
	return evidence.TaskManagers, all, err
}

func (s *Evidence) metric(name string) (string, bool) {
	metrics, err := s.document(evidence.TaskManagerMetrics)
	value := metrics.Get(`#(id=="` + name + `").value`)
	return value.String(), err == nil && value.Exists()
}

// managedBytes has two sources: what the TaskManager registered with, and what its memory manager holds.
func managedBytes(s *Evidence) (Measurement, error) {
	measurement, err := taskManagers("memoryConfiguration.managedMemory")(s)
	if err != nil || s.Record.Held || s.Record.Live { // To ask a running cluster for metrics makes it poll every TaskManager.
		return measurement, err
	}
	measurement.Evidence = append(measurement.Evidence, evidence.TaskManagerMetrics)
	held, found := s.metric("Status.Flink.Memory.Managed.Total")
	switch {
	case !found:
		err = fmt.Errorf("%s is missing, or lacks the managed memory", evidence.TaskManagerMetrics)
	case held != measurement.Value:
		err = fmt.Errorf("measurements disagree: the TaskManager registered %s bytes and its metric says %s", measurement.Value, held)
	}
	return measurement, err
}

func managedShare(s *Evidence) (Measurement, error) {
	measurement, err := managedBytes(s)
	total, totalErr := taskManagers("memoryConfiguration.totalFlinkMemory")(s)
	if err := errors.Join(err, totalErr); err != nil {
		return measurement, err
	}
	part, _ := strconv.ParseFloat(measurement.Value, 64)
	whole, _ := strconv.ParseFloat(total.Value, 64)
	measurement.Value = strconv.FormatFloat(part/whole, 'f', -1, 64)
	return measurement, nil
}

// nearestKibibyte hides the few bytes by which a process's size is off where a JobManager has added it up again from its parts.
func nearestKibibyte(text string) string {
	const kibibyte = 1 << 10
	size, isSize := setting.Bytes(text)
	if !isSize {
		return text
	}
	return strconv.FormatInt((size+kibibyte/2)/kibibyte*kibibyte, 10)
}

// fourDecimals hides the rounding of a fraction to whole bytes.
func fourDecimals(text string) string { return rounded(text, 4) }

func rounded(text string, decimals int) string {
	canonical, _ := setting.Float.Canonical(text)
	fraction, err := strconv.ParseFloat(canonical, 64)
	if err != nil {
		return text
	}
	canonical, _ = setting.Float.Canonical(strconv.FormatFloat(fraction, 'f', decimals, 64))
	return canonical
}

func withMemoryFacts(measure func(*Evidence) (Measurement, error)) func(*Evidence) (Measurement, error) {
	return func(s *Evidence) (Measurement, error) {
		measurement, err := measure(s)
		for _, metric := range []Fact{{"heap metric", "Status.JVM.Memory.Heap.Max"}, {"managed metric", "Status.Flink.Memory.Managed.Total"}} {
			if bytes, found := s.metric(metric.Value); found {
				measurement.Beside = append(measurement.Beside, Fact{metric.Name, setting.Humane(bytes, "bytes")})
			}
		}
		return measurement, err
	}
}

func cores(s *Evidence) (Measurement, error) {
	measurement, err := taskManagers("totalResource.cpuCores")(s)
	if granted, err := grantedCores(s); err == nil {
		measurement.Beside = []Fact{{"vcores granted by YARN", granted.Value}}
	}
	return measurement, err
}

func grantedCores(s *Evidence) (Measurement, error) {
	return field(evidence.Containers, "#(master==false).vcores")(s)
}

func grantedMemory(s *Evidence) (Measurement, error) {
	measurement, err := field(evidence.Containers, "#(master==false).memoryMB")(s)
	measurement.Value += "m"
	return measurement, err
}

// Layout is how the first TaskManager's memory is divided, and what it was started with.
type Layout struct {
	ProcessBytes int64        `json:"process_bytes"`
	Memory       []MemoryPart `json:"memory"` // they add up to ProcessBytes
	JVMFlags     []string     `json:"jvm_flags,omitempty"`
	GrantedMB    int64        `json:"yarn_granted_mb,omitempty"`
	GrantedCores int64        `json:"yarn_granted_vcores,omitempty"`
}

// MemoryPart is one slice of a Layout.
type MemoryPart struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// memoryParts names each slice for people, in REST's reply, and on a TaskManager's command line.
var memoryParts = []struct{ name, field, key string }{
	{"framework heap", "frameworkHeap", "framework.heap.size"},
	{"task heap", "taskHeap", "task.heap.size"},
	{"managed", "managedMemory", "managed.size"},
	{"framework off-heap", "frameworkOffHeap", "framework.off-heap.size"},
	{"task off-heap", "taskOffHeap", "task.off-heap.size"},
	{"network", "networkMemory", "network.max"},
	{"metaspace", "jvmMetaspace", "jvm-metaspace.size"},
	{"overhead", "jvmOverhead", "jvm-overhead.max"},
}

// Layout describes the first TaskManager, if the evidence has one.
func (s *Evidence) Layout() (Layout, bool) {
	_, all, err := s.taskManagers()
	if err != nil {
		return Layout{}, false
	}
	memory := all[0].Get("memoryConfiguration")
	layout := Layout{ProcessBytes: memory.Get("totalProcessMemory").Int()}
	for _, part := range memoryParts {
		layout.Memory = append(layout.Memory, MemoryPart{part.name, memory.Get(part.field).Int()})
	}
	if launch, err := s.launch("taskmanager"); err == nil {
		layout.JVMFlags = launch.sizingFlags()
	}
	if containers, err := s.document(evidence.Containers); err == nil {
		grant := containers.Get("#(master==false)")
		layout.GrantedMB, layout.GrantedCores = grant.Get("memoryMB").Int(), grant.Get("vcores").Int()
	}
	return layout, layout.ProcessBytes > 0
}
