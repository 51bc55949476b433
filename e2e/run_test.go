package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/provision/sandboxtest"
)

// fourCases is the table of the published report.
var fourCases = map[string]string{
	"case-1/1.19.3/yarn-application parallelism.default":             "pass file 2",
	"case-1/1.19.3/yarn-application taskmanager.memory.process.size": "pass cli 2147483648",
	"case-1/1.19.3/yarn-application taskmanager.numberOfTaskSlots":   "pass cli 2",
	"case-2/1.19.3/yarn-application parallelism.default":             "pass code 3",
	"case-2/1.19.3/yarn-application taskmanager.memory.process.size": "pass file 5368709120",
	"case-2/1.19.3/yarn-application taskmanager.numberOfTaskSlots":   "pass file 4",
	"case-3/1.19.3/yarn-application parallelism.default":             "pass code 3",
	"case-3/1.19.3/yarn-application taskmanager.memory.process.size": "pass file 5368709120",
	"case-3/1.19.3/yarn-application taskmanager.numberOfTaskSlots":   "pass file 4",
	"case-4/1.19.3/standalone parallelism.default":                   "pass code 3",
	"case-4/1.19.3/standalone taskmanager.memory.process.size":       "pass file 5368709120",
	"case-4/1.19.3/standalone taskmanager.numberOfTaskSlots":         "pass file 4",
}

func TestFourCases(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir, left := t.TempDir(), watchLeftovers(t)
		ran := flinklab(t, dir, "run", "--runtime", runtime, "--out", "out", "--format", "json").exits(t, 0)
		assert.Empty(t, left())
		report := ran.report(t)
		assert.Equal(t, fourCases, verdicts(report.Runs))
		for _, run := range report.Runs {
			assert.Equal(t, runtime, run.Runtime)
			for _, s := range run.Settings {
				assert.FileExists(t, filepath.Join(dir, "out", s.Evidence[0]))
			}
		}
		client, err := os.ReadFile(filepath.Join(dir, "out/case-4/logs/client.out"))
		require.NoError(t, err)
		assert.Contains(t, string(client), "Current Parallelism in Code: 3")
		assert.JSONEq(t, ran.stdout, flinklab(t, dir, "report", "out", "--format", "json").exits(t, 0).stdout)
	})
}

func TestAMistakeAndAClusterThatCannotStart(t *testing.T) {
	dir, left := t.TempDir(), watchLeftovers(t)
	write(t, dir, "my scenarios/a.yml", `name: too-small
mode: standalone
layers: {file: {taskmanager.memory.process.size: 2048}}
expect: {taskmanager.memory.process.size: file}
---
name: mistaken
mode: standalone
layers:
  cli: {parallelism.default: 7, taskmanager.memory.process.size: 1100m}
  code: {parallelism.default: 6}
  file: {taskmanager.memory.process.size: 1300m}
expect: {parallelism.default: cli, taskmanager.memory.process.size: file}
`)
	report := flinklab(t, dir, "run", "my scenarios", "--out", "out", "--format", "json").exits(t, 1).report(t)
	assert.Empty(t, left())
	assert.Equal(t, map[string]string{
		"too-small/1.19.3/standalone taskmanager.memory.process.size": "error  ",
		"mistaken/1.19.3/standalone parallelism.default":              "fail code 6",
		"mistaken/1.19.3/standalone taskmanager.memory.process.size":  "pass file 1363148800",
	}, verdicts(report.Runs))
	assert.Contains(t, report.Runs[0].Reason, "2.000kb")
	assert.Less(t, report.Runs[0].Seconds, 30.0, "it did not wait for the deadline")
	assert.Equal(t, "expected cli to win, but code won with 6", report.Runs[1].Settings[0].Reason)
	assert.FileExists(t, filepath.Join(dir, "out/report.html"))
}

func TestFourCasesWithOtherNumbers(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	numbers := strings.NewReplacer("5120m", "1900m", "2048m", "1700m", ": 2\n", ": 5\n", ": 3\n", ": 6\n", ": 4\n", ": 7\n", ": 5\n", ": 4\n")
	for _, name := range []string{"case-1.yaml", "case-2.yaml", "case-3.yaml", "case-4.yaml"} {
		text, err := os.ReadFile("../scenarios/suites/report/" + name)
		require.NoError(t, err)
		write(t, dir, name, numbers.Replace(string(text)))
	}
	moved := map[string]string{"2": "5", "3": "6", "4": "7", "2147483648": "1782579200", "5368709120": "1992294400"}
	want := map[string]string{}
	for cell, was := range fourCases {
		at := strings.LastIndex(was, " ") + 1
		want[cell] = was[:at] + moved[was[at:]]
	}
	assert.Equal(t, want, verdicts(flinklab(t, dir, "run", ".", "--format", "json").exits(t, 0).report(t).Runs))
}

func TestStockGivesTheSameVerdicts(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	assert.Equal(t, fourCases, verdicts(flinklab(t, dir, "run", "--stock", "--out", "out", "--format", "json").exits(t, 0).report(t).Runs))
	text, err := os.ReadFile(filepath.Join(dir, "out/case-1", evidence.RecordFile))
	require.NoError(t, err)
	var record evidence.Record
	require.NoError(t, json.Unmarshal(text, &record))
	assert.Empty(t, record.Tuning)
	assert.NotContains(t, string(text), "web.refresh-interval")
}

func TestInstalledWithoutItsSource(t *testing.T) {
	slow(t)
	clone, bin := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	install := exec.CommandContext(t.Context(), "sh", "-c", `git clone -q .. "$0" && cd "$0" && go install ./cmd/flinklab`, clone)
	install.Env = append(os.Environ(), "GOBIN="+bin)
	output, err := install.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, os.RemoveAll(clone))

	ran := finish(t, startProgram(t, t.TempDir(), filepath.Join(bin, "flinklab"), "run", "--format", "json"))
	assert.Equal(t, fourCases, verdicts(ran.exits(t, 0).report(t).Runs))
}
