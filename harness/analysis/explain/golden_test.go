package explain_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/reports"
)

const recordings = "../../../testdata/explanations/"

var update = flag.Bool("update", false, "write the golden files anew")

func load(t *testing.T, dir string) explain.Explanation {
	t.Helper()
	explanation, err := explain.Load(dir, evidence.Folder(dir), reports.Word)
	require.NoError(t, err)
	return explanation
}

// edited is a copy of a recording in which a text has been replaced, in the files that match a pattern.
func edited(t *testing.T, name, pattern, old, text string) explain.Explanation {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(recordings+name)))
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	require.NoError(t, err)
	changed := false
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		changed = changed || strings.Contains(string(content), old)
		require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(string(content), old, text)), 0o644))
	}
	require.True(t, changed, "no file holds %q", old)
	return load(t, dir)
}

// These recordings are evidence of format 1.
func TestEachRecordingReadsAsBefore(t *testing.T) {
	all, err := os.ReadDir(recordings)
	require.NoError(t, err)
	for _, entry := range all {
		explanation := load(t, recordings+entry.Name())
		for _, finding := range explanation.Findings {
			assert.NotEmpty(t, finding.Severity)
			assert.NotEmpty(t, finding.Basis)
		}
		report := reports.Of(reports.KindExplain, explanation)
		report.Root = ""
		var text strings.Builder
		require.NoError(t, reports.Render(&text, "text", report, reports.Style{Width: 140}))
		golden := "testdata/" + entry.Name() + ".txt"
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(text.String()), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		assert.Equal(t, string(want), text.String(), "if the change is meant: go test ./harness/analysis/explain -update")
	}
}

func TestAnotherTargetGivesNoAnswer(t *testing.T) {
	e := edited(t, "operators", "*/trace/client-1.jsonl", `"value":"yarn-application"`, `"value":"yarn-per-job"`)
	assert.Equal(t, verdict.Inconclusive, e.Runs[0].Outcome)
	assert.Contains(t, e.Runs[0].Reason, "Flink took yarn-per-job for its target")
	for _, s := range e.Runs[0].Settings {
		assert.Empty(t, s.Winner, s.Key)
	}
}

func TestTooLateIsObservedOnlyWithTimes(t *testing.T) {
	basis := func(e explain.Explanation) (bases []verdict.Basis) {
		for _, finding := range e.Findings {
			if finding.Kind == rules.TooLate {
				bases = append(bases, finding.Basis)
			}
		}
		return bases
	}
	assert.Equal(t, []verdict.Basis{verdict.WasObserved, verdict.WasObserved}, basis(load(t, recordings+"sides")))
	assert.Equal(t, []verdict.Basis{verdict.Inferred, verdict.Inferred}, basis(edited(t, "sides", "*/trace/*", `"time":`, `"gone":`)))
}

func TestOnlyObservedProblemsFailAStrictRun(t *testing.T) {
	for finding, fails := range map[*verdict.Finding]bool{
		{NoEffect: true, Severity: verdict.Problem, Basis: verdict.WasObserved}: true,
		{NoEffect: true, Severity: verdict.Problem, Basis: verdict.Inferred}:    false,
		{NoEffect: true, Severity: verdict.Note, Basis: verdict.WasObserved}:    false,
	} {
		assert.Equal(t, fails, reports.Report{Findings: []verdict.Finding{*finding}}.FailsStrictly(), finding)
	}
}

func kindsOf(e explain.Explanation, key string) (kinds []string) {
	for _, finding := range e.Findings {
		if finding.Key == key {
			kinds = append(kinds, finding.Kind)
		}
	}
	return kinds
}

func TestWhatWasNotSeenIsNoProblem(t *testing.T) {
	stillGoing := edited(t, "two-jobs", "*/record.json", `"later_jobs":`, `"still_going": true, "later_jobs":`)
	assert.Equal(t, []string{verdict.NotTested}, kindsOf(stillGoing, "pipeline.max-parallelism"))

	otherOption := edited(t, "sql-with", "*.json", "sink.parallelism", "source.parallelism")
	assert.Equal(t, []string{verdict.NotTested}, kindsOf(otherOption, "source.parallelism"))

	otherProcess := edited(t, "legacy-file", "*.json", "env.java.opts.taskmanager", "env.java.opts.jobmanager")
	assert.NotContains(t, kindsOf(otherProcess, "env.java.opts.jobmanager"), rules.Dropped, "the script that failed was the TaskManager's")

	const overrides = "pipeline.jobvertex-parallelism-overrides"
	assert.Equal(t, []string{verdict.NotExercised}, kindsOf(edited(t, "operators", "*.json", "state.backend.incremental", overrides), overrides))
}

func TestAStreamingJobWithoutItsCheckpointReplyIsUndecided(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(recordings+"sql-with")))
	require.NoError(t, os.Remove(dir+"/explain/"+evidence.Checkpoints))
	assert.Equal(t, verdict.Inconclusive, load(t, dir).Runs[0].Outcome)
}

func TestAnotherFailureBlamesNoKey(t *testing.T) {
	e := edited(t, "blame", "*keys-[2-9]/logs/taskmanager-1.log", "exceed configured", "are at odds with")
	assert.Empty(t, kindsOf(e, "parallelism.default"))
	assert.Equal(t, []string{verdict.Refused}, kindsOf(e, "taskmanager.memory.jvm-metaspace.size"))
}

func TestNoMemoryIsShownWhereASizeWasNotTested(t *testing.T) {
	require.NotNil(t, load(t, recordings+"official-compose").Runs[0].TaskManager)
	e := edited(t, "official-compose", evidence.ExplainFile, `"text": "2g",`, `"text": "2g", "kind": "not-tested",`)
	assert.Nil(t, e.Runs[0].TaskManager)
}

func TestAMisspeltKeyIsRenamedOnlyToOneThatTakesItsValueAndIsNotSetBesideIt(t *testing.T) {
	fix := func(misspelt string) string {
		e := edited(t, "official-compose", evidence.ExplainFile, "pipeline.name", misspelt)
		at := slices.IndexFunc(e.Findings, func(f rules.Finding) bool { return f.Key == misspelt && f.Kind == rules.UnknownKey })
		require.GreaterOrEqual(t, at, 0)
		return e.Findings[at].Fix.Text
	}
	assert.Equal(t, "if you meant parallelism.default, rename it, and write a whole number", fix("paralelism.default"))
	assert.Equal(t, "execution.checkpointing.interval is 40 s at compose.yaml:11; keep the value that you meant there, and then delete this line", fix("execution.checkpointing.intervall"))
}
