package explain_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/judge/verdict"
)

func findingOn(t *testing.T, e explain.Explanation, key string) verdict.Finding {
	t.Helper()
	at := slices.IndexFunc(e.Findings, func(f rules.Finding) bool { return f.Key == key })
	require.GreaterOrEqual(t, at, 0)
	return e.Findings[at].Finding
}

func TestOnlyTheJobsOwnObjectMakesItsCodeTheWinner(t *testing.T) {
	const key = "state.backend.incremental"
	finding := findingOn(t, load(t, recordings+"held"), key)
	assert.Contains(t, finding.Message, "false from Job.java:7 took effect")
	assert.Contains(t, finding.Advice, "change Job.java:7")

	// Without that, all that is known is that Flink read one value and holds another.
	finding = findingOn(t, edited(t, "held", "explain/snapshot.json", "\"FALSE\",\n   \"at\"", "\"UNDEFINED\",\n   \"at\""), key)
	assert.Equal(t, rules.Adjusted, finding.Kind)
	assert.False(t, finding.Fails())
}

func TestCodeThatHasTheFilesValueSharesTheCredit(t *testing.T) {
	settings := edited(t, "held", "explain/snapshot.json", `"FALSE"`, `"TRUE"`).Runs[0].Settings
	at := slices.IndexFunc(settings, func(s verdict.Setting) bool { return s.Key == "state.backend.incremental" })
	require.GreaterOrEqual(t, at, 0)
	assert.Equal(t, verdict.Tie, settings[at].Winner)
}

func TestFieldsThatDisagreeMakeNoProblem(t *testing.T) {
	const first = "\"witness\": 0,\n   \"field\": \"DefaultHeartbeatMonitor.heartbeatTimeoutIntervalMs\",\n   \"process\": \"jobmanager-1\",\n   \"kind\": \"number\",\n   \"value\": "
	finding := findingOn(t, edited(t, "held", "explain/snapshot.json", first+`"120000"`, first+`"5"`), "heartbeat.timeout")
	assert.Equal(t, verdict.NotExercised, finding.Kind)
	assert.Contains(t, finding.Message, "DefaultHeartbeatMonitor.heartbeatTimeoutIntervalMs has 5 in the JobManager")
}
