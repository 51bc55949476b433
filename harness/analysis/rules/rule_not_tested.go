package rules

import (
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
)

var notTested = Rule{
	Name:   "not-tested",
	Notes:  Docs{verdict.NotTested: "It points outside, its value is unknown, it competes with such a value, or it is no setting."},
	Remedy: "Supply what the finding names, if you need the answer.",
	onValue: func(v value) *Finding {
		input, remark := v.input, v.input.Withheld()
		switch {
		case v.standing == unwatched && witness.KeyOf(input.Candidate()) == "":
			return note(input, verdict.NotTested, "is an option of a table, and none that is known to compete with one of Flink's")
		case !input.Is(given.Untested, given.SetAside, given.NotStarted, given.MayBeTheJobs):
			return nil
		case input.Has(given.NotOperators), v.has(Static) && input.HasKnownText(), v.has(Run) && v.isUnknown && v.LooksLikeOption(input.Key):
			return silence // Its text has been checked, or its key is the fault.
		}
		found := note(input, verdict.NotTested, v.Word(remark.Reason)).advising(v.Word(remark.Advice)).inferredIf(v.has(Cluster))
		found.Foreign = input.IsForeign()
		return found
	},
}
