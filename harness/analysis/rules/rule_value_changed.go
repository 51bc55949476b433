package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var valueChanged = Rule{
	Name: "value-changed", Needs: Upgrade | Run,
	Problems: Docs{verdict.Differs: "Another value is in force on the new release."},
	Remedy:   "Set the old value, if you want to keep it.",
	onSubmission: func(f *Facts) (found []*Finding) {
		if f.Refusal() != "" {
			return nil
		}
		for job, run := range f.Before.Runs[:min(len(f.Before.Runs), len(f.Runs))] {
			for _, old := range run.Settings {
				settings := f.Runs[job].Settings
				at := slices.IndexFunc(settings, func(s verdict.Setting) bool { return s.Key == old.Key })
				if at < 0 || !f.differ(old, settings[at]) {
					continue
				}
				if change := f.difference(old, settings[at]); !slices.ContainsFunc(f.found, func(other Finding) bool { return other.NoEffect && other.Key == change.Key }) {
					found = append(found, change)
				}
			}
		}
		return append(found, f.unsetValues(len(found) > 0)...)
	},
}

func isAnswered(s verdict.Setting) bool {
	return s.Outcome == verdict.Observed && s.Winner != "" && s.Winner != setting.Unread && s.Winner != setting.Split
}

func (f *Facts) differ(old, now verdict.Setting) bool {
	if !isAnswered(old) || !isAnswered(now) {
		return false
	}
	was, _ := old.WinningValue()
	is, _ := now.WinningValue()
	sameSource := was.Layer != "" && was.Layer == is.Layer && was.Key == is.Key && was.Value == is.Value
	return !sameSource && !f.Subject(now.Key).Equal(old.Observed, now.Observed) || old.Grade == verdict.Measured && !slices.Equal(partValues(old), partValues(now))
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

func (f *Facts) difference(old, now verdict.Setting) *Finding {
	was, _ := old.WinningValue()
	input, text := given.Input{Value: given.Value{Text: was.Value}}, fmt.Sprintf("to keep the old value, set %s to %s", old.Key, cmp.Or(old.Value, inForce(old)))
	if is, found := now.WinningValue(); found && is.Layer != setting.Default {
		input, text = f.inputOf(is), fmt.Sprintf("to keep the old value, give %s here", inForce(old))
	}
	message := fmt.Sprintf("%s %s in Flink %s, and %s %s in %s", inForce(old), old.Claim(), f.Before.Flink.Version, inForce(now), now.Claim(), f.Flink.Version)
	change := diff.Change{Kind: diff.ValueChanged, Key: old.Key, Before: old.Observed, After: now.Observed, Unit: old.Unit, Grade: now.Grade}
	return differs(input, change, verdict.Problem, message, now.Evidence...).fixedBy(described(text))
}

// unsetValues compares the measured settings that the user left to Flink, which works out some defaults only as it runs.
func (f *Facts) unsetValues(othersDiffer bool) (found []*Finding) {
	// One size that differs changes all that are worked out from it.
	resized := othersDiffer || slices.ContainsFunc(f.found, func(c Finding) bool {
		return c.Severity == verdict.Problem && strings.Contains(c.Key, "manager.") && c.Kind != Removed
	})
	for _, entry := range witness.Table {
		key := entry.Keys[0]
		subject := f.Subject(key)
		isSet := slices.ContainsFunc(slices.Concat(f.Own.Inputs, f.Inputs), func(input given.Input) bool { return slices.Contains(subject.Keys, input.Key) })
		old, _, hadOne := f.Before.Measure(key)
		now, evidence, hasOne := f.Measure(key)
		if isSet || entry.Sweeping || entry.Physical && resized || strings.Contains(key, "*") || !hadOne || !hasOne || subject.Equal(old, now) {
			continue
		}
		unit := entry.Type.Unit()
		message := fmt.Sprintf("you do not set it, and the run has %s on Flink %s, but %s on %s", setting.Humane(old, unit), f.Before.Flink.Version, setting.Humane(now, unit), f.Flink.Version)
		change := diff.Change{Kind: diff.DefaultChanged, Key: key, Before: old, After: now, Unit: unit, Grade: verdict.Measured}
		remedy := described(fmt.Sprintf("to keep the old value, set %s: %s", key, setting.Humane(old, unit)))
		found = append(found, differs(given.Input{}, change, verdict.Problem, message, evidence...).fixedBy(remedy))
	}
	return found
}
