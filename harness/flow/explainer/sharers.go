package explainer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/input/patch"
)

// Other is a further job of the repository that reads some file of this one's.
type Other struct {
	Name    string
	Options Options
	Read    []string
}

// tryOnOthers runs each other job that reads an edited file, without the fixes and with them.
// It takes out the fixes that harm one, and reports whether there were any.
func (f *fixer) tryOnOthers(ctx context.Context) (heldBack bool) {
	draft, _, had := f.apply(func(*problem) bool { return true })
	verified, unverified := map[*problem][]string{}, map[*problem][]string{}
	for i, other := range f.options.Others {
		touching := only(had, func(p *problem) bool {
			return slices.ContainsFunc(p.Remedies[0].Edits, func(edit patch.Edit) bool { return slices.Contains(other.Read, edit.At.Span.Path) })
		})
		if len(touching) == 0 || ctx.Err() != nil {
			continue
		}
		f.lab.Note(fixesTitle + " on " + other.Name)
		harm, isAnswered := f.harmTo(ctx, other, draft, touching, f.folder.Path(fmt.Sprintf("%s/other-%d-%d", f.trialsDir, f.trials, i+1)))
		for _, p := range touching {
			switch {
			case harm != "":
				p.settle(fmt.Sprintf("it is not in the patch, since with the fixes to its file %s %s", other.Name, harm))
			case isAnswered:
				verified[p] = append(verified[p], other.Name)
			default:
				unverified[p] = append(unverified[p], other.Name)
			}
		}
		if harm != "" {
			return true
		}
	}
	for p, names := range verified {
		p.addDetail("it changes nothing else for " + strings.Join(names, ", "))
	}
	for p, names := range unverified {
		p.addDetail("it could not be tried on " + strings.Join(names, ", "))
	}
	return false
}

// harmTo has no answer for a job that runs on neither side.
func (f *fixer) harmTo(ctx context.Context, other Other, draft patch.Draft, had []*problem, out string) (harm string, isAnswered bool) {
	l := f.lab.Apart()
	run := func(edited map[string]patch.Edited, side string) (*Result, error) {
		other.Options.Edited, other.Options.skipBlame = edited, true
		e, err := Read(other.Options)
		if err != nil {
			return nil, err
		}
		return e.explain(ctx, l.Another(out+"/"+side))
	}
	before, err := run(nil, "before")
	if err != nil {
		return "", false
	}
	after, err := run(draft.Edited(), "after")
	if err != nil || after.Facts.Refusal() != "" {
		if before.Facts.Refusal() != "" {
			return "", false
		}
		return "no longer runs", true
	}
	theirs := fixer{original: before}
	theirs.noteBase(before, nil)
	if changes := theirs.sideEffects(after, had).harm; len(changes) > 0 {
		return "also gets " + listed(changes), true
	}
	return "", true
}
