package explainer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/intake"
	"flinklab/harness/input/patch"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/run/lab"
)

// mostTrials is how many runs may be spent on finding fixes that work.
const mostTrials = 6

// problem is a finding, and the remedies that are still worth a try. The first is the one that is being tried.
type problem struct {
	finding  *verdict.Finding
	remedies []explain.Remedy
	// settled means that the remedy is out of the trials, and its fix says why.
	settled bool
	// unquotable means that the remedy is tried, but would put a secret into the patch.
	unquotable bool
	// effect judges the first remedy, where more is asked of it than that the problem is gone.
	effect func(trial explain.Explanation) explain.Effect
}

// fixer edits copies of the user's inputs and runs them, until each problem has a remedy that works or has none left.
type fixer struct {
	*Explainer
	lab      *lab.Lab
	folder   evidence.Folder
	problems []*problem
	later    []*verdict.Finding
	trials   int
	tried    []patch.Edit // in the last trial
	// title names a trial in the progress, and trialsDir holds their evidence.
	title, trialsDir string
	// isOwn chooses, among the problems that a trial is first to show, those that are to be fixed.
	isOwn func(trial explain.Explanation, finding int) bool
	// clear gives the user's own text for one that was hidden.
	clear map[string]string
}

func (e *Explainer) newFixer(l *lab.Lab, folder evidence.Folder) *fixer {
	return &fixer{
		Explainer: e, lab: l, folder: folder, clear: map[string]string{},
		title: "Trying the fixes", trialsDir: evidence.TrialsDir, isOwn: func(explain.Explanation, int) bool { return true },
	}
}

// fix tries the fixes of a result's problems, and writes the patch.
func (e *Explainer) fix(ctx context.Context, l *lab.Lab, result *Result) (later []verdict.Finding, written *verdict.Patch, err error) {
	l.TakeCachedPatch()
	f := e.newFixer(l, result.Folder)
	f.learn(result)
	for i := range result.Findings {
		if _, remedies := result.Cause(i); remedies != nil {
			f.problems = append(f.problems, &problem{finding: &result.Findings[i], remedies: remedies})
		}
	}
	last, err := f.search(ctx, result)
	// What was tried for the job's code is no part of the patch, so the patch has yet to run by itself.
	if err == nil && f.settleCode() {
		last, err = f.search(ctx, result)
	}
	if err == nil && (last.Refusal() == "" || result.Refusal() != "") {
		written, err = f.writePatch()
	}
	for _, finding := range f.later {
		later = append(later, *finding)
	}
	return later, written, err
}

func (f *fixer) learn(result *Result) {
	for i, input := range result.brief.Inputs {
		if shown := result.shown.Inputs[i].Text; secret.HasToken(shown) {
			f.clear[patch.Unquoted(shown)], f.clear[shown] = patch.Unquoted(input.Text), input.Text
		}
	}
}

// search runs trials until one changes nothing. It gives the last run, which is the first if no edit could be made.
func (f *fixer) search(ctx context.Context, first *Result) (*Result, error) {
	for last, most := first, f.trials+mostTrials; ; {
		draft, edits := f.apply(func(*problem) bool { return true })
		if len(edits) == 0 || reflect.DeepEqual(edits, f.tried) || ctx.Err() != nil {
			return last, ctx.Err()
		}
		var err error
		if last, err = f.try(ctx, draft); err != nil {
			return first, err
		}
		changed := f.judge(last)
		if f.trials >= most {
			f.giveUp()
			return last, nil
		}
		// An edit that failed may have caused problems of its own, which go with it.
		if !changed && !f.addLater(last, draft) {
			return last, nil
		}
	}
}

// apply makes the edits of each problem's present remedy. One that cannot be made is left to the user.
func (f *fixer) apply(wanted func(*problem) bool) (draft patch.Draft, made []patch.Edit) {
	draft = f.draft()
	for _, p := range f.problems {
		if p.settled || !wanted(p) {
			continue
		}
		r := p.remedies[0]
		edits := slices.DeleteFunc(slices.Clone(r.Edits), func(e patch.Edit) bool {
			return slices.ContainsFunc(made, func(other patch.Edit) bool { return reflect.DeepEqual(e, other) })
		})
		next, err := f.edit(draft, edits)
		switch {
		case len(r.Edits) == 0 && r.InCode:
			p.settle("it is an edit to your code")
		case len(r.Edits) == 0:
			if r.Untried == "" && p.finding.Severity == verdict.Problem {
				r.Untried = "it is not in the patch"
			}
			p.settle(r.Untried)
		case err != nil:
			p.settle("it is not in the patch, since " + err.Error())
		default:
			alone, _ := f.edit(f.draft(), r.Edits)
			p.unquotable = slices.ContainsFunc(alone.Quoted(), f.lab.Secrets().MayHoldSecret)
			draft, made = next, append(made, edits...)
		}
	}
	return draft, made
}

// edit makes edits with the user's own values, where findings have tokens.
func (f *fixer) edit(draft patch.Draft, edits []patch.Edit) (patch.Draft, error) {
	edits = slices.Clone(edits)
	for i := range edits {
		e := &edits[i]
		for _, text := range []*string{&e.At.Text, &e.Text} {
			if own, known := f.clear[*text]; known {
				*text = own
			}
		}
		if secret.HasToken(e.Text + strings.Join(e.Words, "")) {
			return draft, errors.New("its value is hidden")
		}
	}
	return draft.With(edits...)
}

func (p *problem) settle(why string) {
	p.settled, p.finding.Fix = true, &verdict.Fix{Text: p.remedies[0].Text, Detail: why}
}

// edited is an explainer of the edited inputs.
func (e *Explainer) edited(draft patch.Draft) (*Explainer, error) {
	options := e.options
	options.Save, options.Fix, options.Edited = "", false, map[string]intake.Edited{}
	for path, file := range draft.Files() {
		options.Edited[path] = intake.Edited(file)
	}
	var err error
	if options.Args, options.Session, err = draft.Typed(); err != nil {
		return nil, err
	}
	return Read(options)
}

func (f *fixer) try(ctx context.Context, draft patch.Draft) (*Result, error) {
	f.trials++
	_, f.tried = f.apply(func(*problem) bool { return true })
	f.lab.Note(f.title)
	trial, err := f.edited(draft)
	var result *Result
	if err == nil {
		result, err = trial.explain(ctx, f.lab.Another(f.folder.Path(fmt.Sprintf("%s/%d", f.trialsDir, f.trials))))
	}
	if err != nil {
		return nil, fmt.Errorf("the submission could not be run with the fixes: %s", err.Error()) // It is not the user's input that is bad.
	}
	f.learn(result)
	return result, nil
}

// judge marks each fix by what a trial showed. A problem that persists gets its next remedy.
func (f *fixer) judge(trial *Result) (changed bool) {
	for _, p := range f.problems {
		if p.settled {
			continue
		}
		r := p.remedies[0]
		effect := trial.EffectOf(*p.finding, r)
		if p.effect != nil {
			effect = p.effect(trial.Explanation)
		}
		p.finding.Fix = &verdict.Fix{Text: r.Text, Verified: effect.Works, Detail: effect.Detail}
		switch {
		case effect.Persists && len(p.remedies) > 1:
			p.remedies, p.effect, changed = p.remedies[1:], nil, true
			p.finding.Fix = &verdict.Fix{Text: p.remedies[0].Text, Detail: untried}
		case effect.Persists:
			p.settled, changed = true, true
		case p.unquotable:
			p.finding.Fix.Detail = strings.TrimPrefix(effect.Detail+"; it is not in the patch, since its line may hold a secret", "; ")
		}
	}
	return changed
}

const untried = "no run was left to try it"

func (f *fixer) giveUp() {
	for _, p := range f.problems {
		p.settled = p.settled || p.finding.Fix.Detail == untried
	}
}

// settleCode takes the remedies for the job's code out of the trials, and reports whether there were any.
func (f *fixer) settleCode() (found bool) {
	for _, p := range f.problems {
		if !p.settled && p.remedies[0].InCode {
			why := "it is an edit to your code"
			if p.finding.Fix.Verified {
				why += "; in the new place, " + p.finding.Fix.Detail
			}
			p.settle(why)
			found = true
		}
	}
	return found
}

// writePatch writes fix.patch, even if it is empty. Only its owner may read it, since its lines are the user's own.
func (f *fixer) writePatch() (*verdict.Patch, error) {
	draft, _ := f.apply(func(p *problem) bool { return !p.unquotable })
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	diff, in := draft.Diff(here)
	if err := os.WriteFile(f.folder.Path(evidence.PatchFile), []byte(diff), 0o600); err != nil || diff == "" {
		return nil, err
	}
	return &verdict.Patch{File: evidence.PatchFile, In: fromHere(in)}, nil
}
