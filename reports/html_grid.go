package reports

import (
	"cmp"
	"slices"
	"strings"

	"flinklab/harness/model/setting"
	"flinklab/harness/text/progress"
)

// grid has a row for each setting or option, and a column for each mode and version.
// Its text is already printable, which spares the template a call for each.
type grid struct {
	Title, Corner string
	Notes         []string
	Columns       []gridColumn
	Rows          []gridRow
	Limit         int
	Filters       []filter
	Legend        []meaning
}

type gridColumn struct{ Mode, Flink string }

type gridRow struct {
	rowName
	// Names holds the key and its other names, any of which is an exact match. Find is further text for the search.
	Names, Find, OldNames string
	Hidden                bool
	Columns               [][]gridCell // a diff of two runs of one Flink has two cells in a column
}

type rowName struct{ Group, Subgroup, Key string }

type gridCell struct {
	Index                   int // of its details
	Value, Source           string
	Order                   []setting.Layer // a survey's answer
	Winner, Outcome, Status string
	Changed                 bool
	Mark                    string // an unusual outcome, or a claim that is weaker than a measurement
}

// filter is a drop-down list over one data attribute of the cells.
type filter struct {
	Name   string
	Values []string
}

// placedCell is a cell before it is in the grid.
type placedCell struct {
	gridCell
	row         rowName
	column      gridColumn
	names, find []string
	oldNames    []string
	words       []string // that the legend has to explain
	leads       bool     // its row comes before the others
}

func newGrid(title, corner string, cells []placedCell) *grid {
	if len(cells) == 0 {
		return nil
	}
	columnOf := func(c placedCell) gridColumn { return c.column }
	flinks := distinct(cells, func(c placedCell) string { return c.column.Flink })
	columns := sorted(distinct(cells, columnOf), func(a, b gridColumn) int {
		return cmp.Or(cmp.Compare(a.Mode, b.Mode), slices.Index(flinks, a.Flink)-slices.Index(flinks, b.Flink))
	})
	g := &grid{Title: title, Corner: corner, Limit: pageRows, Columns: each(columns, func(c gridColumn) gridColumn {
		return gridColumn{progress.Printable(c.Mode), progress.Printable(c.Flink)}
	})}

	rows := groupBy(cells, func(c placedCell) rowName { return c.row })
	rows = slices.Concat(groupBy(rows, func(row []placedCell) string { return row[0].row.Group })...)
	leads := func(row []placedCell) bool {
		return slices.ContainsFunc(row, func(c placedCell) bool { return c.leads })
	}
	for i, row := range slices.Concat(split(rows, leads)) {
		g.Rows = append(g.Rows, newRow(row, columns))
		g.Rows[i].Hidden = i >= pageRows
	}

	g.Filters = only([]filter{
		filterOn("outcome", cells, func(c placedCell) string { return c.Outcome }),
		filterOn("status", cells, func(c placedCell) string { return c.Status }),
		filterOn("winner", cells, func(c placedCell) string { return c.Winner }),
		filterOn("mode", cells, func(c placedCell) string { return c.column.Mode }),
	}, func(f filter) bool { return len(f.Values) > 1 })
	if slices.ContainsFunc(cells, func(c placedCell) bool { return c.Changed }) {
		g.Filters = append(g.Filters, filter{"change", []string{changedMark}})
	}
	used := map[string]bool{}
	for _, c := range cells {
		for _, word := range c.words {
			used[word] = true
		}
	}
	g.Legend = only(meanings, func(m meaning) bool { return used[m.Word] })
	return g
}

func newRow(cells []placedCell, columns []gridColumn) gridRow {
	name := cells[0].row
	all := func(texts func(placedCell) []string, separator string) string {
		return progress.Printable(join(separator, distinct(slices.Concat(each(cells, texts)...), strings.TrimSpace)...))
	}
	row := gridRow{
		rowName:  rowName{progress.Printable(name.Group), progress.Printable(name.Subgroup), progress.Printable(name.Key)},
		Names:    all(func(c placedCell) []string { return slices.Concat([]string{name.Key}, c.names, c.oldNames) }, " "),
		Find:     all(func(c placedCell) []string { return c.find }, " "),
		OldNames: all(func(c placedCell) []string { return c.oldNames }, ", "),
		Columns:  make([][]gridCell, len(columns)),
	}
	for _, c := range cells {
		c.Value, c.Source = progress.Printable(c.Value), progress.Printable(c.Source)
		slot := &row.Columns[slices.Index(columns, c.column)]
		*slot = append(*slot, c.gridCell)
	}
	return row
}

func filterOn[T any](name string, items []T, value func(T) string) filter {
	values := only(distinct(items, value), func(v string) bool { return v != "" })
	slices.Sort(values)
	return filter{name, each(values, progress.Printable)}
}

// catalogues gives each Flink's options by its label. A catalogue that is missing is nil, and knows no option.
func (r Report) catalogues() map[string]*setting.Catalogue {
	all := map[string]*setting.Catalogue{}
	for _, a := range r.Artefacts {
		all[a.Flink] = a.Catalogue
	}
	return all
}
