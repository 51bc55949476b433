package inspect

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
)

// cell is one setting of a job, or of some TaskManagers.
type cell struct {
	*verdict.Setting
	run *verdict.Run
}

func (c cell) isShown() bool { return c.Grade == verdict.Measured }

// agreeing finds an input that has the value in force, among those that fit or among all. It is empty if there is none.
func (c cell) agreeing(fits func(verdict.LayerValue) bool) verdict.LayerValue {
	for _, l := range c.Layers {
		if l.Agrees && (fits == nil || fits(l)) {
			return l
		}
	}
	return verdict.LayerValue{}
}

// cellsOf lists the cells of the setting that a key competes for.
func (in *inspector) cellsOf(key string) (cells []cell) {
	subject := witness.Resolve(key, in.catalogue)
	if subject.Entry == nil || key == witness.OverridesKey {
		return nil
	}
	for i, run := range in.Runs {
		if at := slices.IndexFunc(run.Settings, func(s verdict.Setting) bool { return s.Name == subject.Name }); at >= 0 {
			cells = append(cells, cell{&run.Settings[at], &in.Runs[i]})
		}
	}
	return cells
}

// group holds cells of one setting with the same value, or the same reason to have none. It gets one finding.
// Where there are too many values for a finding each, one group holds them all.
type group []cell

func alike(cells []cell, keep func(cell) bool) (groups []group) {
	places := map[[2]string]int{}
	for _, c := range cells {
		if !keep(c) {
			continue
		}
		answer := [2]string{c.Observed, c.Reason}
		if _, seen := places[answer]; !seen {
			places[answer], groups = len(groups), append(groups, nil)
		}
		groups[places[answer]] = append(groups[places[answer]], c)
	}
	if len(groups) > named && groups[0][0].isShown() {
		return []group{slices.Concat(groups...)}
	}
	return groups
}

// named is how many jobs or TaskManagers a finding names. The runs list them all.
const named = 3

func (g group) where() string {
	noun, names := "job", []string{}
	for _, c := range g {
		if c.run.TaskManagers == nil {
			names = append(names, c.run.Job)
		} else {
			noun, names = "TaskManager", append(names, c.run.TaskManagers...)
		}
	}
	switch {
	case len(names) == 1:
		return fmt.Sprintf("the %s %s", noun, names[0])
	case len(names) > named:
		return fmt.Sprintf("%d %ss (%s and others)", len(names), noun, strings.Join(names[:named], ", "))
	}
	return fmt.Sprintf("%d %ss (%s)", len(names), noun, strings.Join(names, ", "))
}

func (g group) remedy() string {
	if g[0].run.TaskManagers == nil {
		return "submit the job again"
	}
	return "start the TaskManager again"
}

func (g group) differs(v experiment.Value, severity verdict.Severity) verdict.Finding {
	f := verdict.Finding{
		Key: v.Key, Kind: verdict.Differs, Severity: severity, Basis: verdict.WasObserved, Origin: v.Origin, Value: v.Text,
		Message: fmt.Sprintf("%s is in force for %s", g[0].Value, g.where()),
	}
	if slices.ContainsFunc(g, func(c cell) bool { return c.Observed != g[0].Observed }) {
		f.Message = fmt.Sprintf("other values, such as %s, are in force for %s", g[0].Value, g.where())
	}
	for _, c := range g[:min(named, len(g))] {
		f.Evidence = append(f.Evidence, c.Evidence...)
	}
	return f
}
