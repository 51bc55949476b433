package rules

import (
	"fmt"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var willRefuse = Rule{
	Name: "will-refuse", Needs: Static,
	Problems: Docs{verdict.Refused: "Flink's classes cannot load a file, the memory sizes do not add up, or the mode is gone."},
	Notes:    Docs{verdict.NotTested: "Flink will refuse it, unless something that only a run shows averts that."},
	Remedy:   "Correct what Flink's message names.",
	onSubmission: func(f *Facts) (found []*Finding) {
		for _, refusal := range f.Answers.Refusals {
			var inputs []given.Input
			for _, i := range refusal.Inputs {
				inputs = append(inputs, f.Inputs[i])
			}
			if inputs == nil {
				inputs = []given.Input{at(refusal.Span)}
			}
			for _, input := range inputs {
				if refusal.Unless == "" {
					found = append(found, problem(input, verdict.Refused, refusal.Message).fixedBy(f.remediesForRefusal(input, refusal.Duplicate, "")...))
				} else {
					found = append(found, note(input, verdict.NotTested, fmt.Sprintf("Flink will refuse unless %s: %s", refusal.Unless, refusal.Message)))
				}
			}
		}
		for _, input := range only(f.Inputs, func(input given.Input) bool { return input.Is(given.WillRefuse) }) {
			found = append(found, problem(input, verdict.Refused, f.Word(input.Withheld().Reason)).fixedBy(f.remediesForRefusal(input, false, "")...))
		}
		return found
	},
}
