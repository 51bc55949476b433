package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func smallRepository(t *testing.T, conf string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	write(t, dir, "conf/config.yaml", smallCluster+conf)
	write(t, dir, "common.sh", "export FLINK_CONF_DIR=../conf\n")
	write(t, dir, "bad/submit.sh", ". ../common.sh\nflink run -Dweb.timout=9000 job.jar\n")
	write(t, dir, "good/submit.sh", ". ../common.sh\nflink run -Dexecution.checkpointing.interval=15s job.jar\n")
	return dir
}

func TestCheckOfARepository(t *testing.T) {
	dir := smallRepository(t, "heartbeat.timout: 9000\n")
	write(t, dir, "broken.sh", "flink run job.jar\nfi\n")
	report := flinklab(t, dir, "check", ".", "--runtime", "local", "--format", "json").exits(t, 1).report(t)
	assert.Equal(t, []string{"unknown-key heartbeat.timout conf/config.yaml:5", "unknown-key web.timout bad/submit.sh:2"}, problems(t, report))
	assert.Equal(t, []string{"bad", "good"}, report.Findings[0].Jobs)
	require.Len(t, report.Incomplete, 1)
	assert.Contains(t, report.Incomplete[0], "broken.sh")
	assert.Equal(t, int64(2), gjson.Get(check(t, dir, "--format", "sarif").stdout, "runs.0.results.#").Int())

	baseline := []string{"--baseline", "accepted.txt"}
	check(t, dir, append(baseline, "--write-baseline")...).exits(t, 3)
	require.NoError(t, os.Remove(filepath.Join(dir, "broken.sh")))
	check(t, dir, append(baseline, "--write-baseline", "good")...).exits(t, 0)
	assert.Contains(t, check(t, dir, append(baseline, "--format", "text")...).exits(t, 0).stdout, "2 jobs")
}

func TestCheckTakesEveryScript(t *testing.T) {
	report := check(t, smallRepository(t, ""), "--script", "bad/submit.sh", "--script", "good/submit.sh").exits(t, 1).report(t)
	assert.Equal(t, []string{"unknown-key web.timout bad/submit.sh:2"}, problems(t, report))
	assert.Len(t, report.Jobs, 2)
}
