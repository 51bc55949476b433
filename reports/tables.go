package reports

import (
	"cmp"
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// painter makes text harmless in one format, and stresses it as that format can. The tables here start with their header.
type painter func(ink, string) string

func (paint painter) header(names ...string) []string {
	return each(names, func(name string) string { return paint(faint, name) })
}

func (r Report) ran() []verdict.Run {
	return only(r.Runs, func(run verdict.Run) bool { return run.Outcome != verdict.Skip })
}

// isSmall reports whether each run can have a table. Otherwise they are counted by scenario and mode.
func (r Report) isSmall() bool {
	const fewRuns, fewCells = 16, 64
	runs, cells := r.ran(), 0
	for _, run := range runs {
		cells += len(run.Settings)
	}
	return len(runs) <= fewRuns && cells <= fewCells
}

const starNote = "* won. Values are measured unless marked (held) or (read); what is only declared never decides."

// settingsTable has a column for each layer.
func (paint painter) settingsTable(settings []verdict.Setting) [][]string {
	values := slices.Concat(each(settings, func(s verdict.Setting) []verdict.LayerValue { return s.Layers })...)
	layers := sorted(distinct(values, layerOf), func(a, b setting.Layer) int { return a.Row() - b.Row() })
	names := each(layers, func(l setting.Layer) string { return string(l) })
	rows := [][]string{paint.header(slices.Concat([]string{"setting"}, names, []string{"observed", "winner", "expected", "result"})...)}
	for _, s := range settings {
		row := []string{paint(plain, s.Key)}
		for _, layer := range layers {
			values := each(only(s.Layers, func(l verdict.LayerValue) bool { return l.Layer == layer }), func(l verdict.LayerValue) string {
				return paint(ifElse(l.Won, bold, plain), givenValue(s, l)+ifElse(l.Won, "*", ""))
			})
			row = append(row, cmp.Or(join(", ", values...), paint(faint, "-")))
		}
		value := around("", observed(s), ifElse(s.Grade == verdict.Read || s.Grade == verdict.Held, " ("+string(s.Grade)+")", ""))
		rows = append(rows, append(row, paint(bold, cmp.Or(value, "-")), paint(plain, cmp.Or(winner(s), "-")),
			paint(plain, cmp.Or(s.Expected, "-")), paint(outcomeInks[s.Outcome], string(s.Outcome))))
	}
	return rows
}

// tallies counts the outcomes by scenario and mode, in a table for each Flink. Each outcome has a line of its cell.
func (paint painter) tallies(r Report) [][][]string {
	return each(groupBy(r.cells(), func(c cell) string { return c.run.Flink }), func(cells []cell) [][]string {
		modes := sorted(distinct(cells, func(c cell) string { return c.run.Mode }), cmp.Compare)
		rows := [][]string{append([]string{paint(bold, "Flink "+cells[0].run.Flink)}, paint.header(modes...)...)}
		for _, cells := range groupBy(cells, func(c cell) string { return c.run.Scenario }) {
			rows = append(rows, append([]string{paint(plain, cells[0].run.Scenario)}, each(modes, func(mode string) string {
				n := countCells(only(cells, func(c cell) bool { return c.run.Mode == mode }))
				lines := each(n.present(), func(o verdict.Outcome) string { return paint(outcomeInks[o], n.of(o)) })
				return cmp.Or(join("\n", lines...), paint(faint, "-"))
			})...))
		}
		return rows
	})
}

// liveTable is what is in force in a job, or in some TaskManagers.
func (paint painter) liveTable(run verdict.Run) [][]string {
	rows := [][]string{paint.header("setting", "in force", "remarks")}
	// The settings that have no value, for one reason, share a row.
	for _, alike := range groupBy(run.Settings, func(s verdict.Setting) string { return ifElse(s.Grade == "", s.Reason, s.Key) }) {
		s := alike[0]
		rows = append(rows, []string{paint(plain, ifElse(len(alike) > 1, Plural(len(alike), "setting"), s.Key)), paint(bold, cmp.Or(s.Value, "-")), paint(faint, liveRemark(s))})
	}
	return rows
}
