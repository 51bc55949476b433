package reports

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
