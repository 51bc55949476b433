package reports

import (
	"regexp"
	"slices"

	"flinklab/harness/judge/verdict"
)

var (
	priority = regexp.MustCompile(`^P[0-4]$`)
	// reportCase matches the scenarios of the suite report, whose source speaks of P0 to P4.
	reportCase = regexp.MustCompile(`^case-[1-4]$`)
)

// withoutUnusedPriorities keeps the labels P0 to P4 to the scenarios that use them, since they read as a ranking and are none.
func (r Report) withoutUnusedPriorities() Report {
	r.Runs = each(r.Runs, func(run verdict.Run) verdict.Run {
		if !reportCase.MatchString(run.Scenario) && !slices.ContainsFunc(run.Settings, func(s verdict.Setting) bool { return priority.MatchString(s.Expected) }) {
			run.Settings = each(run.Settings, func(s verdict.Setting) verdict.Setting { s.Priority = ""; return s })
		}
		return run
	})
	return r
}
