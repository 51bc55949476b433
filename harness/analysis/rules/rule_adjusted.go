package rules

import (
	"fmt"
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var adjusted = Rule{
	Name: "adjusted", Needs: Run,
	Notes:  Docs{Adjusted: "Flink read it, and worked out another value."},
	Remedy: "Look at the settings that Flink combines it with.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || !v.wasAdjusted() {
			return nil
		}
		message := fmt.Sprintf("%s read it, but what was %s is %s", roles(v.reads...), v.setting.Grade, v.observed())
		if v.setting.Grade != verdict.Held { // A field does not show who put its value there.
			message += ": Flink worked that out from this and other settings"
		}
		return note(v.input, Adjusted, message, v.setting.Evidence...)
	},
}

// wasAdjusted reports whether Flink had this value in hand, and came out with one that no layer of the user's gave.
func (v value) wasAdjusted() bool {
	s, lastReads := v.setting, v.trace.LastReads(v.subject.Keys)
	switch {
	case v.input.Has(given.TakenBack):
		return false
	case s.Grade == verdict.Measured:
		return s.Winner == setting.None && slices.ContainsFunc(v.trace.LastReads([]string{v.input.Key}), func(e witness.Event) bool { return v.subject.Saw(e, v.input.Text) })
	}
	return (s.Winner == setting.None || s.Winner == setting.Default) && slices.ContainsFunc(lastReads, func(last witness.Event) bool {
		return last.Found() && slices.ContainsFunc(v.reads, func(read witness.Event) bool { return read.Process == last.Process && read.Key == last.Key })
	})
}
