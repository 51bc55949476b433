package rules

import "flinklab/harness/judge/verdict"

var localCluster = Rule{
	Name: "local-cluster", Needs: Run,
	Problems: Docs{verdict.LocalCluster: "The job asked for a cluster of its own."},
	Remedy:   "Call getExecutionEnvironment.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if !f.endedAs(verdict.LocalCluster) {
			return nil
		}
		event, _ := f.trace.LocalCluster()
		class, origin := event.Place()
		message := class + " asked for a local cluster of its own, as createLocalEnvironment does. The job never reached the cluster that it was submitted to, " +
			"so no setting of that cluster applies to it; use getExecutionEnvironment"
		remedy := described("call getExecutionEnvironment in place of createLocalEnvironment")
		return append(found, problem(at(f.CodeSpan(origin)), verdict.LocalCluster, message, f.file(event.File)).fixedBy(remedy))
	},
}
