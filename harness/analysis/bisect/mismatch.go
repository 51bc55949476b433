package bisect

import (
	"cmp"
	"fmt"
	"slices"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// Concerns reports whether a change in behaviour was seen in this run.
func Concerns(c diff.Change, run verdict.Run) bool {
	return c.Fails && c.Scenario == run.Scenario && c.Mode == run.Mode && c.Combination == run.Combination
}

// AsMismatches gives the runs that changed as a repro folder describes them: with the earlier release's behaviour as what was expected.
// A scenario may expect nothing, or just what the later release does, so its own outcomes cannot choose them.
func AsMismatches(later verdict.Results, changes []diff.Change) verdict.Results {
	runs := later.Runs
	later.Runs = nil
	for _, run := range runs {
		own := slices.DeleteFunc(slices.Clone(changes), func(c diff.Change) bool { return !Concerns(c, run) })
		if len(own) == 0 {
			continue
		}
		run.Outcome, run.Repro, run.Settings = verdict.Fail, "", slices.Clone(run.Settings)
		for i, s := range run.Settings {
			run.Settings[i].Outcome = verdict.Observed
			if at := slices.IndexFunc(own, func(c diff.Change) bool { return c.Key == s.Key }); at >= 0 {
				run.Settings[i].Outcome, run.Settings[i].Reason = verdict.Fail, inWords(own[at])
			}
		}
		switch c := own[0]; c.Kind {
		case diff.NewRefusal:
			run.Refusal, run.Reason = &verdict.Refusal{Message: c.After}, fmt.Sprintf("Flink %s runs the job, and %s refuses it", c.From.Flink, c.To.Flink)
		case diff.RefusalGone:
			run.Refusal, run.Reason = &verdict.Refusal{Expected: c.Before}, fmt.Sprintf("Flink %s refuses the job, and %s runs it", c.From.Flink, c.To.Flink)
		default:
			run.Refusal = nil
		}
		later.Runs = append(later.Runs, run)
	}
	return later
}

func inWords(c diff.Change) string {
	side := func(value string, source diff.Source) string {
		if c.Kind == diff.WinnerChanged {
			return "the value from " + value
		}
		return fmt.Sprintf("%s from %s", cmp.Or(setting.Humane(value, c.Unit), "nothing"), source.Winner)
	}
	return fmt.Sprintf("Flink %s has %s, and %s has %s", c.From.Flink, side(c.Before, c.From), c.To.Flink, side(c.After, c.To))
}
