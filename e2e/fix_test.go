package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/reports"
)

// applyPatch applies the patch of the run in the folder "out", and removes that folder.
func applyPatch(t *testing.T, dir string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "out/fix.patch"))
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "patch", "-p1", "-i", "out/fix.patch")
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "out")))
	return string(text)
}

func findingOn(t *testing.T, report reports.Report, key string) verdict.Finding {
	t.Helper()
	at := slices.IndexFunc(report.Findings, func(f verdict.Finding) bool { return f.Key == key && f.Fix != nil })
	require.GreaterOrEqual(t, at, 0, "there is no fix for %q in %v", key, report.Findings)
	return report.Findings[at]
}

func TestThePatchLeavesOnlyTheLineWithASecret(t *testing.T) {
	inCI(t)
	dir, args := productionInputs(t)
	before, err := os.ReadFile(filepath.Join(dir, "deploy.sh"))
	require.NoError(t, err)
	e := explain(t, dir, 1, append(args, "--strict", "--fix")...)
	for _, f := range e.Findings {
		assert.True(t, f.Severity != verdict.Problem || f.Fix.Verified, "%v: %v", f, f.Fix)
	}
	e.keepsSecret(t, dir, "made-up-")
	assert.JSONEq(t, e.stdout, flinklab(t, dir, "report", "out", "--format", "json").exits(t, 0).stdout)
	after, err := os.ReadFile(filepath.Join(dir, "deploy.sh"))
	require.NoError(t, err)
	require.Equal(t, before, after)

	applyPatch(t, dir)
	assert.Contains(t, findingOn(t, e.Report, "execution.checkpointing.interval").Fix.Detail, "may hold a secret")
	fixed := explain(t, dir, 0, args...)
	assert.Equal(t, []string{"after-jar execution.checkpointing.interval deploy.sh:14"}, problems(t, fixed.Report))
	assert.Contains(t, fixed.winners["taskmanager.numberOfTaskSlots"], "2 cli")
}

// Only a run can tell that a job's -D does not reach a session's heartbeats, and a refusal hides that.
func TestAFixThatDoesNotWorkGivesWayToTheNext(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "config.yaml", strings.Replace(smallCluster, "2g", "2048", 1)+"web.timout: 9s # password: made-up-1\n")
	write(t, dir, "run.sh", "flink run job.jar -Dheartbeat.timeout=70000\n")
	e := explain(t, dir, 0, "--conf", ".", "--script", "run.sh", "--fix")
	moved := findingOn(t, e.Report, "heartbeat.timeout").Fix
	assert.False(t, moved.Verified)
	assert.Equal(t, "move this to config.yaml, as heartbeat.timeout: 70000; that changes every job that uses config.yaml", moved.Text)
	assert.Contains(t, findingOn(t, e.Report, "web.timout").Fix.Detail, "may hold a secret")
	e.keepsSecret(t, dir, "made-up-")
	assert.Contains(t, applyPatch(t, dir), "+taskmanager.memory.process.size: 2048m\n")
}

func TestAnUpgradeToFlink2(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "conf/flink-conf.yaml", smallCluster+`state.backend.local-recovery: true
taskmanager.network.netty.transport: epoll
security.ssl.enabled: true
s3.secret-key: made-up-1
env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
`)
	write(t, dir, "run.sh", "flink run-application -t yarn-application -c shop.Billing job.jar\n")
	buildJob(t, dir, `org.apache.flink.api.java.utils.ParameterTool.fromArgs(args);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(conf);
    env.fromSequence(0, Long.MAX_VALUE).filter(n -> n < 0).print();
    env.execute();`)
	inputs := []string{"--conf", "conf", "--script", "run.sh"}
	result := flinklab(t, dir, append([]string{"upgrade", "--to", "2.3.0", "--runtime", "local", "--out", "out", "--format", "json"}, inputs...)...).exits(t, 1)
	report := result.report(t)
	explained{outcome: result}.keepsSecret(t, dir, "made-up-")

	listed := problems(t, report)
	assert.Equal(t, "removed security.ssl.enabled conf/flink-conf.yaml:7", listed[0])
	assert.ElementsMatch(t, []string{
		"ignored-file conf/flink-conf.yaml", "refused run.sh:1", "job-failed", "removed taskmanager.network.netty.transport conf/flink-conf.yaml:6",
		"missing-api org.apache.flink.api.java.utils.ParameterTool",
	}, listed[1:])
	assert.False(t, findingOn(t, report, "security.ssl.enabled").Fix.Verified)
	assert.True(t, findingOn(t, report, "state.backend.local-recovery").Fix.Verified)
	assert.True(t, slices.ContainsFunc(report.Changes, func(c diff.Change) bool { return c.Kind == diff.DefaultChanged && c.Key == "security.ssl.algorithms" }))

	patch := applyPatch(t, dir)
	assert.Contains(t, patch, "+execution.checkpointing.local-backup.enabled: true\n+execution.state-recovery.from-local: true\n")
	assert.Equal(t, []string{"removed security.ssl.enabled conf/config.yaml:7"}, problems(t, check(t, dir, append(inputs, "--flink", "2.3.0")...).exits(t, 1).report(t)))
}

func TestAnUpgradeReplacesTheOldWayToAskForAJobsOwnCluster(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "config.yaml", smallCluster)
	write(t, dir, "run.sh", "flink run -m yarn-cluster -ys 3 -d job.jar\n")
	inputs := []string{"--conf", ".", "--script", "run.sh", "--no-snapshots"}
	refused := explain(t, dir, 0, append(inputs, "--flink", "2.3.0")...)
	assert.Equal(t, []string{"refused -m run.sh:1"}, problems(t, refused.Report))
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "out")))

	report := flinklab(t, dir, append([]string{"upgrade", "--to", "2.3.0", "--runtime", "local", "--out", "out", "--format", "json"}, inputs...)...).exits(t, 1).report(t)
	assert.ElementsMatch(t, []string{"refused -m run.sh:1", "dropped taskmanager.numberOfTaskSlots run.sh:1"}, problems(t, report))
	assert.True(t, findingOn(t, report, "-m").Fix.Verified)
	patch := applyPatch(t, dir)
	assert.Contains(t, patch, "-t yarn-application")
	assert.Contains(t, patch, "-Dtaskmanager.numberOfTaskSlots=3")
}

func TestARepairedLineIsNotVerifiedByAnotherValue(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "flink-conf.yaml", strings.Replace(smallCluster, "parallelism.default: 2", "parallelism.default:2", 1)+"state.backend.type: rockdb\n")
	e := explain(t, dir, 0, "--conf", ".", "--fix", "--no-snapshots", "--", "run", "-p", "3", "job.jar")
	assert.Equal(t, verdict.Fix{Text: "write rocksdb in place of rockdb", Verified: true, Detail: "rocksdb won with the test job"}, *findingOn(t, e.Report, "state.backend.type").Fix)
	repair := findingOn(t, e.Report, "parallelism.default").Fix
	assert.False(t, repair.Verified)
	assert.Contains(t, repair.Detail, "the problem is gone")
}

func TestAnUpgradeThatBreaksNothing(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "config.yaml", smallCluster+"paralelism.default: 3\n")
	report := flinklab(t, dir, "upgrade", "--flink", "2.2.0", "--to", "2.2.1", "--runtime", "local", "--format", "json", "--conf", ".").exits(t, 0).report(t)
	assert.Empty(t, problems(t, report), "a problem that both releases have is none of the upgrade's")
}
