package rules

import "flinklab/harness/judge/verdict"

var standInFailed = Rule{
	Name: "stand-in-failed", Needs: Run,
	Notes:  Docs{verdict.StandInFailed: "The failure comes from a value that flinklab put in place of yours."},
	Remedy: "Explain the submission without that setting.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if !f.endedAs(verdict.StandInFailed) {
			return nil
		}
		return append(found, note(f.blamedInputs()[0], verdict.StandInFailed, f.Runs[0].Reason, f.Runs[0].Evidence...))
	},
}
