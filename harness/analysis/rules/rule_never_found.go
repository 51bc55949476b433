package rules

import (
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
)

var neverFound = Rule{
	Name: "never-found", Needs: Run,
	Problems: Docs{NeverRead: "Flink looked the key up, and never found the value."},
	Remedy:   "Give it in another place.",
	onValue: func(v value) *Finding {
		foundAnother := v.setting.Grade == verdict.Read && v.hasWinner() && slices.ContainsFunc(v.lookups, witness.Event.Found)
		if !v.hasLost() || len(v.reads) > 0 || len(v.lookups) == 0 || foundAnother {
			return nil
		}
		found := v.loss(NeverRead, roles(v.lookups...)+" looked the key up and never found this value; "+v.instead())
		parents := only(v.Inputs, func(other given.Input) bool { return strings.HasPrefix(v.input.Key, other.Key+".") })
		if r, advice := v.unnesting(parents); advice != "" {
			r.Keys, r.Value, found.Message = []string{v.input.Key}, v.input.Text, found.Message+". "+cannotNest
			found.advising(advice).fixedBy(r)
		}
		return found
	},
}
