package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// A report with more runs or cells than this is summarised by scenario and mode.
const (
	fewRuns  = 16
	fewCells = 64
)

func (r Report) ran() []*verdict.Run {
	var runs []*verdict.Run
	for i := range r.Runs {
		if r.Runs[i].Outcome != verdict.Skip {
			runs = append(runs, &r.Runs[i])
		}
	}
	return runs
}

func (r Report) isSmall() bool {
	runs, cells := r.ran(), 0
	for _, run := range runs {
		cells += len(run.Settings)
	}
	return len(runs) <= fewRuns && cells <= fewCells
}

func (p *page) runs(r Report) {
	if !p.Verbose && !r.isSmall() {
		p.overview(r)
		return
	}
	var marked bool
	for _, run := range r.ran() {
		p.gap()
		p.line(p.paint(bold, run.ID) + "  " + p.outcome(run.Outcome))
		p.wrap("", "", faint, strings.TrimSpace(run.About))
		if len(run.Settings) > 0 {
			p.settings(run.Settings)
			marked = true
		}
		p.runFacts(run)
	}
	if marked {
		p.gap()
		p.wrap("", "", faint, "* won. Values are measured unless marked (held) or (read); what is only declared never decides.")
	}
}

// settings draws a table with a column for each layer or, where that is too wide, a ladder for each setting.
func (p *page) settings(settings []verdict.Setting) {
	rows := p.settingRows(settings)
	for _, gap := range []int{2, 1} {
		lines := align(rows, gap)
		if slices.ContainsFunc(lines, func(line string) bool { return columns(line) > p.Width }) {
			continue
		}
		for _, line := range lines {
			p.line(line)
		}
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

func layersOf(settings []verdict.Setting) []setting.Layer {
	var values []verdict.LayerValue
	for _, s := range settings {
		values = append(values, s.Layers...)
	}
	layers := distinct(values, func(l verdict.LayerValue) setting.Layer { return l.Layer })
	return sorted(layers, func(a, b setting.Layer) int { return a.Row() - b.Row() })
}

func (p *page) settingRows(settings []verdict.Setting) [][]string {
	layers := layersOf(settings)
	names := each(layers, func(l setting.Layer) string { return string(l) })
	rows := [][]string{p.header(slices.Concat([]string{"setting"}, names, []string{"observed", "winner", "expected", "result"})...)}
	for _, s := range settings {
		row := []string{p.paint(plain, s.Key)}
		for _, layer := range layers {
			values := each(only(s.Layers, func(l verdict.LayerValue) bool { return l.Layer == layer }), func(l verdict.LayerValue) string {
				if l.Won {
					return p.paint(bold, given(s, l)+"*")
				}
				return p.paint(plain, given(s, l))
			})
			row = append(row, cmp.Or(join(", ", values...), p.paint(faint, "-")))
		}
		rows = append(rows, append(row,
			p.paint(bold, cmp.Or(gradedValue(s), "-")), p.paint(plain, cmp.Or(winner(s), "-")),
			p.paint(plain, cmp.Or(s.Expected, "-")), p.outcome(s.Outcome)))
	}
	return rows
}

func gradedValue(s verdict.Setting) string {
	if s.Grade == verdict.Read || s.Grade == verdict.Held {
		return around("", observed(s), " ("+string(s.Grade)+")")
	}
	return observed(s)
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
		mark, color := "  ", plain
		if l.Won {
			mark, color = "* ", bold
		}
		return []string{p.paint(color, mark+string(l.Layer)), p.paint(faint, l.Origin), p.paint(color, given(s, l))}
	}))
	for _, remark := range remarks(s, p.Verbose) {
		p.wrap(indent, indent+"  ", faint, remark)
	}
}

// runFacts follows a run's settings. What went wrong is left to the sections at the end.
func (p *page) runFacts(run *verdict.Run) {
	if run.Refusal != nil && !wentWrong(run.Outcome) {
		p.wrap("  ", "    ", plain, refusal(run))
		p.quote("  ", run.Refusal.Message)
	}
	if tm := run.TaskManager; tm != nil {
		p.wrap("  ", "    ", faint, "TaskManager "+memoryLine(*tm))
		p.wrap("  ", "    ", faint, join("; ", grant(*tm), around("JVM ", join(" ", tm.JVMFlags...), "")))
	}
	for _, note := range run.Notes {
		p.wrap("  ", "    ", plain, "note: "+note)
	}
}

// overview counts the outcomes by scenario and mode, in a table for each Flink.
func (p *page) overview(r Report) {
	for _, t := range r.tallies() {
		p.gap()
		// The modes' names take two lines, so that all five fit.
		header := []string{p.paint(bold, "Flink "+t.flink)}
		for _, mode := range t.modes {
			header = append(header, strings.Join(p.header(strings.SplitAfterN(mode, "-", 2)...), "\n"))
		}
		rows := [][]string{header}
		for _, row := range t.rows {
			rows = append(rows, append([]string{p.paint(plain, row.scenario)}, each(row.counts, func(n counts) string {
				lines := each(n.present(), func(o verdict.Outcome) string { return p.paint(outcomeInks[o], n.of(o)) })
				return cmp.Or(join("\n", lines...), p.paint(faint, "-"))
			})...))
		}
		p.table("", rows)
	}
	p.gap()
	p.wrap("", "", faint, fmt.Sprintf("--verbose shows all %s, as the HTML report does.", Plural(len(r.Runs), "run")))
}

// tally is one Flink's outcomes by scenario and mode.
type tally struct {
	flink string
	modes []string
	rows  []tallyRow
}

type tallyRow struct {
	scenario string
	counts   []counts // for each mode
}

func (r Report) tallies() []tally {
	return each(groupBy(r.cells(), func(c cell) string { return c.run.Flink }), func(cells []cell) tally {
		modes := distinct(cells, func(c cell) string { return c.run.Mode })
		slices.Sort(modes)
		rows := each(groupBy(cells, func(c cell) string { return c.run.Scenario }), func(cells []cell) tallyRow {
			return tallyRow{cells[0].run.Scenario, each(modes, func(mode string) counts {
				return countCells(only(cells, func(c cell) bool { return c.run.Mode == mode }))
			})}
		})
		return tally{cells[0].run.Flink, modes, rows}
	})
}
