package explainer

import (
	"context"
	"slices"
	"strings"

	"flinklab/harness/analysis/culprit"
	"flinklab/harness/analysis/inforce"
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
}

func (f *fixer) sideEffects(trial *Result, had []*problem) (s sideEffects) {
	var meant, edited []string
	isSweeping := false
	for _, p := range had {
		r := p.Remedies[0]
		edited = append(append(edited, p.Key), r.Keys...)
		for _, edit := range r.Edits {
			edited = append(append(edited, edit.At.Key), edit.Keys...)
		}
		if !slices.Contains(f.base.needed, p) {
			meant, isSweeping = append(meant, r.Keys...), isSweeping || r.IsSweeping()
		}
	}
	after := trial.Facts.Side("the run with the fixes")
	for _, change := range inforce.Compare(f.original.Facts.WithoutRun().Side(""), after).InFiles {
		// The lines of a file that Flink did not read are new as a whole.
		if !change.IsOf(edited...) && change.Before.IsGiven() && (change.After.IsGiven() || f.original.Facts.Flink.Version == trial.Facts.Flink.Version) {
			s.harm = append(s.harm, change)
		}
	}
	if f.base.Result == nil || f.base.Result == trial {
		return s
	}
	for _, change := range inforce.Compare(f.base.Facts.Side("the run without the fixes"), after).Changes {
		switch {
		case change.IsOf(meant...):
		case isSweeping || len(meant) > 0 && change.IsDerived():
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

// nameWhatFollows tells each fix that gives a value what else moves. With several such fixes, a run cannot tell whose doing that is.
func nameWhatFollows(had []*problem, follow []inforce.Change, isPhysical func(key string) bool) {
	givers := only(had, func(p *problem) bool { return len(p.Remedies[0].Keys) > 0 || p.Remedies[0].IsSweeping() })
	sizes := func(p *problem) bool { return slices.ContainsFunc(p.Remedies[0].Keys, isPhysical) }
	for _, p := range givers {
		own := only(follow, func(change inforce.Change) bool {
			return change.Physical == sizes(p) || !slices.ContainsFunc(givers, func(other *problem) bool { return change.Physical == sizes(other) })
		})
		with := "with it"
		if len(only(givers, func(other *problem) bool { return sizes(other) == sizes(p) })) > 1 {
			with = "with the fixes"
		}
		if len(own) > 0 && !p.settled {
			p.Fix.Detail = strings.TrimPrefix(p.Fix.Detail+"; "+with+", Flink also changes "+listed(own), "; ")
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
