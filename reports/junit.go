package reports

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/text/progress"
)

type junitTotals struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr,omitempty"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Time    string       `xml:"time,attr,omitempty"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Body    string `xml:",chardata"`
}

func renderJUnit(w *bufio.Writer, r Report, _ Style) error {
	document := junitSuites{Name: "flinklab"}
	document.Time = junitTime(r.Seconds)
	for _, cases := range groupBy(r.view(true).junitCases(), func(c junitCase) string { return c.Class }) {
		suite := junitSuite{Name: cases[0].Class, Cases: cases}
		for _, c := range cases {
			suite.add(c)
			document.add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	_, _ = w.WriteString(xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return w.WriteByte('\n')
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }

func (t *junitTotals) add(c junitCase) {
	t.Tests++
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

func (v view) junitCases() []junitCase {
	var cases []junitCase
	if v.Kind.comparesFlinks() {
		cases = v.changeCases()
	} else if v.Kind == KindPlan {
		cases = v.planCases()
	} else {
		for i := range v.Runs {
			if v.Kind != KindSurvey || wentWrong(v.Runs[i].Outcome) { // a survey's cases are its options
				cases = append(cases, runCases(&v.Runs[i])...)
			}
		}
	}
	for _, e := range slices.Concat(v.Problems.Entries, v.Notes.Entries, v.Untested.Entries) {
		outcome := ifElse(notTested(e.Findings[0]), verdict.Skip, verdict.Observed)
		cases = append(cases, newCase("findings", e.Tag+" "+e.Title, ifElse(slices.ContainsFunc(e.Findings, verdict.Finding.Fails), verdict.Fail, outcome), e))
	}
	for _, row := range v.surveyRows() {
		e := entry{Summary: join(": ", row.Status, row.Ranking()), Quote: row.Detail, Evidence: row.Evidence}
		cases = append(cases, newCase(join("/", "survey", row.Flink, row.Mode), row.Key, ifElse(hasOrder(row), verdict.Observed, verdict.Skip), e))
	}
	// A CI server that reads only this file must not show green where the command exits 3.
	for _, why := range v.Incomplete {
		cases = append(cases, newCase("flinklab", "incomplete: "+why, verdict.Error, entry{Tag: "incomplete", Summary: why}))
	}
	// Jenkins fails a build whose file has no case, and an all-clear has its coverage to state.
	if h := v.Headline; len(cases) == 0 || ifElse(v.Kind == KindRun, countCells(v.cells()).nothingRan(), h.Tone == verdict.Pass) {
		cases = append(cases, newCase("flinklab", strings.ToLower(h.Verdict), h.Tone, entry{Summary: h.Detail}))
	}
	return cases
}

func runCases(run *verdict.Run) []junitCase {
	cells := cellsOf(run)
	notes := join("\n", ifElse(run.Fixed, progress.Printable(fixedEntry(*run).Summary), ""), ifElse(run.Retries > 0, retryEntry(*run).Summary, ""))
	return each(cells, func(c cell) junitCase {
		testCase := newCase(run.ID, cmp.Or(c.key(), "submission"), c.outcome(), c.entry())
		testCase.Time = junitTime(run.Seconds / float64(len(cells)))
		testCase.Output = join("\n", testCase.Output, notes)
		return testCase
	})
}

func (v view) changeCases() []junitCase {
	var cases []junitCase
	for _, s := range v.Changes {
		for _, e := range s.Entries {
			outcome := s.Tone
			if diff.Kind(e.Tag).InCatalogue() && outcome != verdict.Fail {
				continue
			}
			cases = append(cases, newCase("diff", e.Tag+" "+e.Title, outcome, e))
		}
	}
	return cases
}

func newCase(class, name string, outcome verdict.Outcome, e entry) junitCase {
	c := junitCase{Class: progress.Printable(class), Name: progress.Printable(name)}
	firstLine, _, _ := strings.Cut(printableBlock(e.Quote), "\n")
	result := &junitResult{Message: cmp.Or(join(": ", progress.Printable(strings.TrimSuffix(e.Summary, ":")), firstLine), string(outcome)), Type: progress.Printable(e.Tag), Body: e.plainText()}
	switch outcome {
	case verdict.Fail:
		c.Failure = result
	case verdict.Error, verdict.Inconclusive:
		c.Error = result
	case verdict.Known:
		c.Skipped = &junitResult{Message: "known bug " + result.Message, Body: result.Body}
	case verdict.Skip:
		c.Skipped = &junitResult{Message: result.Message}
	default:
		c.Output = result.Body
	}
	return c
}
