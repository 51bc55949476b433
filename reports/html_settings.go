package reports

import (
	"cmp"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/progress"
)

// settingsGrid has a cell for each setting of each run.
func (r Report) settingsGrid(d *details) *grid {
	catalogues := r.catalogues()
	changed := map[[4]string]bool{}
	for _, c := range only(r.Changes, isBehaviour) {
		changed[[4]string{c.Scenario, c.Mode, c.Combination, c.Key}] = true
	}
	troubled := map[string]bool{}
	for _, f := range only(r.Findings, verdict.Finding.Fails) {
		troubled[f.Key] = true
	}
	var placed []placedCell
	for i := range r.Runs {
		run := &r.Runs[i]
		d.Runs = append(d.Runs, r.runDetailOf(run))
		for _, c := range pageCells(run) {
			if c.setting != nil && r.whyNothingWasTested() != "" {
				continue
			}
			p, detail := r.place(c), r.cellDetailOf(c)
			if c.setting != nil {
				p.addNames(*c.setting, catalogues[run.Flink], &detail)
			}
			p.Changed = changed[[4]string{run.Scenario, run.Mode, run.Combination, ""}] || changed[[4]string{run.Scenario, run.Mode, run.Combination, c.key()}]
			if p.Changed {
				p.words = append(p.words, changedMark)
			}
			p.leads = p.Changed || r.Kind == KindExplain && (c.setting == nil || troubled[c.key()])
			p.Index, detail.Run = len(d.Cells), len(d.Runs)-1
			placed, d.Cells = append(placed, p), append(d.Cells, detail)
		}
	}
	switch {
	case r.Kind == KindInspect:
		return newGrid("What is in force", "Setting", placed)
	case r.Kind.isUsersOwn():
		return newGrid("Your settings", "Setting", placed)
	}
	return newGrid("Which layer won", "Setting", placed)
}

// refusedWith is Flink's message, if it refused the run.
func refusedWith(run *verdict.Run) string {
	if run.Refusal == nil {
		return ""
	}
	return run.Refusal.Message
}

// pageCells starts a run that Flink refused with a cell for the refusal, which is not about any one of its settings.
func pageCells(run *verdict.Run) []cell {
	cells := cellsOf(run)
	if refusedWith(run) != "" && cells[0].setting != nil {
		return slices.Insert(cells, 0, cell{run: run})
	}
	return cells
}

func (r Report) place(c cell) placedCell {
	p := placedCell{row: rowName{c.run.Scenario, c.run.Combination, c.key()}, column: gridColumn{c.run.Mode, c.run.Flink}}
	p.Outcome, p.Winner = string(c.outcome()), string(c.winner())
	switch {
	case r.Kind == KindInspect:
		p.row.Group, p.find = liveTitle(*c.run), c.run.TaskManagers
	case r.Kind.isUsersOwn():
		p.row.Group, p.row.Subgroup = c.run.Job, ""
	}
	if c.outcome() != verdict.Pass && c.outcome() != verdict.Observed {
		p.Mark = p.Outcome
	}
	switch s := c.setting; {
	case refusedWith(c.run) != "" && s == nil:
		p.Value = "refused"
	case refusedWith(c.run) != "" && s.Winner == "":
		p.Source, p.Mark = "not tested", ifElse(c.outcome() == verdict.Skip, "", p.Mark)
	case s == nil:
		p.Mark = p.Outcome
	case r.Kind == KindInspect:
		p.Value, p.Source = s.Value, liveRemark(*s)
	case s.Winner == "":
		p.Mark = p.Outcome
	default:
		p.Value, p.Source = observed(*s), winner(*s)
		p.words = []string{p.Winner, s.Priority}
		if r.Kind.isUsersOwn() {
			p.Source = cmp.Or(placesOf(winners(*s)), p.Winner)
		}
		if p.Mark == "" && s.Winner != setting.Unread && (s.Grade == verdict.Read || s.Provisional) {
			p.Mark, p.words = s.Claim(), append(p.words, string(s.Grade))
		}
	}
	p.words = append(p.words, p.Mark)
	if c.setting != nil && r.Kind.isUsersOwn() {
		for _, l := range c.setting.Layers {
			p.find = append(p.find, l.Origin, l.Value)
		}
	}
	return p
}

func placesOf(values []verdict.LayerValue) string {
	return strings.Join(distinct(values, verdict.LayerValue.Place), " and ")
}

// addNames lets the cell be found by the key's other names. A key that is no option has no default, and is marked as what it is.
func (p *placedCell) addNames(s verdict.Setting, catalogue *setting.Catalogue, detail *cellDetail) {
	option, _ := catalogue.Lookup(s.Key)
	p.names = slices.Concat([]string{option.Key}, option.Old, each(s.Layers, func(l verdict.LayerValue) string { return l.Key }))
	if catalogue == nil || s.IsAnswered() || s.Outcome == verdict.Fail || catalogue.Has(s.Key) || witness.Resolve(s.Key, catalogue, experiment.Mode(p.column.Mode)).Entry != nil {
		return
	}
	p.Value, p.Source, p.Mark, p.words = "not an option", "", "", nil
	detail.Tag, detail.Words = "not an option", nil
	detail.Summary = "This Flink has no such option." + progress.Printable(around(" The nearest is ", catalogue.Nearest(s.Key), "."))
	detail.Ladder = only(detail.Ladder, func(rung detailRow) bool { return rung.Layer != setting.Default })
}
