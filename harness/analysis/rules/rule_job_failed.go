package rules

import (
	"cmp"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var jobFailed = Rule{
	Name: "job-failed", Needs: Run,
	Problems: Docs{verdict.JobFailed: "The job's own code ended before it had submitted a job."},
	Remedy:   "Give the job what its message asks for.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if !f.endedAs(verdict.JobFailed) {
			return nil
		}
		message := strings.TrimSpace("the job's own code ended before it had submitted a job\n" + f.Runs[0].Cause.Root)
		failure := note(given.Input{}, verdict.JobFailed, message, f.Runs[0].Evidence...)
		if failure.Severity = verdict.Problem; f.lacksClass() {
			failure.Advice = supplyClass
		}
		return append(found, failure.fixedBy(described(cmp.Or(failure.Advice, "give the job the arguments and files that its message asks for"))))
	},
}
