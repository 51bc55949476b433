package e2e

import (
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/standin"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/lab"
	"flinklab/harness/run/plan"
	"flinklab/harness/sandbox"
	"flinklab/scenarios"
)

func openDefault(t *testing.T) (*lab.Lab, *kit.Kit) {
	t.Helper()
	l, err := lab.New(t.Context(), lab.Options{Out: t.TempDir(), Sandbox: sandbox.Options{Runtime: sandbox.Local}})
	require.NoError(t, err)
	k, err := l.Open(t.Context(), "1.19.3")
	require.NoError(t, err)
	return l, k
}

// The measured options are learnt as if they had no entry in the table, and each cell is judged both ways.
func TestWhatIsHeldAgreesWithWhatIsMeasured(t *testing.T) {
	slow(t)
	l, k := openDefault(t)
	all, err := scenarios.Load("precedence")
	require.NoError(t, err)
	cases, err := scenarios.Expand(all, lab.Target(k, "standalone", "standalone-application", "yarn-application"))
	require.NoError(t, err)
	_, clusters, err := l.Plan(t.Context(), cases)
	require.NoError(t, err)
	var shared []*plan.Submission
	for _, cluster := range clusters {
		shared = append(shared, slices.DeleteFunc(cluster.Submissions, func(s *plan.Submission) bool { return s.Cells() < 4 })...)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shared), func(i, j int) { shared[i], shared[j] = shared[j], shared[i] })
	var sample []experiment.Case
	for _, s := range shared[:16] {
		c := experiment.Case{ID: s.Cases[0].ID, Scenario: "both-ways", Flink: k.Flink.Label, Setup: s.Setup}
		c.Setup.Trace = true
		for _, part := range s.Cases {
			for _, watch := range part.Watches {
				if !part.Control && !strings.Contains(watch.Key, "@") {
					c.Watches = append(c.Watches, experiment.Watch{Key: watch.Key}, experiment.Watch{Key: watch.Key, ByFields: true})
				}
			}
		}
		sample = append(sample, c)
	}
	require.NoError(t, l.Run(t.Context(), sample))
	results, err := l.Results()
	require.NoError(t, err)
	compared, keys := 0, map[string]bool{}
	for _, run := range results.Runs {
		for pair := range slices.Chunk(run.Settings, 2) {
			measured, held := pair[0], pair[1]
			if measured.Grade != verdict.Measured || held.Grade != verdict.Held || measured.Winner == "" || held.Winner == "" {
				continue
			}
			compared, keys[held.Key] = compared+1, true
			if measured.Observed == "off" { // That is the table's word for the endless interval which REST reports.
				measured.Observed, _ = setting.Duration.Canonical(strconv.Itoa(math.MaxInt64))
			}
			assert.Equal(t, measured.Observed, held.Observed, "%s in %s", held.Key, run.ID)
			if measured.WinningKey == held.Key { // Without its entry, an option has no rivals.
				assert.Equal(t, measured.Winner, held.Winner, "%s in %s", held.Key, run.ID)
			}
		}
	}
	t.Logf("%d cells of %v were decided both ways", compared, slices.Sorted(maps.Keys(keys)))
	assert.GreaterOrEqual(t, compared, 40)
}

func TestMostOfTheOrderedOptionsAreHeld(t *testing.T) {
	slow(t)
	report := flinklab(t, t.TempDir(), "survey", "--no-snapshots=false", "--mode", "standalone", "--format", "json").exits(t, 0).report(t)
	assert.GreaterOrEqual(t, report.Survey.Coverage[0].InForce, 200)
	assert.Subset(t, surveyAnswers(report.Survey), map[string]string{"standalone heartbeat.timeout": "held: session > cluster-file > default"})
}

func TestTheClientAClassAndZooKeepersSessionAreWitnesses(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "wide.yaml", `name: wide
mode: standalone
layers:
  cli: {rest.retry.delay: 3100}
  file:
    jobmanager.execution.failover-strategy: full
    cleanup-strategy.type: exponentialdelay
    high-availability.type: zookeeper
    high-availability.storageDir: file:///tmp/ha
    high-availability.zookeeper.quorum: "`+standin.ZooKeeper+`"
    high-availability.zookeeper.client.session-timeout: 31000
expect:
  rest.retry.delay: cli
  jobmanager.execution.failover-strategy: file
  cleanup-strategy.type: file
  high-availability.zookeeper.client.session-timeout: file
`)
	grades := map[string]verdict.Grade{}
	for _, s := range flinklab(t, dir, "run", "wide.yaml", "--no-snapshots=false", "--runtime", "local", "--format", "json").exits(t, 0).report(t).Runs[0].Settings {
		grades[s.Key] = s.Grade
	}
	assert.Subset(t, grades, map[string]verdict.Grade{
		"rest.retry.delay": verdict.Held, "jobmanager.execution.failover-strategy": verdict.Held, "high-availability.zookeeper.client.session-timeout": verdict.Held,
		"cleanup-strategy.type": verdict.Read, // The witness was learnt with another spelling of this word.
	})
}

func TestAReproFolderShowsTheFields(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "wrong.yaml", "name: wrong\nmode: standalone\nlayers: {cli: {heartbeat.timeout: 62000}, file: {heartbeat.timeout: 61000}}\nexpect: {heartbeat.timeout: cli}\n")
	run := flinklab(t, dir, "run", "wrong.yaml", "--no-snapshots=false", "--runtime", "local", "--out", "out", "--format", "json").exits(t, 1).report(t).Runs[0]
	require.Equal(t, verdict.Held, run.Settings[0].Grade)
	assert.Regexp(t, `Runner-\d+\s+\S+heartbeatTimeoutIntervalMs\s+n61000`, followRepro(t, filepath.Join(dir, "out", run.Repro), run.Flink, "standalone"))
}

func TestTheReproFolderOfAJobsSavepointDirectory(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	run := flinklab(t, dir, "run", "savepoint-dir-of-a-job", "--flink", "1.20.5", "--runtime", "local", "--out", "out", "--format", "json").exits(t, 0).report(t).Runs[0]
	require.Equal(t, verdict.Known, run.Outcome)
	shown := followRepro(t, filepath.Join(dir, "out", run.Repro), run.Flink, "standalone")
	assert.Contains(t, shown, `"event":"miss"`)
	assert.NotContains(t, shown, `"event":"read"`)
}

func TestTheReproFolderOfForStsWriteBatchSize(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	run := flinklab(t, dir, "run", "forst-write-batch-size", "--flink", "2.3.0", "--runtime", "local", "--out", "out", "--format", "json").exits(t, 0).report(t).Runs[0]
	require.Equal(t, verdict.Known, run.Outcome)
	assert.Contains(t, followRepro(t, filepath.Join(dir, "out", run.Repro), run.Flink, "standalone"), "No process looked the key up.")
}
