package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// night runs the steps of the nightly workflow in one folder.
type night struct {
	t   *testing.T
	dir string
}

// step runs one, and returns how it ended and what it added to the job's summary. env goes over the test's own settings.
func (n night) step(env []string, args ...string) (outcome, string) {
	n.t.Helper()
	script, err := filepath.Abs("../scripts/nightly.sh")
	require.NoError(n.t, err)
	summary := write(n.t, n.t.TempDir(), "summary.md", "")
	command := exec.CommandContext(n.t.Context(), script, args...)
	command.Dir, command.Stdout, command.Stderr = n.dir, &bytes.Buffer{}, &bytes.Buffer{}
	command.Env = append(append(os.Environ(),
		"FLINKLAB="+binary, "GITHUB_STEP_SUMMARY="+summary, "NIGHTLY_RUNTIME=local", "NIGHTLY_FLINKS=1.19.3",
		"NIGHTLY_SUITES=report", "NIGHTLY_SHARDS=3", "NIGHTLY_DIR=nightly", "NIGHTLY_BASELINE=baseline.tar.gz"), env...)
	require.NoError(n.t, command.Start())
	ended := finish(n.t, command)
	text, err := os.ReadFile(summary)
	require.NoError(n.t, err)
	return ended, string(text)
}

// expect runs a step that has to exit with code, and returns its summary.
func (n night) expect(code int, args ...string) string {
	n.t.Helper()
	ended, summary := n.step(nil, args...)
	ended.exits(n.t, code)
	return summary
}

type shardJob struct {
	Flink, Name string
	Shard       int
}

func (n night) matrix(env ...string) []shardJob {
	n.t.Helper()
	ended, _ := n.step(env, "matrix")
	line, _, _ := strings.Cut(ended.exits(n.t, 0).stdout, "\n")
	var jobs []shardJob
	require.NoError(n.t, json.Unmarshal([]byte(strings.TrimPrefix(line, "jobs=")), &jobs))
	return jobs
}

func TestNightlyMatrix(t *testing.T) {
	n := night{t, t.TempDir()}
	assert.Equal(t,
		[]shardJob{{"1.20", "1.20", 1}, {"1.20", "1.20", 2}, {"image:a/b", "image_a_b", 1}, {"image:a/b", "image_a_b", 2}},
		n.matrix("NIGHTLY_FLINKS= 1.20,\nimage:a/b ", "NIGHTLY_SHARDS=2"))
	for _, bad := range []string{`NIGHTLY_FLINKS=1.20"`, "NIGHTLY_FLINKS=$(id)", "NIGHTLY_FLINKS= ", "NIGHTLY_SHARDS=0", "NIGHTLY_SHARDS=a"} {
		ended, _ := n.step([]string{bad}, "matrix")
		name, _, _ := strings.Cut(bad, "=")
		assert.Contains(t, ended.exits(t, 2).stderr, name)
		assert.Empty(t, ended.stdout)
	}
}

func TestNightly(t *testing.T) {
	slow(t)
	n := night{t, t.TempDir()}
	n.expect(0, "fetch", "1.19.3")
	for _, job := range n.matrix() {
		n.expect(0, "run", job.Flink, strconv.Itoa(job.Shard))
	}
	assert.Contains(t, n.expect(0, "merge"), "case-3")
	whole := flinklab(t, n.dir, "run", "--runtime", "local", "--format", "json").exits(t, 0).report(t)
	merged := flinklab(t, n.dir, "report", "nightly/merged", "--format", "json").exits(t, 0).report(t)
	require.Len(t, whole.Runs, 4)
	assert.Equal(t, verdicts(whole.Runs), verdicts(merged.Runs))

	assert.Contains(t, n.expect(1, "validate", "1.20.4"), "rest.bind-address")
	assert.Contains(t, n.expect(0, "compare"), "There is no baseline, so nothing was compared")
	n.expect(0, "accept")
	assert.Contains(t, strings.ToLower(n.expect(0, "compare")), "no difference")

	// Tonight's evidence changes, and the baseline, which holds its own, does not.
	reply := filepath.Join(n.dir, "nightly/merged", merged.Runs[2].Folder, "rest/job.json")
	original, err := os.ReadFile(reply)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(reply, bytes.ReplaceAll(original, []byte(`"parallelism":3`), []byte(`"parallelism":5`)), 0o644))
	assert.Contains(t, n.expect(1, "compare"), "case-3")
	n.expect(2, "accept")
	require.NoError(t, os.WriteFile(reply, original, 0o644))

	ended, summary := n.step([]string{"NIGHTLY_FLINKS=1.19.3 2.3.0"}, "merge")
	ended.exits(t, 3)
	assert.Contains(t, summary, "Shard 1/3 of Flink 2.3.0 is missing")

	require.NoError(t, os.RemoveAll(filepath.Join(n.dir, "nightly/shards/1.19.3-2")))
	assert.Regexp(t, `shard 2/3 of plan \w+ is missing`, n.expect(3, "merge"))
	n.expect(3, "compare")
	n.expect(2, "accept")
}
