package reports

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"flinklab/harness/judge/verdict"
)

func TestOnlyAnObservedProblemFailsACheck(t *testing.T) {
	for _, kind := range []Kind{KindCheck, KindInspect, KindUpgrade} {
		code := func(severity verdict.Severity, basis verdict.Basis) int {
			return Report{Kind: kind, Findings: []verdict.Finding{{Severity: severity, Basis: basis}}}.ExitCode()
		}
		assert.Equal(t, ExitFailed, code(verdict.Problem, verdict.WasObserved))
		assert.Zero(t, code(verdict.Problem, verdict.Inferred))
		assert.Zero(t, code(verdict.Note, verdict.WasObserved))

		var out bytes.Buffer
		require.NoError(t, Render(&out, "json", Report{Kind: kind}, Style{}))
		assert.Contains(t, out.String(), `"findings": []`)
	}
}

func TestEveryFormatShowsTheFix(t *testing.T) {
	finding := verdict.Finding{Key: "a.b", Severity: verdict.Problem, Basis: verdict.WasObserved, Fix: &verdict.Fix{Text: "delete this line"}}
	for _, format := range Formats {
		var out bytes.Buffer
		require.NoError(t, Render(&out, format, Report{Kind: KindCheck, Findings: []verdict.Finding{finding}}, Style{}))
		assert.Contains(t, out.String(), "delete this line", format)
	}
}

func TestSARIFHasALocationForEachResultAndNoAcceptedOne(t *testing.T) {
	r := Report{Kind: KindCheck, Findings: []verdict.Finding{
		{Key: "a.b", Kind: "unknown-key", Origin: "command line", Severity: verdict.Problem},
		{Key: "c.d", Kind: "unknown-key", Origin: "command line", Severity: verdict.Note, Accepted: true},
	}}
	results := gjson.Get(render(t, "sarif", r, Style{}), "runs.0.results").Array()
	require.Len(t, results, 1)
	assert.Contains(t, results[0].Get("message.text").Str, "a.b")
	assert.Equal(t, "command-line", results[0].Get("locations.0.physicalLocation.artifactLocation.uri").Str)
}

func TestJUnitAlwaysHasACase(t *testing.T) {
	for _, kind := range []Kind{KindRun, KindDiff, KindExplain, KindSurvey, KindCheck, KindInspect, KindUpgrade} {
		assert.Contains(t, render(t, "junit", Report{Kind: kind}, Style{}), "<testcase", kind)
	}
}
