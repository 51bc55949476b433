package rules

import (
	"fmt"
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var overridden = Rule{
	Name: "overridden", Needs: Run,
	Problems: Docs{Overridden: "The job's code, a later line, a RESET or a rival key won. It is a note where a job overrides a file that others may share."},
	Remedy:   "Keep the value that you meant, and delete the other.",
	onValue: func(v value) *Finding {
		if !v.hasLost() {
			return nil
		}
		winner := v.winner
		// A key that the cluster looked for in vain did not lose to its rival: it never got there.
		neverArrived := len(v.reads) == 0 && slices.ContainsFunc(v.lookups, func(e witness.Event) bool { return e.Key == v.input.Key && !e.Found() && onCluster(e) })
		reset, isReset := v.input.Remark(given.TakenBack)
		switch other, yields := v.settingItYieldsTo(); {
		case yields:
			return v.lostToKey(other)
		case isReset:
			return v.loss(Overridden, "the RESET at "+reset.Reason.Text+" took it back; "+v.instead())
		case !v.hasWinner() || winner.Layer == setting.Default:
			return nil
		case !neverArrived && winner.Key != v.input.Key && !winner.Layer.IsJobCode():
			return v.lostToKey(winner)
		case winner.Layer.IsJobCode() || winner.Layer == v.input.Layer:
			return v.loss(Overridden, v.instead())
		}
		return nil
	},
}

// settingItYieldsTo is for a value that Flink had no need to read, as it has none for a fraction beside a size.
func (v value) settingItYieldsTo() (verdict.LayerValue, bool) {
	if v.setting.Winner == setting.None && v.subject.Entry != nil && len(v.lookups) == 0 {
		for _, other := range only(v.Runs[0].Settings, func(s verdict.Setting) bool { return s.Name == v.subject.Entry.YieldsTo }) {
			if winner, found := other.WinningValue(); found && winner.Layer != setting.Default {
				return winner, true
			}
		}
	}
	return verdict.LayerValue{}, false
}

func (v value) lostToKey(winner verdict.LayerValue) *Finding {
	v.winner = winner
	return v.loss(Overridden, fmt.Sprintf("it lost to the key %s, with %s from %s", winner.Key, winner.Value, v.inputOf(winner).Span.Place()))
}
