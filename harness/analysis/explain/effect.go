package explain

import (
	"cmp"
	"fmt"
	"slices"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// Effect is what a run showed of a remedy.
type Effect struct {
	// Persists means that the problem is still there. Works means that it was seen to be gone. A run may show neither.
	Persists, Works bool
	Detail          string
}

// EffectOf says what this run, which had the remedy's edits, shows of a problem of an earlier run.
func (e Explanation) EffectOf(problem verdict.Finding, r rules.Remedy) Effect {
	isAbout := func(f rules.Finding) bool {
		return slices.Contains(r.Keys, f.Key) && (r.Value == "" || e.Facts.Subject(f.Key).Equal(f.Value, r.Value))
	}
	for _, f := range e.Findings {
		same := f.Kind == problem.Kind && f.Key == problem.Key && f.Value == problem.Value && (f.Key != "" || f.Message == problem.Message)
		// The call is still in the code, and its value ties with the one that was added.
		if f.Severity == verdict.Problem && (same && !r.InCode || isAbout(f) && !same) {
			return Effect{Persists: true, Detail: "with it, " + f.Message}
		}
	}
	if e.Facts.Refusal() != "" {
		return Effect{Detail: "the run with the fixes did not get far enough to show it"}
	}
	if len(r.Keys) == 0 {
		return Effect{Works: true, Detail: r.Tried}
	}
	var claim string
	for _, key := range r.Keys {
		s, counts := e.counts(key, r)
		if !counts {
			detail := "the problem is gone, but the run did not show the value being used"
			if at := slices.IndexFunc(e.Findings, isAbout); at >= 0 {
				detail += ": " + e.Findings[at].Message
			}
			return Effect{Persists: r.InCode && slices.ContainsFunc(e.Findings, func(f rules.Finding) bool { return isAbout(f) && f.NoEffect }), Detail: detail}
		}
		claim = fmt.Sprintf("%s %s", cmp.Or(r.Value, s.Value), s.Claim())
	}
	return Effect{Works: true, Detail: claim}
}

// counts finds the setting in which a remedy's value won under this key. A value that is not known is told by the layer that was edited.
func (e Explanation) counts(key string, r rules.Remedy) (verdict.Setting, bool) {
	subject := e.Facts.Subject(key)
	isValue := func(l verdict.LayerValue) bool {
		if !slices.Contains(subject.Keys, l.Key) || l.Layer == setting.Default {
			return false
		}
		if r.Value == "" {
			return slices.ContainsFunc(r.Edits, func(edit patch.Edit) bool { return edit.At.Layer == l.Layer })
		}
		return subject.Equal(l.Value, r.Value)
	}
	for _, run := range e.Runs {
		for _, s := range run.Settings {
			if slices.ContainsFunc(s.Layers, func(l verdict.LayerValue) bool { return l.Won && isValue(l) }) {
				return s, true
			}
		}
	}
	return verdict.Setting{}, false
}

// SameEffect reports whether a run in which a key was renamed did with the value all that a run without the rename did.
func SameEffect(unrenamed, renamed *rules.Facts, key string, successors []string) bool {
	readers := func(f *rules.Facts, keys ...string) (found []string) {
		for _, lookup := range f.Trace().Lookups(keys...) {
			value := lookup.Value
			// A stand-in is named after its key, so it counts as the value that it stands for.
			if at := slices.IndexFunc(f.Inputs, func(input given.Input) bool {
				return input.Withheld().StandIn == value && slices.Contains(keys, input.Key)
			}); at >= 0 {
				value = f.Inputs[at].Text
			}
			if lookup.Found() {
				found = append(found, lookup.Role()+" "+f.Subject(lookup.Key).Canonical(value))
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
		return len(renamed.Trace().Lookups(successor)) > 0 && len(readers(renamed, successor)) == 0
	})
}
