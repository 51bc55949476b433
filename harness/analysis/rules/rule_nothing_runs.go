package rules

import (
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var nothingRuns = Rule{
	Name: "nothing-runs", Needs: Cluster,
	Notes:  Docs{verdict.NotTested: "A running cluster has no job, or no TaskManager."},
	Remedy: "Inspect it while the job runs.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if f.Live.HasGaps {
			return nil
		}
		if !slices.ContainsFunc(f.Runs, func(run verdict.Run) bool { return run.TaskManagers == nil }) {
			found = append(found, unmeasured(given.Input{}, verdict.NotTested, "no job is running"))
		}
		if !slices.ContainsFunc(f.Runs, func(run verdict.Run) bool { return run.TaskManagers != nil }) {
			found = append(found, unmeasured(given.Input{}, verdict.NotTested, "no TaskManager is registered"))
		}
		return found
	},
}
