package reports

import (
	"cmp"
	"fmt"
	"slices"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
)

// headline is a report's verdict in one line.
type headline struct {
	Tone    verdict.Outcome // whose colour it takes
	Verdict string
	Detail  string
}

func (r Report) headline() headline {
	n := countCells(r.cells())
	var h headline
	switch r.Kind {
	case KindDiff:
		h = r.withBisection(r.diffHeadline())
	case KindExplain:
		h = r.explainHeadline()
	case KindCheck, KindInspect, KindUpgrade:
		h = r.problemsHeadline()
	case KindSurvey:
		h = r.surveyHeadline()
	default:
		h = r.runHeadline(n)
	}
	switch {
	case len(r.Incomplete) == 0:
	case h.Tone == verdict.Fail:
		h.Detail += "; incomplete"
	default:
		h.Tone, h.Verdict = verdict.Error, "Incomplete"
	}
	return h
}

func (r Report) runHeadline(n counts) headline {
	detail := Plural(n.total(), "cell") + " in " + Plural(len(r.Runs), "run") + around(": ", n.String(), "")
	switch code := r.ExitCode(); {
	case code == ExitFailed:
		return headline{verdict.Fail, "Failed", detail}
	case n.nothingRan():
		return headline{verdict.Error, "Nothing ran", detail}
	case code == ExitUndecided:
		return headline{verdict.Error, "Undecided", detail}
	default:
		return headline{verdict.Pass, "Passed", detail}
	}
}

func (r Report) diffHeadline() headline {
	count := func(match func(diff.Change) bool) int { return len(only(r.Changes, match)) }
	detail := Plural(count(isBehaviour), "change") + " in behaviour"
	if n := count(isUnsettled); n > 0 {
		detail += fmt.Sprintf(", %d not compared", n)
	}
	if n := count(inCatalogue); n > 0 {
		detail += fmt.Sprintf(", %d in the options", n)
	}
	if n := count(touchesUser); n > 0 {
		detail += fmt.Sprintf(" (%d in your configuration)", n)
	}
	switch r.ExitCode() {
	case ExitFailed:
		return headline{verdict.Fail, "Different", detail}
	case ExitUndecided:
		return headline{verdict.Error, "Undecided", detail}
	default:
		return headline{verdict.Pass, "No difference", detail}
	}
}

func (r Report) explainHeadline() headline {
	decided := len(only(r.cells(), cell.isAnswered))
	problems := len(distinct(only(r.Findings, func(f verdict.Finding) bool { return f.Severity == verdict.Problem }),
		func(f verdict.Finding) [2]string { return [2]string{f.Key, f.Origin} }))
	detail := fmt.Sprintf("%s, %s, %d not tested", Plural(decided, "setting"), Plural(problems, "problem"), r.untestedCount())
	switch {
	case slices.ContainsFunc(r.Runs, func(run verdict.Run) bool { return refusedWith(&run) != "" }):
		return headline{verdict.Fail, "Refused by Flink", detail}
	case slices.ContainsFunc(r.Findings, func(f verdict.Finding) bool { return f.Kind == verdict.JobFailed }):
		return headline{verdict.Error, "The job failed", detail}
	case r.ExitCode() == ExitUndecided:
		return headline{verdict.Error, "Undecided", detail}
	case decided == 0 && r.untestedCount() > 0:
		return headline{verdict.Skip, "No setting was tested", detail}
	default:
		return headline{verdict.Observed, "Explained", detail}
	}
}

// untestedCount counts a key once, as the list of them names it once.
func (r Report) untestedCount() int {
	return len(distinct(only(r.Findings, notTested), func(f verdict.Finding) string { return cmp.Or(f.Key, f.Origin) }))
}

func (r Report) problemsHeadline() headline {
	problems := len(only(r.Findings, verdict.Finding.Fails))
	notes := len(r.Findings) - problems - len(only(r.Findings, notTested))
	detail := fmt.Sprintf("%s, %s, %d not tested", Plural(problems, "problem"), Plural(notes, "note"), r.untestedCount())
	if problems > 0 {
		return headline{verdict.Fail, "Failed", detail}
	}
	return headline{verdict.Pass, "Passed", detail}
}

func (r Report) surveyHeadline() headline {
	rows := r.surveyRows()
	detail := fmt.Sprintf("an order for %d of %s", len(distinct(only(rows, hasOrder), optionKey)), Plural(len(distinct(rows, optionKey)), "option"))
	return headline{verdict.Observed, "Surveyed", detail}
}

func (r Report) surveyRows() []verdict.SurveyRow {
	if r.Survey == nil {
		return nil
	}
	return r.Survey.Options
}

func hasOrder(row verdict.SurveyRow) bool { return row.Status == verdict.SurveyOrdered }
