package rules

import (
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// sight is how much was seen of a key.
type sight int

const (
	unseen sight = iota
	onlyChecked
	onlyRead
	seenInForce
)

// Coverage counts the user's keys, each by the most that was seen of it.
func (f *Facts) Coverage(findings []Finding) *verdict.Coverage {
	seen, byKey := map[string]sight{}, map[string][]Finding{}
	for _, found := range findings {
		byKey[found.Key] = append(byKey[found.Key], found)
	}
	isUnloaded := f.has(Static) && f.cannotLoadAFile()
	for _, input := range slices.Concat(f.Inputs, f.Live.Expected) {
		if input.Form == given.Setting && input.Key != "" && !input.IsForeign() {
			name, about := input.Key, byKey[input.Key]
			if input.Layer == setting.With { // Each table has its own.
				name, about = input.Spelling+" "+name, only(about, func(found Finding) bool { return found.Span == input.Span })
			}
			seen[name] = max(seen[name], f.sightOf(input, about, isUnloaded))
		}
	}
	n := map[sight]int{}
	for _, most := range seen {
		n[most]++
	}
	return &verdict.Coverage{Of: "settings", Total: len(seen), InForce: n[seenInForce], Read: n[onlyRead], Checked: n[onlyChecked], NotTested: n[unseen], LeftOut: f.Answers.LeftOut}
}

func (f *Facts) sightOf(input given.Input, findings []Finding, isUnloaded bool) sight {
	most := unseen
	for _, run := range f.Runs {
		for _, s := range run.Settings {
			competes := slices.ContainsFunc(s.Layers, func(l verdict.LayerValue) bool { return l.Key == input.Key })
			switch {
			case f.has(Cluster) && s.Grade != "" && (competes || f.isExpected(input) && IsSameOption(input.Key, s.Key, f.Flink.Catalogue)):
				return seenInForce
			case !competes || s.Winner == "":
			case s.Winner == setting.Unread:
				most = max(most, onlyChecked)
			case s.Grade == verdict.Read:
				most = onlyRead
			default:
				return seenInForce
			}
		}
	}
	switch {
	case most == onlyRead, input.Is(given.Taken) && !f.has(Static) && f.Refusal() == "":
		return onlyRead
	case isUnloaded && !slices.ContainsFunc(findings, func(found Finding) bool { return found.Fails() }):
		return unseen
	case f.Refusal() != "" || slices.ContainsFunc(findings, func(found Finding) bool { return found.Kind == verdict.NotTested || found.Kind == verdict.NotExercised }):
		return unseen
	case f.has(Static) || slices.ContainsFunc(findings, func(found Finding) bool { return found.NoEffect || found.Fails() }):
		return onlyChecked
	case f.has(Run) && input.Key == witness.TargetKey && f.Runs[0].Outcome == verdict.Observed:
		return seenInForce // The job ran there.
	}
	return most
}

// cannotLoadAFile means that Flink's classes never got as far as the settings.
func (f *Facts) cannotLoadAFile() bool {
	return slices.ContainsFunc(f.Answers.Refusals, func(r Refusal) bool { return r.IsOfFile }) ||
		slices.ContainsFunc(f.Inputs, func(input given.Input) bool { return input.Withheld().Reason.Code == given.Unloadable })
}
