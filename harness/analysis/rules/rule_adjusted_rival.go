package rules

import (
	"fmt"

	"flinklab/harness/judge/verdict"
)

var adjustedRival = Rule{
	Name: "adjusted-rival", Needs: Run,
	Problems: Docs{Overridden: "Flink took another of your values, and changed that."},
	Remedy:   "Keep the value that you meant, and delete the other.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || v.hasWinner() {
			return nil
		}
		for _, layer := range v.setting.Layers {
			if rival := v.valueOf(v.inputOf(layer)); rival.hasLost() && rival.wasAdjusted() && v.setting.Grade == verdict.Measured {
				v.winner = layer
				return v.loss(Overridden, fmt.Sprintf("Flink took %s from %s, and made %s of that", layer.Value, rival.input.Span.Place(), v.observed()))
			}
		}
		return nil
	},
}
