package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"flinklab/harness/judge/verdict"
)

func (p *page) runs(r Report) {
	if !p.Verbose && !r.isSmall() {
		p.overview(r)
		return
	}
	for _, run := range r.ran() {
		p.gap()
		p.line(p.paint(bold, run.ID) + "  " + p.outcome(run.Outcome))
		p.wrap("", "", faint, strings.TrimSpace(run.About))
		if len(run.Settings) > 0 {
			p.settings(run.Settings)
		}
		p.runFacts(run)
	}
	if slices.ContainsFunc(r.ran(), func(run verdict.Run) bool { return len(run.Settings) > 0 }) {
		p.gap()
		p.wrap("", "", faint, starNote)
	}
}

// settings draws a table with a column for each layer or, where that is too wide, a ladder for each setting.
func (p *page) settings(settings []verdict.Setting) {
	rows := painter(p.paint).settingsTable(settings)
	for _, gap := range []int{2, 1} {
		lines := align(rows, gap)
		if slices.ContainsFunc(lines, func(line string) bool { return columns(line) > p.Width }) {
			continue
		}
		p.line(strings.Join(lines, "\n"))
		for _, s := range settings {
			for _, remark := range remarks(s, p.Verbose) {
				p.wrap("  ", "    ", faint, s.Key+": "+remark)
			}
		}
		return
	}
	for _, s := range settings {
		p.ladder(s)
	}
}

// ladder shows one setting, with a line for each layer.
func (p *page) ladder(s verdict.Setting) {
	const indent = "      "
	title := p.paint(bold, s.Key)
	if s.Outcome != verdict.Observed {
		title = join("  ", title, p.paint(plain, around("expected ", s.Expected, "")), p.outcome(s.Outcome))
	}
	if seen := observation(s); s.Outcome == verdict.Observed && columns(title+seen)+5 <= p.Width {
		p.line("  " + title + " = " + p.paint(plain, seen))
	} else {
		p.line("  " + title)
		p.wrap("    = ", indent, plain, seen)
	}
	p.table("    ", each(s.Layers, func(l verdict.LayerValue) []string {
		mark, color := ifElse(l.Won, "* ", "  "), ifElse(l.Won, bold, plain)
		return []string{p.paint(color, mark+string(l.Layer)), p.paint(faint, l.Origin), p.paint(color, givenValue(s, l))}
	}))
	for _, remark := range remarks(s, p.Verbose) {
		p.wrap(indent, indent+"  ", faint, remark)
	}
}

// runFacts follows a run's settings. What went wrong is left to the sections at the end.
func (p *page) runFacts(run verdict.Run) {
	if run.Refusal != nil && !wentWrong(run.Outcome) {
		p.wrap("  ", "    ", plain, refusal(&run))
		p.quote("  ", run.Refusal.Message)
	}
	p.taskManager(run)
	for _, note := range run.Notes {
		p.wrap("  ", "    ", plain, "note: "+note)
	}
}

func (p *page) taskManager(run verdict.Run) {
	if tm := run.TaskManager; tm != nil {
		p.wrap("  ", "    ", faint, "TaskManager "+memoryLine(*tm))
		p.wrap("  ", "    ", faint, join("; ", grant(*tm), around("JVM ", join(" ", tm.JVMFlags...), "")))
	}
}

func (p *page) overview(r Report) {
	for _, rows := range painter(p.paint).tallies(r) {
		// The modes' names take two lines, so that all five fit.
		for i, mode := range rows[0][1:] {
			rows[0][i+1] = strings.Join(painter(p.paint).header(strings.SplitAfterN(text.StripEscape(mode), "-", 2)...), "\n")
		}
		p.gap()
		p.table("", rows)
	}
	p.gap()
	p.wrap("", "", faint, fmt.Sprintf("--verbose shows all %s, as the HTML report does.", Plural(len(r.Runs), "run")))
}
