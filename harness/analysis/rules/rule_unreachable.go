package rules

import (
	"cmp"
	"fmt"
	"slices"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var unreachable = Rule{
	Name: "unreachable", Needs: Run,
	Problems: Docs{verdict.Unreachable: "A process cannot reach the JobManager from its container."},
	Remedy:   "Give each container the JobManager's name and port, and let the JobManager bind to 0.0.0.0.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if !f.endedAs(verdict.Unreachable) {
			return nil
		}
		failure := f.Evidence.Record.Failure
		report := func(input given.Input, remedy Remedy) {
			if !slices.ContainsFunc(found, func(other *Finding) bool { return other.Span == input.Span }) {
				found = append(found, problem(input, verdict.Unreachable, failure.What, f.Runs[0].Evidence...).fixedBy(remedy))
			}
		}
		settings, want := failure.Unreachable.Settings, failure.Unreachable.Want
		for _, read := range settings {
			for _, input := range only(f.Inputs, func(input given.Input) bool { return f.isReadAs(input, read) }) {
				if want == "" {
					report(input, described("give the containers values that agree"))
				} else {
					report(input, revalue(input, want))
				}
			}
		}
		if first := settings[0]; found == nil {
			container := given.Input{Value: given.Value{Key: first.Key, Span: f.Objects[string(first.Role)], Form: given.Field}}
			report(container, described(fmt.Sprintf("give this container %s: %s", first.Key, cmp.Or(want, "the same value as the others"))))
		}
		return found
	},
}

// isReadAs reports whether a process has read this input's value.
func (f *Facts) isReadAs(input given.Input, read evidence.RoleSetting) bool {
	option, _ := f.Flink.Catalogue.Lookup(input.Key)
	return input.IsJudged() && option.Key == read.Key && input.Text == read.Value && (input.To == nil || slices.Contains(input.To, read.Role))
}
