package learn

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/analysis/harmless"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// Trial is how one option is tried: in which scene, and with which values.
type Trial struct {
	Key   string
	Type  setting.Type
	Scene *Scene
	// Choices is set for an option that has only a few values.
	Choices []string
	// Carried are its witnesses in another build. They only need to be confirmed.
	Carried []evidence.Witness

	// A number is one of count steps from first on, in unit. A text is the template with a word of its own.
	first, step float64
	count       int
	unit        string
	template    string
}

// untried matches the options that would break the job, or change what is being looked at, whatever their other value is.
var untried = regexp.MustCompile(`(?i)ssl\.(\w+\.)?enabled|port$|password|secret|^(yarn|kubernetes|python|historyserver|sql-|high-availability\.kubernetes|queryable-state)|` +
	`^execution\.(attached|runtime-mode|program-config|shutdown-on|submit-failed|savepoint\.path)|^scheduler-mode|^jobmanager\.scheduler|^table\.dml-sync|` +
	`^pipeline\.(operator-chaining|auto-generate-uids|force-|generic-types)|approximate-local-recovery|consume-constraint|job-recovery\.enabled|auto-parallelism\..*parallelism$|^execution\.sorted-inputs\.enabled|^table\.exec\.emit\.|` +
	`manager\.memory\.(flink\.size|heap\.size|task\.heap\.size|managed\.size|.*\.(min|max)$|(network|jvm-overhead)\.fraction)|^slotmanager\.m..-total-resource`)

// brief takes the place of the defaults that would make each run wait.
var brief = map[string]string{"cluster.registration.error-delay": "100", "cluster.registration.initial-timeout": "2000", "metrics.fetcher.update-interval": "200", "web.refresh-interval": "100"}

// choices lists the values of options that Flink declares as text or as any number, yet takes only a few of. It also leaves out constants that break the job.
var choices = map[string][]string{
	"classloader.resolve-order":                 {"child-first", "parent-first"},
	"cleanup-strategy.type":                     {"exponential-delay", "fixed-delay"},
	"dstl.dfs.upload.retry-policy":              {"fixed", "none"},
	"jobmanager.execution.failover-strategy":    {"region", "full"},
	"metrics.latency.granularity":               {"operator", "single", "subtask"},
	"state.backend.rocksdb.predefined-options":  {"DEFAULT", "SPINNING_DISK_OPTIMIZED", "SPINNING_DISK_OPTIMIZED_HIGH_MEM", "FLASH_SSD_OPTIMIZED"},
	"taskmanager.network.blocking-shuffle.type": {"file", "mmap"},
	"taskmanager.network.compression.codec":     {"LZ4", "LZO", "ZSTD"},
	"execution.batch-shuffle-mode":              {"ALL_EXCHANGES_BLOCKING", "ALL_EXCHANGES_HYBRID_FULL"},
}

// ranges gives the first value, the step and the count for the numbers that have narrow limits.
var ranges = []struct {
	keys        *regexp.Regexp
	first, step float64
	count       int
}{
	{regexp.MustCompile(`thread-priority$`), 2, 1, 8},
	{regexp.MustCompile(`parallelism(\.default)?$`), 2, 1, 7},
	{regexp.MustCompile(`numberOfTaskSlots$`), 9, 1, 23},
	{regexp.MustCompile(`(?i)(netty\..*(threads|arenas)|pool-size-m..|num-?threads|thread\.num|pool\.size)$`), 3, 1, 29},
}

// NewTrial plans how an option is learnt. It reports false for one that cannot be.
func NewTrial(option setting.Option) (Trial, bool) {
	if harmless.WhyNot(option) != "" || untried.MatchString(option.Key) || option.Program != "" {
		return Trial{Key: option.Key, Type: option.Type, Scene: sceneFor(option)}, false
	}
	return AnyTrial(option)
}

// AnyTrial makes up markers also for an option that no scene of the learning can take. It reports false if its type has none.
func AnyTrial(option setting.Option) (Trial, bool) {
	t := Trial{Key: option.Key, Type: option.Type, Scene: sceneFor(option)}
	usual, _ := harmless.ByAnyName(with(t.Scene.Fixed, brief), option)
	if option.Default != nil {
		usual = cmp.Or(usual, *option.Default)
	}
	switch few, hasFew := harmless.ByAnyName(choices, option); {
	case option.List || option.Type == setting.Map:
		return t, false
	case hasFew:
		t.Type, t.Choices = setting.Enum, few
	case option.Type == setting.Enum:
		t.Choices = option.Choices
	case option.Type == setting.Boolean:
		t.Choices = []string{"false", "true"}
	case option.Type == setting.Text && strings.Contains(harmless.Value(option), harmless.OwnWord):
		t.template = harmless.Value(option)
	case option.Type == setting.Text:
		// Some durations and sizes are declared as text, and their default shows what they are.
		at := slices.IndexFunc(quantities, func(kind setting.Type) bool { _, is := kind.Canonical(usual); return is })
		if _, isBare := setting.Integer.Canonical(usual); at < 0 || isBare {
			return t, false
		}
		t.Type = quantities[at]
		t.spread(usual)
	default:
		t.spread(usual)
	}
	return t, len(t.Choices) != 1
}

// Unmeasured lists the options for which a witness could be needed: all but those that are measured in every job.
func Unmeasured(catalogue *setting.Catalogue) (keys []string) {
	for _, option := range catalogue.Options {
		if entry := witness.Resolve(option.Key, catalogue).Entry; entry == nil || entry.Job != "" {
			keys = append(keys, option.Key)
		}
	}
	return keys
}

var quantities = []setting.Type{setting.Duration, setting.Memory}

var (
	isTime  = regexp.MustCompile(`(?i)time|interval|delay`)
	isUpper = regexp.MustCompile(`(?i)max`)
	isBytes = regexp.MustCompile(`(?i)buffersize`)
)

// spread chooses numbers between the usual value and its double, so that they change little. Where there are many, they are round
// enough to be held in a coarser unit.
func (t *Trial) spread(usual string) {
	const kibi, mebi, unlimited, few = 1 << 10, 1 << 20, math.MaxInt32, 47
	canonical, _ := t.Type.Canonical(usual)
	base, _ := strconv.ParseFloat(canonical, 64) // Without a default it is 0.
	if base <= 0 || (base >= unlimited && t.Type == setting.Integer) || base > 1<<50 {
		base = t.modest()
	}
	t.step, t.unit = 1, map[setting.Type]string{setting.Duration: "ms", setting.Memory: "b"}[t.Type]
	switch {
	case t.Type == setting.Float && base < 1:
		t.first, t.step, t.count = math.Round(base*700)/1000, 0.001, max(few, int(base*280))
		return
	case t.Type == setting.Float:
		t.step = 0.01
	case t.Type == setting.Duration && base >= 30_000:
		t.step = 1000
	case t.Type == setting.Memory && base >= 32*mebi:
		t.step = mebi
	case t.Type == setting.Memory && base >= 32*kibi:
		t.step = kibi
	}
	t.first, t.count = (math.Floor(base/t.step)+3)*t.step, int(min(max(base/t.step-3, few), 997))
	if t.Type == setting.Integer && base < 100 && isUpper.MatchString(t.Key) {
		t.first += few // It stays above its lower bound.
	}
	for _, r := range ranges {
		if t.Type == setting.Integer && r.keys.MatchString(t.Key) && !isUpper.MatchString(t.Key) {
			t.first, t.step, t.count = r.first, r.step, r.count
		}
	}
}

// modest stands in for a default that is missing, or that means none, automatic or unlimited.
func (t *Trial) modest() float64 {
	switch {
	case t.Type == setting.Duration && strings.Contains(t.Key, "pause"):
		return 100
	case t.Type == setting.Duration || (t.Type == setting.Integer && isTime.MatchString(t.Key)):
		return 60_000
	case t.Type == setting.Memory:
		return 64 << 20
	case t.Type == setting.Float:
		return 0.5
	case isBytes.MatchString(t.Key):
		return 1 << 16
	case isUpper.MatchString(t.Key):
		return 1000
	}
	return 8
}

// Value is the option's value in its nth run. It depends on nothing else, so learning twice gives Flink the same.
// The first few differ from each other.
func (t Trial) Value(n int) string {
	switch {
	case t.template != "":
		return strings.ReplaceAll(t.template, harmless.OwnWord, fmt.Sprintf("marker%06d", t.draw(n, 1e6)))
	case len(t.Choices) > 0:
		return t.Choices[t.draw(n, len(t.Choices))]
	case strings.HasSuffix(t.Key, ".segment-size"): // It has to be a power of two.
		return fmt.Sprintf("%db", int(math.Pow(2, math.Floor(math.Log2(t.first))))>>t.draw(n, 5))
	}
	return strconv.FormatFloat(math.Round((t.first+t.step*float64(t.draw(n, t.count)))*1000)/1000, 'f', -1, 64) + t.unit
}

// draw picks one of count for the nth run, as if at random, but without repeats within each block of runs.
// Of two choices only the first block is like that, or many switches would go together.
func (t Trial) draw(n, count int) int {
	const longestBlock = 8
	block := min(count, longestBlock)
	var picks []int
	for try := 0; len(picks) <= n; try++ {
		sum := sha256.Sum256(fmt.Append(nil, t.Key, " ", try))
		pick := int(binary.BigEndian.Uint32(sum[:])>>1) % count
		if (count == 2 && len(picks) >= block) || !slices.Contains(picks[len(picks)/block*block:], pick) {
			picks = append(picks, pick)
		}
	}
	return picks[n]
}
