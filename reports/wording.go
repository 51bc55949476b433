package reports

import (
	"cmp"
	"fmt"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/model/given"
)

// Word puts a reason into words. One of a newer flinklab is shown by its code.
func Word(r given.Reason) string {
	format := cmp.Or(reasonWords[r.Code], caveatWords[r.Code], assumptionWords[r.Code])
	if format == "" {
		return r.Text + string(r.Code)
	}
	return fmt.Sprintf(format, each(r.Args, func(arg given.Reason) any { return Word(arg) })...)
}

// Of is the report on a user's own inputs.
func Of(kind Kind, e explain.Explanation) Report {
	// That only explain can tell more is true of every check, so it closes the answer.
	closing, assumed := split(e.Facts.Assumptions, func(assumption given.Reason) bool { return assumption.Code == given.OnlyExplain })
	changesAnswer := func(assumption given.Reason) bool { return caveatWords[assumption.Code] != "" }
	if e.Coverage == nil {
		e.Coverage = e.Facts.Coverage(e.Findings)
	}
	return Report{
		Kind: kind, Results: e.Results, Findings: explain.Plain(e.Findings), Patch: e.Patch,
		Assumptions: each(e.Facts.Assumptions, Word), Caveats: each(only(assumed, changesAnswer), Word), Closing: join(" ", each(closing, Word)...),
		JobNotRun: Word(e.Facts.JobNotRun), ImageNotRun: Word(e.Facts.ImageNotRun),
	}
}
