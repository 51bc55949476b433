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
		changes = append(changes, p.unsetValues(changes)...)
	}
	for _, change := range p.defaults() {
		if !slices.ContainsFunc(changes, func(other Change) bool {
			return other.Finding.Kind == verdict.Differs && other.Finding.Key == change.Finding.Key
		}) {
			changes = append(changes, change)
		}
	}
	return changes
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
		// What the old release made of a value, as hashmap of the backend filesystem, may be a value that the new one takes.
		if was, _, measured := p.Before.Measure(f.Key); measured && was != f.Value && old.Type == setting.Text {
			change.Remedies = append([]explain.Remedy{explain.Revalue(input, was)}, remedies...)
		}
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
