package rules

import (
	"slices"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/experiment"
)

var repeatedKey = Rule{
	Name: "repeated-key", Needs: Static,
	Problems: Docs{Overridden: "The key stands again further down in a flink-conf.yaml."},
	Remedy:   "Keep one of the lines.",
	onValue: func(v value) *Finding {
		input := v.input
		keepsLast := slices.ContainsFunc(v.Setup.Files, func(file experiment.File) bool {
			return file.Layer == input.Layer && conffile.SyntaxOf(file.Name) == conffile.Legacy
		})
		if !keepsLast || !input.Layer.IsFile() || !input.IsJudged() || v.isUnknown || len(v.Answers.Refusals) > 0 {
			return nil
		}
		for _, later := range v.Inputs {
			if later.Key == input.Key && later.IsJudged() && later.IsBeside(input.Value) && later.Span.Path == input.Span.Path && later.Span.Line > input.Span.Line {
				return v.lossUnlessGivenElsewhere(Overridden, "the key stands again at "+later.Span.Place()+", and Flink keeps the last", removalForAll(input))
			}
		}
		return nil
	},
}
