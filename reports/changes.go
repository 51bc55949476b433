package reports

import (
	"cmp"
	"fmt"
	"slices"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

func inCatalogue(c diff.Change) bool { return c.Kind.InCatalogue() }
func isUnsettled(c diff.Change) bool { return c.Kind.Unsettled() }
func isNotShown(c diff.Change) bool  { return c.Kind == diff.NotCompared }
func isBehaviour(c diff.Change) bool { return c.Fails && !inCatalogue(c) }
func touchesUser(c diff.Change) bool { return c.Fails && inCatalogue(c) }

// changeSections puts behaviour first. The changes that fail nothing can be hundreds, and are summarised unless verbose.
func (r Report) changeSections(verbose bool) []section {
	routes := map[string]under{}
	describe := func(c diff.Change) entry {
		e := changeEntry(c)
		for _, side := range []diff.Source{c.From, c.To} {
			if _, known := routes[side.Root]; !known {
				routes[side.Root] = under(route(r.Root, side.Root))
			}
			e.Evidence = append(e.Evidence, routes[side.Root].all(side.Evidence)...)
		}
		return e
	}
	summarise := func(changes []diff.Change, noun string, name func(diff.Change) string) []entry {
		if verbose {
			return each(changes, describe)
		}
		groups := groupBy(changes, func(c diff.Change) [3]string { return [3]string{string(c.Kind), versions(c), c.Detail} })
		return each(groups, func(group []diff.Change) entry {
			first := group[0]
			title := fmt.Sprintf("%s (%s)", Plural(len(group), noun), versions(first))
			return entry{Tag: string(first.Kind), Title: title, Summary: some(distinct(group, name), false), Quote: first.Detail, Count: len(group)}
		})
	}
	oneSided := only(r.Changes, func(c diff.Change) bool { return !c.Fails && !inCatalogue(c) && !isUnsettled(c) && !isNotShown(c) })
	options := only(r.Changes, func(c diff.Change) bool { return !c.Fails && inCatalogue(c) })
	return filled(
		section{"Changes in behaviour", verdict.Fail, each(only(r.Changes, isBehaviour), describe)},
		section{"Changes that touch your configuration", verdict.Fail, each(only(r.Changes, touchesUser), describe)},
		section{"Not compared", verdict.Error, each(only(r.Changes, isUnsettled), describe)},
		section{"Given alike, but not seen in force on both sides", verdict.Skip, summarise(only(r.Changes, isNotShown), "setting", func(c diff.Change) string { return c.Key })},
		section{"On one side only", verdict.Skip, summarise(oneSided, "case", func(c diff.Change) string { return cmp.Or(changePlace(c), c.Key) })},
		section{"Changes in the options", verdict.Skip, summarise(options, "option", func(c diff.Change) string { return c.Key })},
	)
}

func versions(c diff.Change) string {
	return join(" -> ", slices.Compact([]string{c.From.Flink, c.To.Flink})...)
}

func changePlace(c diff.Change) string {
	if c.Scenario == "" {
		return ""
	}
	return join("/", c.Scenario, c.Mode, c.Combination)
}

func changeEntry(c diff.Change) entry {
	e := entry{Tag: string(c.Kind), Title: cmp.Or(join("  ", cmp.Or(changePlace(c), c.Mode), c.Key), "the two sides"), Quote: c.Detail}
	side := func(value string, source diff.Source) string {
		value = cmp.Or(setting.Humane(value, c.Unit), "nothing")
		if c.Kind == diff.ValueChanged {
			value += around(" from ", cmp.Or(source.Origin, string(source.Winner)), "")
		}
		return value + around(" in ", source.Flink, "")
	}
	before, after := c.Before, c.After
	switch c.Kind {
	case diff.NothingCompared:
		return e
	case diff.OptionAdded:
		e.Summary = "new in " + c.To.Flink
		return e
	case diff.OptionRemoved:
		e.Summary = "gone in " + c.To.Flink
		return e
	case diff.NewRefusal:
		after, e.Quote = "refused", c.After
	case diff.RefusalGone:
		before, e.Quote = "refused", c.Before
	}
	e.Summary = side(before, c.From) + " -> " + side(after, c.To) + around(" (", join(", ", string(c.Grade), c.Bug), ")")
	return e
}
