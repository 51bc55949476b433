package witness

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
)

const off = "off"

// NotInUse says why a run whose evidence is whole could not show a setting.
type NotInUse string

func (n NotInUse) Error() string { return string(n) }

// ErrOnlyReads means that this job does not show a setting that others do, so that its reads have to decide.
var ErrOnlyReads = errors.New("nothing in the job shows the setting")

// IsBatch reports whether REST's reply on a job describes a batch job.
func IsBatch(job gjson.Result) bool {
	return job.Get("plan.type").String() == "BATCH" || job.Get("job-type").String() == "BATCH"
}

// checkpoints measures one value of the checkpoint coordinator's configuration.
func checkpoints(path string) func(*Evidence) (Measurement, error) {
	return func(s *Evidence) (Measurement, error) {
		measurement, err := field(evidence.Checkpoints, path)(s)
		job, _ := s.document(evidence.Job) // Without it, the job is not known to be a batch job.
		if _, absent := errors.AsType[missingFile](err); absent && IsBatch(job) {
			err = NotInUse("a batch job has no checkpoint configuration")
		}
		return measurement, err
	}
}

func interval(s *Evidence) (Measurement, error) {
	measurement, err := checkpoints("interval")(s)
	if measurement.Value == strconv.FormatInt(math.MaxInt64, 10) {
		measurement.Value = off
	}
	return measurement, err
}

func checkpointMode(s *Evidence) (Measurement, error) {
	if measurement, err := interval(s); err == nil && measurement.Value == off {
		return measurement, NotInUse("checkpoints are off, so no mode is in use; give execution.checkpointing.interval too")
	}
	return checkpoints("mode")(s)
}

// backendName spells a shortcut, a factory's class and the class that REST reports alike.
func backendName(text string) string {
	lower := strings.ToLower(strings.TrimSpace(text))
	for _, name := range []string{"rocksdb", "forst", "hashmap"} {
		if strings.Contains(lower, name) {
			return name
		}
	}
	if lower == "filesystem" || lower == "jobmanager" {
		return "hashmap" // Flink 1's old names for it
	}
	return lower
}

// RestartWords are in the line of the JobManager's log that names a job's restart strategy.
const RestartWords = "Using restart back off"

var (
	restartLine = regexp.MustCompile(`Using restart back off time strategy (\w+?)Restart\w*(?:\(([^)]*)\))?`)
	attemptsAre = regexp.MustCompile(`maxNumberRestartAttempts=(\d+)`)
)

// restarts reads the JobManager's log, since REST names the same strategy whatever is in use.
func (s *Evidence) restarts() (strategy, parameters string, err error) {
	err = s.scan(evidence.JobManagerLog, func(line []byte) bool {
		if !bytes.Contains(line, []byte(RestartWords)) || !bytes.Contains(line, []byte(s.Record.JobID)) {
			return true
		}
		if match := restartLine.FindSubmatch(line); match != nil {
			strategy, parameters = strategyName(string(match[1])), string(match[2])
		}
		return false
	})
	if err == nil && strategy == "" {
		err = fmt.Errorf("%s does not say which restart strategy the job uses", evidence.JobManagerLog)
	}
	return strategy, parameters, err
}

func restartKind(s *Evidence) (Measurement, error) {
	strategy, _, err := s.restarts()
	return Measurement{Value: strategy, Evidence: []string{evidence.JobManagerLog}}, err
}

func restartAttempts(s *Evidence) (Measurement, error) {
	measurement := Measurement{Evidence: []string{evidence.JobManagerLog}}
	strategy, parameters, err := s.restarts()
	if err != nil {
		return measurement, err
	}
	match := attemptsAre.FindStringSubmatch(parameters)
	if match == nil {
		return measurement, NotInUse("the restart strategy is " + strategy + ", which counts no fixed-delay attempts")
	}
	measurement.Value = match[1]
	return measurement, nil
}

// CheckInUse refuses a key of another restart strategy than the job's. Flink reads those too, for a fallback that it throws away.
func (s *Evidence) CheckInUse(key string) error {
	words := strings.Split(key, ".")
	if len(words) < 3 || words[0] != "restart-strategy" {
		return nil
	}
	strategy, _, err := s.restarts()
	if err == nil && strategy != words[1] {
		return NotInUse("the restart strategy is " + strategy + ", which has no use for it")
	}
	return err
}

func strategyName(text string) string {
	switch bare := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "-", ""); bare {
	case "no", "none", "off", "disable":
		return "disable"
	case "fixeddelay":
		return "fixed-delay"
	case "failurerate":
		return "failure-rate"
	case "exponentialdelay":
		return "exponential-delay"
	default:
		return bare
	}
}

func miniBatchOn(s *Evidence) (Measurement, error) {
	measurement, err := field(evidence.Plan, "nodes.0.type")(s)
	if err == nil {
		_, absent := miniBatchInterval(s)
		measurement.Value = strconv.FormatBool(absent == nil)
	}
	return measurement, err
}

func miniBatchInterval(s *Evidence) (Measurement, error) {
	const assigner = "nodes.#(miniBatchInterval)"
	if plan, err := s.document(evidence.Plan); err == nil && plan.Get("nodes.0").Exists() && !plan.Get(assigner).Exists() {
		return Measurement{Evidence: []string{evidence.Plan}}, NotInUse("mini-batch is off, so its latency and size are not in use")
	}
	return field(evidence.Plan, assigner+".miniBatchInterval.interval")(s)
}

// miniBatchSize is kept by the operators that buffer, and not by the assigner.
func miniBatchSize(s *Evidence) (Measurement, error) {
	if measurement, err := miniBatchInterval(s); err != nil {
		return measurement, err
	}
	const size = `configuration.table\.exec\.mini-batch\.size`
	return field(evidence.Plan, "nodes.#("+size+")."+size)(s)
}

// prometheusPort is the lowest port that answers with Flink's metrics.
func prometheusPort(s *Evidence) (Measurement, error) {
	measurement := Measurement{Evidence: []string{evidence.Ports}}
	ports, err := s.document(evidence.Ports)
	if err != nil {
		return measurement, err
	}
	for _, port := range ports.Array() {
		if strings.Contains(port.Get("reply").String(), " flink_") {
			measurement.Value = port.Get("port").String()
			return measurement, nil
		}
	}
	return measurement, errors.New("no port answers with Prometheus metrics, the only reporter whose port can be measured")
}

var leadingPort = regexp.MustCompile(`^\s*(\d+)`)

// firstPort is the port that a reporter tries first, of one port, a range or a list.
func firstPort(text string) string {
	if match := leadingPort.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return text
}
