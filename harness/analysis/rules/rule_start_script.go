package rules

import (
	"fmt"
	"strings"

	"flinklab/harness/input/patch"
	"flinklab/harness/model/setting"
)

var startScript = Rule{
	Name: "start-script", Needs: Run,
	Problems: Docs{Dropped: "Flink's start script failed on the value, and went on without it."},
	Remedy:   "Write it without quotes or other shell syntax.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || v.setting.Winner != setting.Default {
			return nil
		}
		complaint, log := v.Evidence.ScriptError(v.input.Key)
		if _, actsOnIt := v.Setup.Mode.Spec().Platform.ShellActsOn(v.input.Key, v.input.Text); complaint == "" || !actsOnIt {
			return nil
		}
		if !strings.ContainsAny(v.input.Text, `"'`) {
			return v.loss(Dropped, fmt.Sprintf("Flink's start script failed on it, and went on without: %q", complaint), v.file(log))
		}
		const advice = "remove the quotes"
		message := fmt.Sprintf("the quotes break the eval in Flink's start script (FLINK-38785), which printed %q and went on without these options", complaint)
		return v.loss(Dropped, message, v.file(log)).advising(advice).fixedBy(rewrite(v.input, advice, patch.Edit{Op: patch.Rewrite, Text: patch.Unquoted(v.input.Text)}))
	},
}
