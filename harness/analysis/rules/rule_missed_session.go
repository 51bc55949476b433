package rules

import (
	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
)

var missedSession = Rule{
	Name:     "missed-session",
	Problems: Docs{WrongSide: "The script starts a session that the job does not go to."},
	Remedy:   "Name the session's target with -t.",
	onValue: func(v value) *Finding {
		return v.withheld(given.OtherCluster, WrongSide, func() []Remedy {
			advice := v.input.Withheld().Advice
			return []Remedy{{Text: v.Word(advice), Edits: []patch.Edit{{Op: patch.Add, Words: []string{"-t", advice.Args[0].Text}}}}}
		})
	},
}
