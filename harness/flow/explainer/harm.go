package explainer

import (
	"context"
	"slices"
	"strings"

	"flinklab/harness/analysis/culprit"
	"flinklab/harness/analysis/inforce"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
)

// This file holds a trial against the run without its fixes, since a fix may change what it names and nothing else.

// base is the first run that got as far as a job, and the problems whose edits it needed for that.
type base struct {
	*Result
	needed []*problem
}

func (f *fixer) noteBase(run *Result, had []*problem) {
	if f.base.Result == nil && run.Runs != nil && run.Facts.Refusal() == "" {
		f.base = base{run, had}
	}
}

// sideEffects is what a trial changed beyond the values that its fixes name.
type sideEffects struct {
	// follow has what Flink works out from those values, or begins to use with them. harm has all the rest.
	follow, harm []inforce.Change
	// swept has what a job that ran gets from the file or the cluster which a fix has given it.
	swept []inforce.Change
}

func (f *fixer) sideEffects(trial *Result, had []*problem) (s sideEffects) {
	var meant, edited []string
	for _, p := range had {
		r := p.Remedies[0]
		edited = append(append(edited, p.Key), r.Keys...)
		for _, edit := range r.Edits {
			edited = append(append(edited, edit.At.Key), edit.Keys...)
		}
		if !slices.Contains(f.base.needed, p) {
			meant = append(meant, r.Keys...)
		}
	}
	after := trial.Facts.Side("the run with the fixes")
	for _, change := range inforce.Compare(f.original.Facts.WithoutRun().Side(""), after).InFiles {
		// The lines of a file that Flink did not read are new as a whole.
		if !change.IsOf(edited...) && change.Before.IsGiven() && (change.After.IsGiven() || f.original.Facts.Flink.Version == trial.Facts.Flink.Version) {
			s.harm = append(s.harm, change)
		}
	}
	if f.base.Result == nil {
		return s
	}
	if f.original != f.base.Result && f.original.Facts.Flink.Version == trial.Facts.Flink.Version {
		s.swept = inforce.Compare(f.original.Facts.Side(""), f.base.Facts.Side("")).Changes
	}
	for _, change := range inforce.Compare(f.base.Facts.Side("the run without the fixes"), after).Changes {
		switch {
		case change.IsOf(meant...):
		case len(meant) > 0 && change.IsDerived():
			s.follow = append(s.follow, change)
		default:
			s.harm = append(s.harm, change)
		}
	}
	return s
}

// dropHarmful finds the fixes that do harm, by trials without them, and takes them out.
func (f *fixer) dropHarmful(ctx context.Context, try trier, had []*problem, harm []inforce.Change) (err error) {
	suspects := slices.DeleteFunc(slices.Clone(had), func(p *problem) bool { return slices.Contains(f.base.needed, p) })
	// What the loader reads otherwise can only come from an edit to its file.
	if ofFile := only(had, func(p *problem) bool { return p.edits(given.SpanOf(harm[0].After.From.Origin).Path, patch.Convert) }); len(ofFile) > 0 || len(suspects) == 0 {
		suspects = slices.Concat(ofFile, only(had, func(*problem) bool { return len(ofFile) == 0 }))
	}
	for _, p := range culprit.Fewest(suspects, func(without []*problem) bool {
		draft, _, rest := f.apply(func(p *problem) bool { return !slices.Contains(without, p) })
		var trial *Result
		if err == nil {
			trial, err = try(ctx, draft)
		}
		return err != nil || trial.Facts.Refusal() == "" && len(f.sideEffects(trial, rest).harm) == 0
	}) {
		p.settle("it is not in the patch, since it also changes " + listed(harm))
	}
	return err
}

func (p *problem) edits(path string, op patch.Op) bool {
	return slices.ContainsFunc(p.Remedies[0].Edits, func(edit patch.Edit) bool { return edit.Op == op && edit.At.Span.Path == path })
}

// nameWhatFollows tells each fix what else moves. With several that give a value, a run cannot tell whose doing that is.
func nameWhatFollows(had []*problem, effects sideEffects, facts *rules.Facts) {
	givers := only(had, func(p *problem) bool { return len(p.Remedies[0].Keys) > 0 })
	bearsOn := func(change inforce.Change) func(*problem) bool {
		return func(p *problem) bool {
			return slices.ContainsFunc(p.Remedies[0].Keys, func(key string) bool { return facts.MayBearOn(key, change.Key) })
		}
	}
	for _, p := range had {
		own := only(effects.follow, func(change inforce.Change) bool {
			return bearsOn(change)(p) || slices.Contains(givers, p) && !slices.ContainsFunc(givers, bearsOn(change))
		})
		if p.Remedies[0].IsSweeping() {
			own = append(own, effects.swept...)
		}
		if len(own) > 0 {
			p.addDetail(map[bool]string{true: "with the fixes", false: "with it"}[len(givers) > 1] + ", Flink also changes " + listed(own))
		}
	}
}

func listed(changes []inforce.Change) string {
	var each []string
	for _, change := range changes {
		each = append(each, change.String())
	}
	return strings.Join(each, ", ")
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
