package rules

import (
	"fmt"

	"flinklab/harness/model/setting"
)

var changedByOther = Rule{
	Name: "changed-by-other", Needs: Run,
	Problems: Docs{NoEffect: "Another of your settings makes it idle, as a run without that one shows."},
	Notes:    Docs{Adjusted: "Another of your settings changes it, as a run without that one shows."},
	Remedy:   "Keep the one of the two settings that you meant.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || !v.wasAdjusted() {
			return nil
		}
		other, evidence, found := v.confirmedCause()
		switch {
		case !found:
			return nil
		case v.setting.Winner == setting.Default:
			return v.idleBeside(other, "a run without that has this value in force", evidence...)
		}
		message := fmt.Sprintf("Flink makes %s of it, because %s is %s at %s; a run without that has this value in force", v.observed(), other.Key, other.Text, other.Span.Place())
		return note(v.input, Adjusted, message, append(evidence, v.setting.Evidence...)...)
	},
}
