package reports

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/bisect"
	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
)

// Bisection is the search that ended with a diff's two sides. JSON has its fields at the top level.
type Bisection = bisect.Result

// bisectionSections says which releases were run, and where the change can be seen without flinklab.
func (r Report) bisectionSections() []section {
	b := r.Bisection
	if b == nil || len(b.Steps) == 0 {
		return nil
	}
	steps := each(b.Steps[1:], func(s bisect.Step) entry { return entry{Title: s.Flink + " " + s.InWords(b.Steps[0].Flink)} })
	changed := only(r.Runs, func(run verdict.Run) bool {
		return run.Flink == b.FirstChanged && run.Repro != "" && slices.ContainsFunc(r.Changes, func(c diff.Change) bool { return bisect.Concerns(c, run) })
	})
	var open []entry
	if len(b.Untested) > 0 {
		open = append(open, entry{Title: "The change may have come earlier, with a release that was passed over: " + strings.Join(b.Untested, ", ") + "."})
	}
	if b.CacheOnly != "" && b.FirstChanged != "" {
		open = append(open, entry{Title: "Only the releases in the cache were searched, so the change may have come with another.", Quote: b.CacheOnly})
	}
	return filled(
		section{"Left open", verdict.Known, open},
		section{"Releases that were tried", verdict.Skip, steps},
		section{"To see the change without flinklab", verdict.Skip, each(changed, func(run verdict.Run) entry { return entry{Title: run.ID, Repro: run.Repro} })},
	)
}

// withBisection names the release in the headline of a diff.
func (r Report) withBisection(h headline) headline {
	switch b := r.Bisection; {
	case b == nil || b.FirstChanged == "":
	case len(b.Untested) > 0 || b.CacheOnly != "":
		h.Verdict = fmt.Sprintf("Changed after %s, and by %s", b.LastSame, b.FirstChanged)
	default:
		h.Verdict, h.Detail = "First changed in "+b.FirstChanged, "against "+b.LastSame+", "+h.Detail
	}
	return h
}
