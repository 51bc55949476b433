package reports

import (
	"bufio"
	"cmp"
	"fmt"
	"path/filepath"

	"flinklab/harness/judge/verdict"
)

const defaultWidth = 100

func renderText(w *bufio.Writer, r Report, style Style) error {
	style.Width = cmp.Or(style.Width, defaultWidth)
	p := &page{Style: style, out: w, root: r.Root}
	v := r.view(style.Verbose)
	if v.Kind.isUsersOwn() {
		p.usersOwn(v)
		return nil
	}
	p.artefacts(v.Artefacts)
	p.sections(v.Changes)
	switch {
	case v.Survey != nil:
		p.survey(*v.Survey)
	case v.Kind == KindRun:
		p.runs(v.Report)
	}
	p.sections(v.Outcomes)
	p.gap()
	p.headline(v)
	if v.Root != "" {
		p.line("Evidence: " + p.paint(plain, v.Root))
	}
	if r.Validation != nil {
		p.gap()
		p.line(p.paint(bold, "For the vote, as in vote.txt:"))
		p.gap()
		return renderVote(w, r, style)
	}
	return nil
}

func (p *page) artefacts(artefacts []verdict.Artefact) {
	for _, a := range artefacts {
		p.wrap("", "  ", faint, artefactLine(a))
	}
}

func (p *page) headline(v view, facts ...string) {
	h := v.Headline
	facts = append(facts, ifElse(v.Seconds > 0, duration(v.Seconds), ""))
	lead, where := p.paint(bold+";"+outcomeInks[h.Tone], h.Verdict)+"  ", around(" (", join(", ", facts...), ")")
	if columns(lead+h.Detail+where) <= p.Width {
		h.Detail, where = h.Detail+where, ""
	}
	p.wrap(lead, "  ", plain, h.Detail)
	p.wrap(" ", "  ", plain, where)
}

func (p *page) sections(sections []section) {
	for _, s := range sections {
		p.gap()
		p.line(p.paint(bold, fmt.Sprintf("%s (%d)", s.Title, s.Size())))
		for _, e := range s.Entries {
			p.entry(s.Tone, e)
		}
	}
}

func (p *page) entry(tone verdict.Outcome, e entry) {
	const indent = "      "
	p.wrap("  "+around("", p.paint(outcomeInks[tone], e.Tag), "  "), "    ", plain, e.Title)
	p.wrap(indent, indent, plain, e.Summary)
	p.quote(indent, e.Quote)
	if e.Advice != "" {
		p.line(indent + p.paint(faint, "advice: ") + p.paint(plain, e.Advice))
	}
	p.files(indent, "evidence", e.Evidence...)
	if e.Repro != "" {
		p.files(indent, "repro", e.Repro)
	}
}

func (p *page) quote(indent, reason string) {
	for _, line := range printableLines(reason) {
		p.line(indent + "| " + line)
	}
}

// files prints paths that can be opened from the current folder. A survey's rounds have dozens, which would bury the answer.
func (p *page) files(indent, label string, files ...string) {
	const most = 4
	if len(files) > most && !p.Verbose {
		p.line(indent + p.paint(faint, fmt.Sprintf("%s: %d files, which -v lists", label, len(files))))
		return
	}
	for _, file := range files {
		p.line(indent + p.paint(faint, label+": "+filepath.Join(p.root, file)))
	}
}

func (p *page) survey(s verdict.Survey) {
	for _, rows := range surveyPlaces(s.Options) {
		p.gap()
		p.line(p.paint(bold, surveyPlace(rows[0])))
		for _, group := range surveyGroups(rows) {
			p.surveyGroup(group, p.Verbose || len(rows) <= fewOptions)
		}
	}
	p.gap()
	p.line(p.paint(bold, "Coverage"))
	for _, c := range s.Coverage {
		p.wrap("  ", "    ", plain, coverageLine(c))
	}
}

func (p *page) surveyGroup(group []verdict.SurveyRow, whole bool) {
	p.wrap("  ", "    ", bold, surveyAnswer(group[0])+"  ("+Plural(len(group), "option")+")")
	if !whole && group[0].Status != verdict.SurveyBroke {
		p.wrap("      ", "      ", plain, some(each(group, optionKey), false))
		return
	}
	for _, row := range group {
		p.line("      " + join("  ", p.paint(plain, row.Key), p.paint(faint, gradeOf(row))))
		p.quote("        ", row.Detail)
		p.files("        ", "evidence", row.Evidence...)
	}
}
