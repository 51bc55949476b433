package rules

import "flinklab/harness/model/setting"

var outranked = Rule{
	Name: "outranked", Needs: Run,
	Problems: Docs{Overridden: "Another layer won. It is a note where the value stands in a file that other jobs may share."},
	Remedy:   "Keep the value that you meant, and delete the other.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || !v.hasWinner() || v.winner.Layer == setting.Default {
			return nil
		}
		return v.loss(Overridden, v.instead())
	},
}
