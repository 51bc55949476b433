package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// answers gives each setting a line: where its value comes from, its key, and the value.
func (p *page) answers(r Report) {
	if slices.ContainsFunc(r.cells(), cell.isAnswered) {
		p.gap()
	}
	for i := range r.Runs {
		run := &r.Runs[i]
		for _, group := range answersOf(run) {
			p.line(p.paint(bold, group.title+":") + p.paint(faint, around(" ", run.Job, "")))
			width := slices.Max(each(group.settings, func(s verdict.Setting) int { return columns(p.paint(plain, source(s))) }))
			for _, s := range group.settings {
				p.answer(s, width)
			}
		}
		if tm := run.TaskManager; tm != nil && p.Verbose {
			p.wrap("  ", "    ", faint, "TaskManager "+memoryLine(*tm))
			p.wrap("  ", "    ", faint, join("; ", grant(*tm), around("JVM ", join(" ", tm.JVMFlags...), "")))
		}
	}
}

func won(l verdict.LayerValue) bool { return l.Won }

// source is the place of the value that won.
func source(s verdict.Setting) string {
	winners := only(s.Layers, won)
	switch {
	case s.Winner == setting.Split:
		return "several places"
	case len(winners) == 0:
		return "elsewhere" // Flink may have worked it out, or an entrypoint changed it.
	}
	return winners[0].Place()
}

// aside is what a setting's value alone would hide.
func aside(s verdict.Setting) string {
	winners := only(s.Layers, won)
	others := only(s.Parts, func(p verdict.Part) bool { return p.Observed != s.Observed })
	var remarks []string
	switch {
	case s.Winner == setting.Split:
		return join(", ", each(s.Parts, func(p verdict.Part) string { return p.Where + " has " + setting.Humane(p.Observed, s.Unit) })...)
	case s.Winner == setting.None:
		remarks = append(remarks, "you gave no such value")
	case len(winners) > 1:
		remarks = append(remarks, "also from "+join(" and ", distinct(winners[1:], verdict.LayerValue.Place)...))
	case s.WinningKey != s.Key && s.Winner != setting.Default:
		remarks = append(remarks, around("as ", s.WinningKey, ""))
	}
	if len(winners) > 0 && s.Winner != setting.Default && isOtherWord(winners[0].Value, s.Observed) {
		remarks = append(remarks, "written as "+winners[0].Value)
	}
	if len(others) > 0 && s.Grade == verdict.Measured {
		remarks = append(remarks, join(" or ", distinct(others, func(p verdict.Part) string { return setting.Humane(p.Observed, s.Unit) })...)+" at some operators")
	}
	return join("; ", remarks...)
}

var singleWord = regexp.MustCompile(`^[A-Za-z_-]+$`)

// isOtherWord reports whether Flink has another name for what the user wrote, as hashmap for filesystem.
func isOtherWord(written, seen string) bool {
	return singleWord.MatchString(written) && singleWord.MatchString(seen) && !strings.Contains(strings.ToLower(written), strings.ToLower(seen))
}

func (p *page) answer(s verdict.Setting, width int) {
	place := p.paint(faint, source(s))
	lead := "  " + place + strings.Repeat(" ", width-columns(place)+2) + p.paint(plain, s.Key+" =") + " "
	remark := around(" (", aside(s), ")")
	const leastRoom = 24
	p.line(lead + p.paint(bold, p.shorten(observed(s), max(p.Width-columns(lead+remark), leastRoom))) + p.paint(faint, remark))
	if !p.Verbose {
		return
	}
	indent := strings.Repeat(" ", width+6)
	for _, detail := range particulars(s) {
		p.wrap(indent, indent+"  ", faint, detail)
	}
	p.files(indent, "evidence", s.Evidence...)
}

// particulars lists a setting's losers, its single operators or processes, the echoes that disagree, and related facts.
func particulars(s verdict.Setting) (lines []string) {
	for _, l := range only(s.Layers, func(l verdict.LayerValue) bool { return !l.Won && !l.Layer.IsPerOperator() }) {
		lines = append(lines, fmt.Sprintf("lost: %s (%s)", given(s, l), l.Place()))
	}
	for _, part := range s.Parts {
		if s.Grade == verdict.Measured || part.Observed != s.Observed {
			place := verdict.LayerValue{Layer: part.Winner, Origin: part.Origin}.Place()
			lines = append(lines, part.Where+" has "+cmp.Or(setting.Humane(part.Observed, s.Unit), "nothing")+around(" (", place, ")"))
		}
	}
	lines = slices.Concat(lines, heldIn(s), disagreeingEchoes(s))
	return append(lines, join("; ", each(s.Beside, func(f witness.Fact) string { return f.Name + " " + f.Value })...))
}
