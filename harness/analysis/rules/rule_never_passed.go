package rules

import (
	"slices"
	"strings"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var neverPassed = Rule{
	Name: "never-passed", Needs: Run,
	Problems: Docs{NeverRead: "It is an option of Flink's among the job's own parameters, and the job's code never passes it on."},
	Remedy:   "Give it as the job's other options of Flink's are given, or by -D.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if f.Refusal() != "" || f.trace.MainClass == "" {
			return nil
		}
		for _, parameter := range f.Parameters {
			prefix := f.prefixIn(parameter.Span)
			input := parameter
			input.Key = strings.TrimPrefix(input.Key, prefix)
			subject := f.SubjectOf(input)
			reached := slices.ContainsFunc(f.code, func(set witness.CodeValue) bool {
				return slices.Contains(subject.Keys, set.Key) && (set.Layer != setting.Code || subject.Equal(set.Text, input.Text))
			}) || slices.ContainsFunc(f.trace.Lookups(subject.Keys...), func(e witness.Event) bool { return subject.Saw(e, input.Text) })
			// The trace does not show what the code sets on a backend of its own, or on a source or a sink.
			mayBeUnseen := slices.ContainsFunc(f.code, func(set witness.CodeValue) bool {
				return set.Layer == setting.Setter && set.Key == "state.backend.type"
			}) &&
				strings.HasPrefix(input.Key, "state.") || strings.HasPrefix(input.Key, "security.")
			if option, isOption := f.Flink.Catalogue.Lookup(input.Key); !isOption || option.IsOfTable() || reached {
				continue
			}
			advice := "have the code pass it on, or give it to bin/flink as " + asOption(input, "-D")
			if prefix != "" && input.Key == parameter.Key {
				advice = "rename it to " + prefix + input.Key + ", as the keys that the code passes on are spelt"
			}
			message := "it is an option of Flink's, but only a parameter of the job: its code never gave it to Flink"
			found = append(found, problem(input, NeverRead, message).inferredIf(mayBeUnseen).fixedBy(described(advice)))
		}
		return found
	},
}

// prefixIn is what stands before Flink's key in those parameters of a file that the job's code has passed on.
func (f *Facts) prefixIn(file given.Span) string {
	for _, input := range f.Inputs {
		for _, parameter := range f.Parameters {
			if parameter.Span == input.Span && input.Span.Path == file.Path && input.Via.Path != "" && strings.HasSuffix(parameter.Key, input.Key) {
				return strings.TrimSuffix(parameter.Key, input.Key)
			}
		}
	}
	return ""
}
