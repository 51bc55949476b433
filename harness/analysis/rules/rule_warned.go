package rules

import (
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
)

const warning = "warning"

var warned = Rule{
	Name: "warned", Needs: Run,
	Notes:  Docs{warning: "Flink or the operator logged a warning that names the key."},
	Remedy: "Read the warning.",
	onValue: func(v value) *Finding {
		// What was measured counts for more than a warning, which may be wrong. One about a stand-in is not about the user's value.
		if v.setting.Grade == verdict.Measured || v.input.HasStandIn() || v.input.IsMistake() || !strings.Contains(v.input.Key, ".") {
			return nil
		}
		for _, line := range v.warnings {
			// An old name has a finding of its own.
			if strings.Contains(line.Text, v.input.Key) && witness.HasWord(line.Text, v.input.Key) && !strings.Contains(line.Text, "instead of proper key") {
				return note(v.input, warning, "the log has a warning: "+line.Text, v.file(line.File))
			}
		}
		return nil
	},
}
