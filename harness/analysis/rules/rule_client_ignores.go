package rules

import "flinklab/harness/model/given"

var clientIgnores = Rule{
	Name: "client-ignores", Needs: Static,
	Problems: Docs{Dropped: "Flink's client has no use for the option with this target, as with -ys beside -t."},
	Remedy:   "Give it as -Dkey=value.",
	onValue: func(v value) *Finding {
		remark, isIgnored := v.input.Remark(given.ClientIgnores)
		if !isIgnored {
			return nil
		}
		return v.lossUnlessGivenElsewhere(Dropped, v.Word(remark.Reason), v.elsewhere(v.input, Dropped)...)
	},
}
