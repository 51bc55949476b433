package reports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

func TestTheTerminalPutsCaveatsFirstAndDetailsBehindVerbose(t *testing.T) {
	r := Report{Kind: KindExplain, JobNotRun: "A test job stands in.", Assumptions: []string{"$X is not set."}}
	r.Findings = []verdict.Finding{
		{Key: "old.key", Kind: "old-name", Severity: verdict.Note, Origin: "config.yaml:2", Message: "an old name"},
		{
			Key: "a.slots", Value: "4", Kind: "dropped", Severity: verdict.Problem, Basis: verdict.WasObserved, Origin: "run.sh:3", Line: "-ys 4",
			Message: "Flink drops it", Fix: &verdict.Fix{Text: "write -Da.slots=4"}, Evidence: []string{"trace.jsonl"},
		},
	}
	r.Runs = []verdict.Run{{Outcome: verdict.Observed, Notes: []string{"its tasks did not run"}, Settings: []verdict.Setting{{
		Key: "a.slots", Observed: "8", Winner: setting.File, Priority: "P3", Grade: verdict.Measured, Outcome: verdict.Observed,
		Layers: []verdict.LayerValue{{Layer: setting.File, Value: "8", Origin: "config.yaml:14", Won: true}, {Layer: setting.CLI, Value: "7", Origin: "command line"}},
	}}}}
	render := func(verbose bool) string {
		var out strings.Builder
		require.NoError(t, Render(&out, "text", r, Style{Verbose: verbose}))
		return out.String()
	}
	assert.Regexp(t, `(?s)^caveat: Your job was not run.*\ncaveat: Its tasks did not run.*`+
		`problem run.sh:3 \[dropped\] -ys 4\n +Flink drops it\n +fix: write -Da.slots=4\nnote .*config.yaml:14  a.slots = 8\n`, render(false))
	for _, detail := range []string{"trace.jsonl", "lost: 7 (command line)", "$X is not set."} {
		assert.NotContains(t, render(false), detail)
		assert.Contains(t, render(true), detail)
	}
	assert.NotRegexp(t, `\b(P[0-4]|cli)\b`, render(true))
}
