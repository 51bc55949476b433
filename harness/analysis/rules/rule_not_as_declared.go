package rules

import (
	"fmt"
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var notAsDeclared = Rule{
	Name: "not-as-declared", Needs: Cluster,
	Notes:  Docs{verdict.Differs: "The JobManager's own list of settings has another value than is in force."},
	Remedy: "Nothing, since a job may well set its own values.",
	onSubmission: func(f *Facts) (found []*Finding) {
		misleads := func(c cell) bool {
			return len(c.Declared) > 0 && !slices.ContainsFunc(c.Declared, func(d verdict.Declaration) bool { return d.Agrees })
		}
		for _, key := range liveKeys {
			for _, group := range alike(f.cellsOf(key), misleads) {
				declared := group[0].Declared[0]
				differs := group.differs(given.Input{Value: given.Value{Key: key, Text: declared.Value, Span: given.Named(declared.Source)}})
				differs.Message, differs.Evidence = fmt.Sprintf("the cluster declares %s, but %s", declared.Value, differs.Message), append(differs.Evidence, declared.Evidence)
				found = append(found, differs)
			}
		}
		return found
	},
}
