package reports

import (
	"fmt"

	"flinklab/harness/judge/verdict"
)

// liveTitle names the job or the TaskManagers that a run of an inspection stands for.
func liveTitle(run verdict.Run) string {
	if run.TaskManagers == nil {
		return "Job " + run.Job + around(" (", run.About, ")")
	}
	return Plural(len(run.TaskManagers), "TaskManager") + " (" + some(run.TaskManagers, false) + ")"
}

// liveRemark is what stands beside a value in force, or says why there is none.
func liveRemark(s verdict.Setting) string {
	if s.Grade == "" {
		return s.Reason
	}
	others := only(s.Parts, func(p verdict.Part) bool { return p.Observed != s.Observed })
	remarks := []string{some(each(others, func(p verdict.Part) string { return p.Where + " has " + p.Observed }), false)}
	for _, declared := range only(s.Declared, func(d verdict.Declaration) bool { return !d.Agrees }) {
		remarks = append(remarks, "the cluster declares "+declared.Value)
	}
	for _, input := range s.Layers {
		remarks = append(remarks, input.Origin+" has "+givenValue(s, input))
	}
	if s.Outcome == verdict.Pass {
		remarks = append(remarks, "as expected")
	}
	return join("; ", remarks...)
}

// shownLive is the first few jobs and the first few sets of TaskManagers, unless all are wanted.
func (r Report) shownLive(verbose bool) (shown []verdict.Run, leftOut int) {
	const few = 10
	for _, runs := range groupBy(r.Runs, func(run verdict.Run) bool { return run.TaskManagers == nil }) {
		if !verbose {
			runs = runs[:min(few, len(runs))]
		}
		shown = append(shown, runs...)
	}
	return shown, len(r.Runs) - len(shown)
}

func (p *page) inspection(r Report) {
	shown, leftOut := r.shownLive(p.Verbose)
	for _, run := range shown {
		p.gap()
		p.wrap("", "  ", bold, liveTitle(run))
		p.table("  ", painter(p.paint).liveTable(run)[1:])
		if run.TaskManager != nil && p.Verbose {
			p.wrap("  ", "    ", faint, memoryLine(*run.TaskManager))
		}
	}
	p.gap()
	if leftOut > 0 {
		p.wrap("", "", plain, fmt.Sprintf("--verbose and the HTML report show %d more.", leftOut))
	}
	if len(shown) > 0 {
		p.wrap("", "", faint, "A running cluster shows which value is in force, and not where it came from.")
	}
}
