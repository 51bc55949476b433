package rules

import (
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
)

var causeUnknown = Rule{
	Name: "cause-unknown", Needs: Run,
	Problems: Docs{NoEffect: "Another value was seen, no other layer of yours gave that, and the run does not show why."},
	Remedy:   "Try it in another place; `survey` lists those that count.",
	onValue: func(v value) *Finding {
		if !v.hasLost() {
			return nil
		}
		seen := v.instead()
		if v.setting.Grade == verdict.Read && slices.ContainsFunc(v.lookups, witness.Event.Found) {
			seen = v.observed() + " was read in its place"
		}
		return v.loss(NoEffect, seen+"; the run does not show why")
	},
}
