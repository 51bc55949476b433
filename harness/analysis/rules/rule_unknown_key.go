package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var unknownKey = Rule{
	Name: "unknown-key", Needs: Release,
	Problems: Docs{UnknownKey: "The key is no option of this release, and nothing read it. It is a problem only if it looks like an option."},
	Remedy:   "Correct the key; the finding names the nearest option.",
	onValue: func(v value) *Finding {
		if !v.isUnknown {
			return nil
		}
		input, message := v.input, v.notAnOption()
		nearest, parts := v.Flink.Catalogue.Nearest(input.Key), strings.SplitAfterN(input.Key, ".", 3)
		found := note(input, UnknownKey, message+"; it counts only if your own code or a plugin reads it")
		switch {
		case strings.EqualFold(nearest, input.Key) && nearest != "":
			found = problem(input, UnknownKey, message+", whose keys are case-sensitive; the nearest is "+nearest)
		case nearest != "":
			found = problem(input, UnknownKey, message+"; the nearest is "+nearest)
		case !v.has(Run): // With no run to ask, a key has to look much like an option.
			if len(parts) == 3 && v.severalStartWith(parts[0]+parts[1], true) {
				found = problem(input, UnknownKey, message)
			}
		case v.LooksLikeOption(input.Key):
			// Code that did not run here may read a key of its own.
			ranWhole := !v.Setup.Job().Scripted && v.Evidence != nil && v.Evidence.Record.Idle == "" && v.Evidence.Record.Failure == nil
			found = problem(input, UnknownKey, message+", and nothing in this run read it").inferredIf(!ranWhole)
		default:
			found.Message += ", which this run did not see"
		}
		if found.Severity == verdict.Problem {
			found.fixedBy(v.remediesForUnknown(nearest)...)
		}
		return v.unlessJarHoldsKey(found)
	},
}

func (v value) notAnOption() string { return "not an option of Flink " + v.Flink.Version }

// unlessJarHoldsKey makes a note of a finding on a key that the job may read itself.
func (v value) unlessJarHoldsKey(found *Finding) *Finding {
	if v.input.Has(given.HeldByJar) {
		found.Severity, found.NoEffect, found.Message = verdict.Note, false, v.notAnOption()+"; your jar holds this key, so the job may read it itself"
	}
	return found
}

func (v value) remediesForUnknown(nearest string) []Remedy {
	input := v.input
	if known, isKnown := setting.Known().Lookup(input.Key); isKnown { // To delete it would be wrong if the user runs that release.
		r := described(removal(input).Text)
		if at := slices.IndexFunc(known.Old, v.Flink.Catalogue.Has); at >= 0 {
			r = rename(input, known.Old[at])
		}
		r.Text = "if you run a Flink that has this key, name it with --flink; otherwise " + r.Text
		return []Remedy{r}
	}
	if nearest == "" {
		return []Remedy{removal(input)}
	}
	if at := slices.IndexFunc(v.Inputs, func(other given.Input) bool { return other.Key == nearest && other.IsBeside(input.Value) }); at >= 0 {
		r := removal(input)
		r.Text += fmt.Sprintf("; %s is set at %s", nearest, v.Inputs[at].Span.Place())
		return []Remedy{r}
	}
	return []Remedy{rename(input, nearest), removal(input)}
}
