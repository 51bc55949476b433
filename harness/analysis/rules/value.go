package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// standing is how a value fared in a run.
type standing int

const (
	notJudged standing = iota // there was no run that could show it
	unwatched                 // it competes for no setting
	inNoJob                   // it was given after the last job
	won                       // in some job, if only at some operators
	lost
)

// value is one input, with all that the facts show of it.
type value struct {
	*Facts
	input   given.Input
	subject witness.Subject
	// isUnknown means that the user typed a key which the release does not have, and which nothing read.
	isUnknown bool

	standing standing
	// setting is that of the job in which the value won, or else of the last in which it competed. job is empty if there is only one.
	setting verdict.Setting
	job     string
	winner  verdict.LayerValue // zero if no layer won
	lookups []witness.Event    // of any of the setting's keys, in any process
	reads   []witness.Event    // those that found this input's value
}

func (f *Facts) valueOf(input given.Input) value {
	v := value{Facts: f, input: input}
	if !f.has(Release) {
		return v
	}
	_, isRemoved := f.Flink.Catalogue.Removed(input.Key)
	v.subject = f.SubjectOf(input)
	v.isUnknown = v.hasOwnKey() && (isRemoved || !f.Flink.Catalogue.Has(input.Key) && !slices.ContainsFunc(f.trace.Lookups(input.Key), witness.Event.Found))
	if !input.IsJudged() || v.isUnknown || f.Evidence == nil || f.Evidence.Record.Failure != nil {
		return v
	}
	v.lookups, v.standing = f.trace.Lookups(v.subject.Keys...), unwatched
	v.reads = only(v.lookups, func(e witness.Event) bool { return v.subject.Saw(e, input.Text) })
	for _, run := range f.Runs {
		for _, s := range run.Settings {
			competes := s.Name == v.subject.Name && slices.ContainsFunc(s.Layers, v.isInput)
			switch {
			case s.Name != v.subject.Name || v.standing == won:
			case competes:
				v.setting, v.job, v.standing = s, run.Job, map[bool]standing{true: won, false: lost}[v.wins(s)]
			case v.standing == unwatched:
				v.setting, v.standing = s, inNoJob
			}
		}
	}
	v.winner, _ = v.setting.WinningValue()
	return v
}

// hasOwnKey reports whether the key is the user's own spelling, in a place where Flink takes it for a key.
func (v value) hasOwnKey() bool {
	return v.input.HasTypedKey() && v.input.Is("", given.Untested, given.NotStarted, given.MayBeTheJobs)
}

func (v value) isInput(l verdict.LayerValue) bool { return isSame(v.input, l) }

func (v value) wins(s verdict.Setting) bool {
	return slices.ContainsFunc(s.Layers, func(l verdict.LayerValue) bool { return l.Won && v.isInput(l) }) ||
		s.Grade == verdict.Measured && slices.ContainsFunc(s.Parts, func(p verdict.Part) bool { return slices.ContainsFunc(p.Sources, v.isInput) })
}

// hasLost reports whether the run decided the setting, and not for this value.
func (v value) hasLost() bool { return v.standing == lost && v.setting.Outcome == verdict.Observed }

func (v value) hasWinner() bool { return v.winner.Layer != "" }

// withheld makes a problem of what the reader or Flink's classes have remarked, if the value is withheld with this effect.
func (v value) withheld(effect given.Effect, kind string, remedies func() []Remedy) *Finding {
	remark := v.input.Withheld()
	if remark.Effect != effect {
		return nil
	}
	return problem(v.input, kind, v.Word(remark.Reason)).advising(v.Word(remark.Advice)).inferredIf(remark.Inferred).fixedBy(remedies()...)
}

// loss makes a problem of a value that lost. Without further remedies, it is tried in other places.
func (v value) loss(kind, message string, evidence ...string) *Finding {
	if v.job != "" && v.subject.IsMeasuredOnJob() {
		message = "it counted in none of the jobs; in " + v.job + ", " + message
	}
	found := problem(v.input, kind, message, append(evidence, v.setting.Evidence...)...)
	if kind != Overridden {
		return found.fixedBy(v.elsewhere(v.input, kind)...)
	}
	// To override what jobs share is how layers are meant to be used.
	layer, winner := v.input.Layer, v.inputOf(v.winner)
	isBase := v.IsShared(v.input.Value) || layer == setting.Properties && winner.Layer.IsCommandLine()
	isUsers := !slices.Contains([]setting.Layer{"", setting.Default, setting.Stock, setting.Harness}, winner.Layer)
	isScoped := layer == setting.OperatorDefaults && winner.Spelling != "" // to a namespace or a version
	if isBase && isUsers && (!v.IsShared(winner.Value) || isScoped || winner.Layer != layer && (layer.IsFile() || layer == setting.OperatorDefaults)) {
		found.Severity = verdict.Note
	}
	if found.Severity == verdict.Note && winner.Layer.IsJobCode() { // Whoever edits the file may not know of that line.
		found.Advice = fmt.Sprintf("other jobs may still use this line; to get %s in this one, change %s", v.input.Text, winner.Span.Place())
	}
	r := v.keepingWinner(v.input)
	r.SuitsAll = winner.Span.Path == v.input.Span.Path
	return found.fixedBy(r)
}

// lossUnlessGivenElsewhere makes only a note of a value that may be in force all the same, where no run can tell.
func (v value) lossUnlessGivenElsewhere(kind, message string, remedies ...Remedy) *Finding {
	usual, hasDefault := v.subject.Default()
	if hasDefault && v.subject.Equal(usual, v.input.Text) || slices.ContainsFunc(v.Inputs, func(other given.Input) bool {
		return other.IsJudged() && slices.Contains(v.subject.Keys, other.Key) && v.subject.Equal(other.Text, v.input.Text) && other.Candidate() != v.input.Candidate()
	}) {
		return note(v.input, kind, message+"; the same value is given elsewhere, or is the default")
	}
	return problem(v.input, kind, message).fixedBy(remedies...)
}

// instead names the winner, and claims no more for it than was seen.
func (v value) instead() string {
	switch verb := v.setting.Claim(); {
	case !v.hasWinner():
		return v.observed() + ", which you did not give, " + verb
	case v.winner.Layer == setting.Default:
		return "the default " + verb + strings.TrimSuffix(": "+v.setting.Value, ": ")
	case v.winner.Layer == setting.With:
		return fmt.Sprintf("the table's %s, %s from %s, %s", v.winner.Key, v.winner.Value, v.inputOf(v.winner).Span.Place(), verb)
	default:
		return fmt.Sprintf("%s from %s %s", v.winner.Value, v.inputOf(v.winner).Span.Place(), verb)
	}
}

func (v value) observed() string {
	return cmp.Or(setting.Humane(v.setting.Observed, v.setting.Unit), "nothing")
}

func placeName(origin string) string {
	if origin == given.CommandLine {
		return "the " + origin
	}
	return origin
}
