package diff

import (
	"cmp"
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
)

func isOfDefaults(run verdict.Run) bool { return run.Scenario == experiment.HeldDefaults }

// heldDefaults compares what the fields hold where no layer sets an option. An option that only one side holds is no gap,
// since the two have different classes, and may have been learnt to different extents.
func (c *comparison) heldDefaults() {
	held := func(f flink) (settings []verdict.Setting, mode string) {
		for _, run := range f.runs {
			if isOfDefaults(run) {
				settings, mode = append(settings, run.Settings...), run.Mode
			}
		}
		return slices.DeleteFunc(settings, func(s verdict.Setting) bool { return s.Grade != verdict.Held || settingState(&s) != decided }), mode
	}
	before, mode := held(c.before)
	after, _ := held(c.after)
	byNewName := func(s verdict.Setting) string {
		successor, _ := c.after.Catalogue.Lookup(s.Key)
		return cmp.Or(successor.Key, s.Key)
	}
	for _, p := range pairUp(before, after, func(s verdict.Setting) string { return s.Key }, byNewName) {
		if p.before == nil || p.after == nil || c.sameValue(*p.before, *p.after) {
			continue
		}
		change := Change{
			Key: p.before.Key, Scenario: experiment.HeldDefaults, Mode: mode, Grade: verdict.Held,
			Before: p.before.Observed, After: p.after.Observed, Unit: cmp.Or(p.after.Unit, p.before.Unit),
			From: c.before.source(p.before.Winner, p.before.Evidence), To: c.after.source(p.after.Winner, p.after.Evidence),
		}
		old, _ := c.before.Catalogue.Lookup(p.before.Key)
		if current, _ := c.after.Catalogue.Lookup(p.after.Key); sameDefault(old, current) {
			change.Detail = "the default in force has changed, though the option's own has not"
		}
		c.add(ValueChanged, change)
	}
}
