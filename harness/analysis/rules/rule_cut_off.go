package rules

import (
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var cutOff = Rule{
	Name: "cut-off", Needs: Run,
	Notes:  Docs{verdict.CutOff: "The job failed before it had a graph, for want of a host or a file."},
	Remedy: "Give the file with --include, or what the code sets with --code.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if !f.endedAs(verdict.CutOff) {
			return nil
		}
		message := "the job failed before it had a graph, for want of a host or a file that the sandbox does not have: " + f.Runs[0].Cause.Root
		return append(found, note(given.Input{}, verdict.CutOff, message, f.Runs[0].Evidence...).
			advising("give a file with --include PATH; or explain it without the jar, and give what its code sets with --code KEY=VALUE"))
	},
}
