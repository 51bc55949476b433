package rules

import (
	"fmt"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var hinted = Rule{
	Name: "hinted", Needs: Run,
	Problems: Docs{Overridden: "The planner never asked for the state's time to live, and the SQL has a STATE_TTL hint."},
	Remedy:   "Keep the value that you meant, and delete the other.",
	onValue: func(v value) *Finding {
		hints := only(v.TableOptions, func(option given.Input) bool { return option.Spelling == given.TTLHint })
		if len(hints) == 0 || v.input.Key != ttlKey || !v.hasLost() || v.setting.Winner != setting.Unread {
			return nil
		}
		message := fmt.Sprintf("the hint %s won, with %s at %s: the planner never looked this key up", given.TTLHint, hints[0].Text, hints[0].Span.Place())
		found := v.loss(Overridden, message).fixedBy(removalOr(v.input, removal(v.input).Text+"; if you meant it to count, take out the hint instead"))
		if v.input.Span.Path != hints[0].Span.Path { // Other jobs may have that file, and no hint.
			found.Severity = verdict.Note
		}
		return found
	},
}
