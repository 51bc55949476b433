package rules

import "flinklab/harness/model/given"

var notPassedOn = Rule{
	Name:     "not-passed-on",
	Problems: Docs{Dropped: "The program takes the argument for something else, or has stopped reading before it."},
	Remedy:   "Write it where the program reads its options.",
	onValue: func(v value) *Finding {
		return v.withheld(given.NotPassedOn, Dropped, func() []Remedy { return v.elsewhere(v.input, Dropped) })
	},
}
