package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
)

// pool has measured options, each with sound values that differ from its default, and then one that is a mistake.
var pool = [][]string{
	{"parallelism.default", "2", "3", "4", "300"},
	{"pipeline.max-parallelism", "64", "90", "120", "many"},
	{"pipeline.name", "orders", "bills", "users", "audit"},
	{"taskmanager.numberOfTaskSlots", "4", "5", "6", "four"},
	{"taskmanager.memory.managed.fraction", "0.2", "0.25", "0.3", "30%"},
	{"execution.checkpointing.interval", "61s", "2min", "3min", "5"},
	{"execution.checkpointing.timeout", "11min", "12min", "13min", "11 minuten"},
	{"restart-strategy.type", "fixed-delay", "failure-rate", "exponential-delay", "fixed"},
	{"restart-strategy.fixed-delay.attempts", "3", "5", "7", "-"},
}

// entry is one generated line. Each keeps its place when others go, so that findings can be told by their lines.
type entry struct {
	key, value, file string
	line, option     int
	isGone           bool
}

func (e entry) origin() string { return fmt.Sprint(e.file, ":", e.line) }

// form is a kind of submission: its arguments, and its files with a %s for their entries.
type form struct {
	args  string
	files []formFile
}

type formFile struct{ name, frame, line, gap string }

var (
	confFile = formFile{"config.yaml", "jobmanager.rpc.address: jobmanager\njobmanager.bind-host: 0.0.0.0\nrest.address: jobmanager\nrest.bind-address: 0.0.0.0\n" +
		"jobmanager.memory.process.size: 1g\ntaskmanager.memory.process.size: 2g\n%s", "%s: %s\n", "\n"}
	forms = []form{
		{"--conf . --script s.sh", []formFile{confFile, {"s.sh", "flink run \\\n%s  job.jar\n", "  '-D%s=%s' \\\n", "  \\\n"}}},
		{"--flink 2.3.0 --conf . -- sql-client.sh -f job.sql", []formFile{confFile, {"job.sql",
			"CREATE TABLE a (k INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1');\nCREATE TABLE b (k INT, n BIGINT) WITH ('connector' = 'blackhole');\n" +
				"%sINSERT INTO b SELECT k, COUNT(*) FROM a GROUP BY k;\n", "SET '%s' = '%s';\n", "\n"}}},
		{"-f compose.yaml", []formFile{confFile, {"compose.yaml", `services:
  jobmanager: {image: example.invalid/flink, command: jobmanager, volumes: &conf ["./config.yaml:/opt/flink/conf/config.yaml"]}
  taskmanager: {image: example.invalid/flink, command: taskmanager, volumes: *conf}
  client:
    image: example.invalid/flink
    volumes: *conf
    command:
    - flink
    - run
%s    - job.jar
`, "    - '-D%s=%s'\n", "\n"}}},
	}
)

// generate gives every second round of the forms one mistake: a bad value, or a key that lacks a letter.
func generate(seed int) (f form, entries []entry) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	f = forms[seed%len(forms)]
	for _, file := range f.files {
		before, _, _ := strings.Cut(file.frame, "%s")
		for n, option := range random.Perm(len(pool))[:3+random.IntN(3)] {
			entries = append(entries, entry{key: pool[option][0], value: pool[option][1+random.IntN(3)], file: file.name, line: strings.Count(before, "\n") + n + 1, option: option})
		}
	}
	switch wrong := &entries[random.IntN(len(entries))]; {
	case seed/len(forms)%2 == 0:
	case random.IntN(3) == 0:
		wrong.key = wrong.key[:len(wrong.key)-2] + wrong.key[len(wrong.key)-1:]
	default:
		wrong.value = pool[wrong.option][4]
	}
	return f, entries
}

func (f form) write(t *testing.T, entries []entry) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for _, file := range f.files {
		var lines strings.Builder
		for _, e := range entries {
			if e.file == file.name && e.isGone {
				lines.WriteString(file.gap)
			} else if e.file == file.name {
				fmt.Fprintf(&lines, file.line, e.key, e.value)
			}
		}
		write(t, dir, file.name, fmt.Sprintf(file.frame, &lines))
	}
	return dir
}

// measured explains some entries, and gives the settings that were measured by their names.
func (f form) measured(t *testing.T, entries []entry) (explained, map[string]verdict.Setting) {
	t.Helper()
	e, settings := explain(t, f.write(t, entries), 0, strings.Fields(f.args)...), map[string]verdict.Setting{}
	for _, s := range e.Runs[0].Settings {
		if s.Grade == verdict.Measured && s.Outcome == verdict.Observed {
			settings[s.Name] = s
		}
	}
	return e, settings
}

// FLINKLAB_SEEDS names other seeds, as in 0-149.
func TestAnswersHoldOnGeneratedSubmissions(t *testing.T) {
	inCI(t)
	first, last, _ := strings.Cut(cmp.Or(os.Getenv("FLINKLAB_SEEDS"), "2-3"), "-")
	from, err := strconv.Atoi(first)
	require.NoError(t, err)
	to, err := strconv.Atoi(cmp.Or(last, first))
	require.NoError(t, err)
	for seed := from; seed <= to; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			f, entries := generate(seed)
			t.Logf("%s: %+v", f.args, entries)
			e, before := f.measured(t, entries)
			if f.agreesWithCheck(t, entries, e); e.Runs[0].Refusal == nil {
				f.needsNoIdleEntry(t, slices.Clone(entries), e, before)
				f.followsAWinner(t, slices.Clone(entries), before)
			}
		})
	}
}

func (f form) agreesWithCheck(t *testing.T, entries []entry, e explained) {
	t.Helper()
	found := check(t, f.write(t, entries), strings.Fields(f.args)...).report(t)
	if e.Runs[0].Refusal != nil {
		assert.NotEmpty(t, problems(t, found), "check passes what Flink refuses: %s", e.Runs[0].Refusal.Message)
		return
	}
	for _, c := range found.Findings {
		isShared := slices.ContainsFunc(e.Findings, func(x verdict.Finding) bool { return x.Origin == c.Origin && x.Severity == verdict.Problem })
		assert.True(t, c.Severity != verdict.Problem || isShared, "only check calls this a problem: %s %s", c.Origin, c.Message)
	}
}

func (f form) needsNoIdleEntry(t *testing.T, entries []entry, e explained, before map[string]verdict.Setting) {
	t.Helper()
	for i, each := range entries {
		entries[i].isGone = slices.ContainsFunc(e.Findings, func(x verdict.Finding) bool { return x.NoEffect && x.Origin == each.origin() })
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.isGone }) {
		return
	}
	_, after := f.measured(t, entries)
	for name, was := range before {
		// A setting that no entry gives any more is not watched.
		if now, isWatched := after[name]; isWatched || !was.Winner.Is("P4") {
			assert.Equal(t, was.Observed, now.Observed, "%s changed when the values without effect were deleted", name)
		}
	}
}

func (f form) followsAWinner(t *testing.T, entries []entry, before map[string]verdict.Setting) {
	t.Helper()
	for i, each := range entries {
		for name, was := range before {
			if winner, _ := was.WinningValue(); winner.Origin != each.origin() || was.Winner == verdict.Tie {
				continue
			}
			values := pool[each.option][1:4]
			entries[i].value = values[(slices.Index(values, each.value)+1)%len(values)]
			_, after := f.measured(t, entries)
			require.Contains(t, after, name)
			assert.NotEqual(t, was.Observed, after[name].Observed, "%s did not follow %s", name, each.origin())
			return
		}
	}
}
