package witness

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/setting"
)

const checkpointing = "execution.checkpointing."

// These entries are for a running cluster alone. In a sandbox, snapshots show the same settings.
var (
	liveJobTable = []Entry{
		live(checkpointing+"min-pause", setting.Duration, whileCheckpointing("min_pause")),
		live(checkpointing+"tolerable-failed-checkpoints", setting.Integer, whileCheckpointing("tolerable_failed_checkpoints")),
		live(checkpointing+"unaligned.enabled", setting.Boolean, whileCheckpointing("unaligned_checkpoints")),
		live(checkpointing+"aligned-checkpoint-timeout", setting.Duration, whileCheckpointing("aligned_checkpoint_timeout")),
		live(checkpointing+"checkpoints-after-tasks-finish", setting.Boolean, whileCheckpointing("checkpoints_after_tasks_finish")),
		live(checkpointing+"externalized-checkpoint-retention", setting.Enum, retention),
		live(checkpointing+"storage", setting.Text, storage),
		live("state.changelog.enabled", setting.Boolean, checkpoints("state_changelog_enabled")),
		live("state.changelog.periodic-materialize.interval", setting.Duration, materializationInterval),
		live("execution.runtime-mode", setting.Enum, field(evidence.Job, "plan.type")),
		live("jobmanager.scheduler", setting.Text, scheduler),
		restartParameter("fixed-delay", "delay", setting.Duration, "backoffTimeMS"),
		restartParameter("failure-rate", "delay", setting.Duration, "backoffTimeMS"),
		restartParameter("failure-rate", "failure-rate-interval", setting.Duration, "failuresIntervalMS"),
		restartParameter("failure-rate", "max-failures-per-interval", setting.Integer, "maxFailuresPerInterval"),
		restartParameter("exponential-delay", "initial-backoff", setting.Duration, "initialBackoffMS"),
		restartParameter("exponential-delay", "max-backoff", setting.Duration, "maxBackoffMS"),
		restartParameter("exponential-delay", "backoff-multiplier", setting.Float, "backoffMultiplier"),
		restartParameter("exponential-delay", "reset-backoff-threshold", setting.Duration, "resetBackoffThresholdMS"),
		restartParameter("exponential-delay", "jitter-factor", setting.Float, "jitterFactor"),
		restartParameter("exponential-delay", "attempts-before-reset-backoff", setting.Integer, "attemptsBeforeResetBackoff"),
	}
	liveTaskManagerTable = []Entry{
		live("taskmanager.memory.framework.heap.size", setting.Memory, taskManagers("memoryConfiguration.frameworkHeap")),
		live("taskmanager.memory.framework.off-heap.size", setting.Memory, taskManagers("memoryConfiguration.frameworkOffHeap")),
		live("taskmanager.memory.task.off-heap.size", setting.Memory, taskManagers("memoryConfiguration.taskOffHeap")),
		live("taskmanager.memory.jvm-metaspace.size", setting.Memory, taskManagers("memoryConfiguration.jvmMetaspace")),
	}
	liveTable = slices.Concat(Table, liveJobTable, liveTaskManagerTable)
)

// ResolveLive is Resolve for a running cluster.
func ResolveLive(key string, catalogue *setting.Catalogue) Subject {
	key, view, _ := strings.Cut(key, "@")
	return resolveIn(liveTable, cmp.Or(setting.Variables[key], key), view, catalogue)
}

func live(key string, kind setting.Type, measure func(*Evidence) (Measurement, error)) Entry {
	entry := Entry{Name: key, Keys: []string{key}, Type: kind, Measure: measure}
	if kind == setting.Text { // Each is a name, which Flink takes in any case.
		entry.Canonical = func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	}
	return entry
}

func withKeysOf(table []Entry, keys ...string) []string {
	for _, entry := range table {
		keys = append(keys, entry.Keys[0])
	}
	return keys
}

func whileCheckpointing(path string) func(*Evidence) (Measurement, error) {
	return func(s *Evidence) (Measurement, error) {
		if measurement, err := interval(s); err == nil && measurement.Value == off {
			return measurement, NotInUse("checkpoints are off")
		}
		return checkpoints(path)(s)
	}
}

// materializationInterval is the job's own. The storage beside it has no entry, since it only echoes the JobManager's configuration.
func materializationInterval(s *Evidence) (Measurement, error) {
	if measurement, err := checkpoints("state_changelog_enabled")(s); err == nil && measurement.Value == "false" {
		return measurement, NotInUse("the changelog is off")
	}
	return checkpoints("changelog_periodic_materialization_interval")(s)
}

func retention(s *Evidence) (Measurement, error) {
	enabled, err := whileCheckpointing("externalization.enabled")(s)
	if err != nil || enabled.Value == "false" {
		enabled.Value = "NO_EXTERNALIZED_CHECKPOINTS"
		return enabled, err
	}
	deleted, err := checkpoints("externalization.delete_on_cancellation")(s)
	deleted.Value = map[string]string{"true": "DELETE_ON_CANCELLATION", "false": "RETAIN_ON_CANCELLATION"}[deleted.Value]
	return deleted, err
}

func storage(s *Evidence) (Measurement, error) {
	measurement, err := checkpoints("checkpoint_storage")(s)
	name, isFlinks := map[string]string{"JobManagerCheckpointStorage": "jobmanager", "FileSystemCheckpointStorage": "filesystem"}[measurement.Value]
	if err == nil && !isFlinks {
		err = NotInUse("the job has a storage that no value of the option names")
	}
	measurement.Value = name
	return measurement, err
}

func scheduler(s *Evidence) (Measurement, error) {
	measurement, err := field(evidence.Job, "schedulerType")(s)
	if err != nil {
		err = NotInUse("this release's REST does not name the scheduler")
	}
	return measurement, err
}

// restartParameter finds one number in the line that names a job's restart strategy.
func restartParameter(strategy, option string, kind setting.Type, name string) Entry {
	parameter := regexp.MustCompile(`\b` + name + `=([\d.E-]+)`)
	return live("restart-strategy."+strategy+"."+option, kind, func(s *Evidence) (Measurement, error) {
		measurement := Measurement{Evidence: []string{evidence.JobManagerLog}}
		inUse, parameters, err := s.restarts()
		switch match := parameter.FindStringSubmatch(parameters); {
		case err != nil:
		case inUse != strategy:
			err = NotInUse("the restart strategy is " + inUse)
		case match == nil:
			err = NotInUse("this release does not log it")
		default:
			measurement.Value = match[1]
		}
		return measurement, err
	})
}
