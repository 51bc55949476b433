// Package upgrade finds what changes for a user's own submission between two releases. It is a pure function of their explanations.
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

// Pair is one submission on two releases. Where the user's job does not run on the second, both are runs of a test job.
type Pair struct {
	Before, After explain.Explanation
	// Own is the run of the user's own job on the first release.
	Own explain.Explanation
}

// Change is one thing that the upgrade changes, with its remedies. Its finding is placed as in the second run.
type Change struct {
	Finding  verdict.Finding
	Input    explain.Input
	Remedies []explain.Remedy
	// Difference is the same as a diff gives it.
	Difference diff.Change
}

func flinkOf(e explain.Explanation) verdict.Artefact { return e.Artefacts[0] }

// Changes lists the keys that stop counting or get other names, the values in force that differ, and the changed defaults.
func (p Pair) Changes() []Change {
	var changes []Change
	for i := range p.After.Findings {
		if change, isNew := p.OfFinding(i); isNew {
			changes = append(changes, change)
		}
	}
	if len(p.After.Runs) > 0 && p.After.Refusal() == "" {
		for _, change := range p.valuesInForce() {
			if !slices.ContainsFunc(changes, func(other Change) bool { return other.Finding.NoEffect && other.Finding.Key == change.Finding.Key }) {
				changes = append(changes, change)
			}
		}
	}
	return append(changes, p.defaults()...)
}

// hadBefore reports whether the first release gave the same finding. A line may have moved.
func (p Pair) hadBefore(f verdict.Finding) bool {
	return slices.ContainsFunc(slices.Concat(p.Before.Findings, p.Own.Findings), func(old verdict.Finding) bool {
		return old.Kind == f.Kind && old.Key == f.Key && old.Value == f.Value && old.Severity == f.Severity && (f.Key != "" || old.Message == f.Message)
	})
}

// OfFinding makes a change of a finding of the second run, if the upgrade is what causes it.
func (p Pair) OfFinding(i int) (change Change, isNew bool) {
	f := p.After.Findings[i]
	input, remedies := p.After.Cause(i)
	before, after := flinkOf(p.Before), flinkOf(p.After)
	old, wasOption := before.Catalogue.Lookup(f.Key)
	change = Change{Finding: f, Input: input, Remedies: remedies, Difference: diff.Change{Kind: diff.WinnerChanged, Key: f.Key, Before: f.Value}}
	switch {
	case wasOption && (f.Kind == explain.Removed || f.Kind == explain.UnknownKey):
		p.removed(&change, old)
	case p.hadBefore(f), f.Kind == explain.UnknownKey && !input.IsArgument():
		return change, false
	case f.Kind == explain.OldName:
		successors := after.Catalogue.Successors(f.Key)
		if len(successors) == 0 {
			return change, false
		}
		change.Finding.Message = fmt.Sprintf("in Flink %s this is %s", after.Version, f.Message)
		change.Difference.Kind, change.Difference.Before, change.Difference.After = diff.OptionRenamed, f.Key, strings.Join(successors, ", ")
		change.Remedies = []explain.Remedy{explain.Rename(input, successors...), {
			Text: "keep this name, which Flink " + after.Version + " still takes; no run showed a new one to have the same effect",
		}}
	case f.Kind == verdict.Refused:
		change.Difference.Kind, change.Difference.Before, change.Difference.After = diff.NewRefusal, "accepted", f.Message
	case f.Severity != verdict.Problem:
		return change, false
	}
	if change.Finding.Basis == verdict.Inferred {
		change.Finding.Severity = verdict.Note
	}
	return change, true
}

func (p Pair) removed(change *Change, old setting.Option) {
	f, input, after := &change.Finding, change.Input, flinkOf(p.After)
	f.Kind, f.Severity, f.Basis, f.NoEffect, f.Advice = explain.Removed, verdict.Problem, verdict.WasObserved, true, ""
	f.Message = fmt.Sprintf("Flink %s no longer has this key, and ignores it", after.Version)
	change.Difference.Kind, change.Difference.Before = diff.OptionRemoved, f.Key
	current, _ := after.Catalogue.Lookup(old.Key)
	successor := cmp.Or(current.Key, after.Catalogue.Replacement(f.Key))
	switch {
	case successor != "":
		change.Difference.After = successor
		change.Remedies = []explain.Remedy{explain.Rename(input, successor), {
			Text: fmt.Sprintf("see whether %s does what you need, and then delete this key", successor), Untried: "no run showed that key to have the same effect",
		}}
	case explain.IsOfSecurity(f.Key) && f.Value != "false":
		f.Message += ", so the protection that it gave is gone"
		change.Remedies = p.After.ForRemoved(input)
	default:
		change.Remedies = p.After.ForRemoved(input)
	}
}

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

// defaults lists the changed defaults of the options that some process of the submission looked up, on either release.
func (p Pair) defaults() (changes []Change) {
	before, after := flinkOf(p.Before), flinkOf(p.After)
	for _, difference := range diff.OptionChanges(before.Catalogue, after.Catalogue) {
		old, now := p.Own.Subject(difference.Key), p.After.Subject(difference.Key)
		lookups := slices.Concat(p.Own.Lookups(old.Keys...), p.After.Lookups(now.Keys...))
		// SSL and Kerberos are off in the sandbox, so their options count as read if the user sets any of their kind.
		mayBeRead := explain.IsOfSecurity(difference.Key) && slices.ContainsFunc(p.After.Inputs(), func(input explain.Input) bool {
			return family(input.Key) == family(difference.Key)
		})
		if difference.Kind != diff.DefaultChanged || len(lookups) == 0 && !mayBeRead || strings.HasPrefix(difference.Key, "$internal.") {
			continue
		}
		was, is := cmp.Or(spelt(old, difference.Before), "none"), cmp.Or(spelt(now, difference.After), "none")
		change := Change{Difference: difference, Finding: verdict.Finding{
			Key: difference.Key, Kind: verdict.Differs, Severity: verdict.Note, Basis: verdict.WasObserved, Evidence: []string{},
			Message: fmt.Sprintf("its default changes from %s to %s", was, is),
		}}
		remedy := explain.Remedy{Text: fmt.Sprintf("to keep the old default, set %s: %s", cmp.Or(now.Option.Key, difference.Key), was)}
		at := slices.IndexFunc(p.After.Inputs(), func(input explain.Input) bool { return slices.Contains(now.Keys, input.Key) })
		switch {
		case at >= 0 && (len(lookups) == 0 || slices.ContainsFunc(p.After.Lookups(now.Keys...), witness.Event.Found)):
			change.Input = p.After.Inputs()[at]
			change.Finding.Origin, change.Finding.Value = change.Input.Origin, change.Input.Text
			change.Finding.Message += ", and you set it"
			remedy.Text = "keep your value"
		case difference.Before == "" || explain.IsOfSecurity(difference.Key):
			remedy.Text = "set it yourself, if the new default does not suit you"
		}
		change.Remedies = []explain.Remedy{remedy}
		changes = append(changes, change)
	}
	return changes
}

// family is the first two words of a key, such as security.ssl.
func family(key string) string {
	words := strings.SplitN(key, ".", 3)
	return strings.Join(words[:min(len(words), 2)], ".")
}

func spelt(subject witness.Subject, value string) string {
	if unit := subject.Option.Type.Unit(); unit != "" && value != "" {
		return setting.Humane(subject.Option.Canonical(value), unit)
	}
	return value
}

// SameEffect reports whether a run in which a key was renamed did with the value all that a run without the rename did.
func SameEffect(unrenamed, renamed explain.Explanation, key string, successors []string) bool {
	readers := func(e explain.Explanation, keys ...string) (found []string) {
		for _, lookup := range e.Lookups(keys...) {
			value := lookup.Value
			// A stand-in is named after its key, so it counts as the value that it stands for.
			if at := slices.IndexFunc(e.Inputs(), func(input explain.Input) bool { return input.StandIn == value && slices.Contains(keys, input.Key) }); at >= 0 {
				value = e.Inputs()[at].Text
			}
			if lookup.Found() {
				found = append(found, lookup.Role()+" "+e.Subject(lookup.Key).Canonical(value))
			}
		}
		return found
	}
	had, has := readers(unrenamed, key), readers(renamed, successors...)
	if len(had) == 0 || renamed.Refusal() != "" || slices.ContainsFunc(had, func(reader string) bool { return !slices.Contains(has, reader) }) {
		return false
	}
	// Each option that fell back on the old name has to find the value under its own.
	return !slices.ContainsFunc(successors, func(successor string) bool {
		return len(renamed.Lookups(successor)) > 0 && len(readers(renamed, successor)) == 0
	})
}

// Sort puts changes to security first, then problems, and keeps the order otherwise.
func Sort(findings []verdict.Finding) {
	rank := func(f verdict.Finding) int {
		switch {
		case explain.IsOfSecurity(f.Key) && f.Severity == verdict.Problem:
			return 0
		case f.Severity == verdict.Problem:
			return 2
		case explain.IsOfSecurity(f.Key):
			return 1
		}
		return 3
	}
	slices.SortStableFunc(findings, func(a, b verdict.Finding) int { return rank(a) - rank(b) })
}
