package rules

import (
	"fmt"
	"slices"

	"flinklab/harness/input/patch"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var noSuchAction = Rule{
	Name: "no-such-action", Needs: Static,
	Problems: Docs{verdict.Refused: "bin/flink of this release has no such action."},
	Remedy:   "Use the action of this release.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if action := f.Setup.Action; action != "" && !slices.Contains(f.Answers.Actions, action) {
			input := given.Input{Value: given.Value{Text: action, Span: f.Command}}
			found = append(found, problem(input, verdict.Refused, fmt.Sprintf("%q %s of bin/flink in Flink %s", action, noAction, f.Flink.Version)).fixedBy(plainRun))
		}
		return found
	},
}

// noAction is how bin/flink refuses an action that it does not have.
const noAction = "is not a valid action"

var plainRun = Remedy{Text: "replace run-application with run", Edits: []patch.Edit{{Op: patch.Action, Text: "run"}}}
