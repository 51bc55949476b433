package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

func surveyAnswers(survey *verdict.Survey) map[string]string {
	answers := map[string]string{}
	for _, row := range survey.Options {
		answers[row.Mode+" "+row.Key] = string(row.Grade) + ": " + row.Ranking()
	}
	return answers
}

func TestSurveyOfOneOption(t *testing.T) {
	dir := t.TempDir()
	report := flinklab(t, dir, "survey", "heartbeat.timeout", "--mode", "standalone", "--out", "out", "--format", "json").exits(t, 0).report(t)
	assert.Equal(t, map[string]string{"standalone heartbeat.timeout": "read: session > cluster-file > default"}, surveyAnswers(report.Survey))
	assert.Equal(t, []setting.Layer{setting.CLI, setting.Code, setting.ClientFile}, report.Survey.Options[0].Ignored)
	for _, run := range report.Runs {
		assert.Equal(t, verdict.Observed, run.Outcome)
	}

	again := flinklab(t, dir, "report", "out", "--format", "json").exits(t, 0).report(t)
	assert.Equal(t, report.Survey, again.Survey)

	// The recorded survey is another run of the same option, beside a second option.
	recorded, err := filepath.Abs("../testdata/surveys/standalone")
	require.NoError(t, err)
	assert.Contains(t, flinklab(t, dir, "diff", "out", recorded).exits(t, 0).stdout, "Same behaviour where compared  0 changes in behaviour, 1 not compared")

	// With the cluster's file gone from the second round's reads, the order is another.
	require.NoError(t, os.CopyFS(dir+"/changed", os.DirFS(dir+"/out")))
	traces, err := filepath.Glob(dir + "/changed/*round-2/trace/*")
	require.NoError(t, err)
	for _, file := range traces {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		write(t, "", file, strings.ReplaceAll(string(content), `"read","key":"heartbeat.timeout"`, `"miss","key":"heartbeat.timeout"`))
	}
	changes := flinklab(t, dir, "diff", "out", "changed", "--format", "json").exits(t, 1).report(t).Changes
	require.Len(t, changes, 1)
	assert.Equal(t, []string{"session > cluster-file > default", "session > default"}, []string{changes[0].Before, changes[0].After})
}

func TestSurveyRefusesAnUnknownKey(t *testing.T) {
	dir := t.TempDir()
	refused := flinklab(t, dir, "survey", "execution.checkpointing.timout", "--mode", "standalone", "--out", "out").exits(t, 2)
	assert.Contains(t, refused.stderr, "the nearest is execution.checkpointing.timeout")
	assert.NoDirExists(t, dir+"/out")
}

func TestSurveyOfNothingThatCanBeTried(t *testing.T) {
	nothing := flinklab(t, t.TempDir(), "survey", "env.ssh.opts", "--mode", "standalone").exits(t, 3)
	assert.Contains(t, nothing.stdout, "shell scripts")
}

func TestSurveyOfTheWholeCatalogue(t *testing.T) {
	slow(t)
	report := flinklab(t, t.TempDir(), "survey", "--format", "json").exits(t, 0).report(t)
	ordered := map[string]bool{}
	for _, row := range report.Survey.Options {
		if row.Status == verdict.SurveyOrdered {
			ordered[row.Key] = true
		}
		assert.Empty(t, row.Disagreements, row.Key)
	}
	require.GreaterOrEqual(t, len(ordered), 250)
	assert.Less(t, len(report.Runs), len(ordered)/4, "options share their rounds")
	assert.Subset(t, surveyAnswers(report.Survey), map[string]string{
		"standalone parallelism.default":                   "measured: code > cli > client-file > default",
		"standalone execution.checkpointing.interval":      "measured: code > cli > client-file > default",
		"standalone state.backend.type":                    "measured: code > cli > client-file > session > cluster-file > default",
		"standalone table.exec.state.ttl":                  "measured: code > cli > client-file > default",
		"standalone taskmanager.memory.process.size":       "measured: session > cluster-file",
		"yarn-application parallelism.default":             "measured: code > cli > file > default",
		"yarn-application taskmanager.memory.process.size": "measured: cli > file",
		"yarn-application taskmanager.numberOfTaskSlots":   "measured: cli > file > default",
	})
}
