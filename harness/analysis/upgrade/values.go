package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/explain"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// valuesInForce compares the settings that the same line of the user's does not decide on both releases.
func (p Pair) valuesInForce() (changes []Change) {
	for job, run := range p.Before.Runs[:min(len(p.Before.Runs), len(p.After.Runs))] {
		for _, old := range run.Settings {
			settings := p.After.Runs[job].Settings
			at := slices.IndexFunc(settings, func(s verdict.Setting) bool { return s.Key == old.Key })
			if at >= 0 && p.differ(old, settings[at]) {
				changes = append(changes, p.difference(old, settings[at]))
			}
		}
	}
	return changes
}

func isAnswered(s verdict.Setting) bool {
	return s.Outcome == verdict.Observed && s.Winner != "" && s.Winner != setting.Unread && s.Winner != setting.Split
}

func winnerOf(s verdict.Setting) (winner verdict.LayerValue) {
	if at := slices.IndexFunc(s.Layers, func(l verdict.LayerValue) bool { return l.Won }); at >= 0 {
		winner = s.Layers[at]
	}
	return winner
}

func (p Pair) differ(old, now verdict.Setting) bool {
	if !isAnswered(old) || !isAnswered(now) {
		return false
	}
	was, is := winnerOf(old), winnerOf(now)
	sameSource := was.Layer != "" && was.Layer == is.Layer && was.Key == is.Key && was.Value == is.Value
	return !sameSource && !p.After.Subject(now.Key).Equal(old.Observed, now.Observed) || old.Grade == verdict.Measured && !slices.Equal(partValues(old), partValues(now))
}

// partValues lists what the single operators got, where a setting has such.
func partValues(s verdict.Setting) (values []string) {
	for _, part := range s.Parts {
		if s.Grade == verdict.Measured && part.Observed != s.Observed {
			values = append(values, part.Observed)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func inForce(s verdict.Setting) string {
	value := cmp.Or(setting.Humane(s.Observed, s.Unit), "nothing")
	if others := partValues(s); len(others) > 0 {
		value += " (" + strings.Join(others, " or ") + " at some operators)"
	}
	return value
}

func (p Pair) difference(old, now verdict.Setting) Change {
	was := winnerOf(old)
	finding := verdict.Finding{
		Key: old.Key, Kind: verdict.Differs, Severity: verdict.Problem, Basis: verdict.WasObserved, Value: was.Value, Evidence: now.Evidence,
		Message: fmt.Sprintf("%s %s in Flink %s, and %s %s in %s", inForce(old), old.Claim(), flinkOf(p.Before).Version, inForce(now), now.Claim(), flinkOf(p.After).Version),
	}
	text := fmt.Sprintf("to keep the old value, set %s to %s", old.Key, cmp.Or(old.Value, inForce(old)))
	if is := winnerOf(now); is.Layer != "" && is.Layer != setting.Default {
		finding.Key, finding.Value, finding.Origin = is.Key, is.Value, is.Origin
		text = fmt.Sprintf("to keep the old value, give %s here", inForce(old))
	}
	return Change{
		Finding: finding, Remedies: []explain.Remedy{{Text: text}},
		Difference: diff.Change{Kind: diff.ValueChanged, Key: old.Key, Before: old.Observed, After: now.Observed, Unit: old.Unit, Grade: now.Grade},
	}
}

// unsetValues compares the measured settings that the user left to Flink, which works out some defaults only as it runs.
func (p Pair) unsetValues(known []Change) (changes []Change) {
	// One size that differs changes all that are worked out from it.
	resized := slices.ContainsFunc(known, func(c Change) bool {
		return c.Finding.Severity == verdict.Problem && strings.Contains(c.Finding.Key, "manager.") && c.Finding.Kind != explain.Removed
	})
	for _, entry := range witness.Table {
		key := entry.Keys[0]
		subject := p.After.Subject(key)
		isSet := slices.ContainsFunc(slices.Concat(p.Own.Inputs(), p.After.Inputs()), func(input explain.Input) bool { return slices.Contains(subject.Keys, input.Key) })
		if isSet || entry.Sweeping || entry.Physical && resized || strings.Contains(key, "*") {
			continue
		}
		old, _, hadOne := p.Before.Measure(key)
		now, evidence, hasOne := p.After.Measure(key)
		if !hadOne || !hasOne || subject.Equal(old, now) {
			continue
		}
		unit := entry.Type.Unit()
		changes = append(changes, Change{
			Finding: verdict.Finding{
				Key: key, Kind: verdict.Differs, Severity: verdict.Problem, Basis: verdict.WasObserved, Evidence: evidence,
				Message: fmt.Sprintf("you do not set it, and the run has %s on Flink %s, but %s on %s",
					setting.Humane(old, unit), flinkOf(p.Before).Version, setting.Humane(now, unit), flinkOf(p.After).Version),
			},
			Remedies:   []explain.Remedy{{Text: fmt.Sprintf("to keep the old value, set %s: %s", key, setting.Humane(old, unit))}},
			Difference: diff.Change{Kind: diff.DefaultChanged, Key: key, Before: old, After: now, Unit: unit, Grade: verdict.Measured},
		})
	}
	return changes
}
