package explain

import (
	"cmp"
	"fmt"
	"slices"

	"flinklab/harness/input/patch"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// Review is what the run's own evidence cannot tell of its findings: their files and lines, and what became of their fixes.
type Review struct {
	Findings []verdict.Finding `json:"findings"`
	// Later holds the problems that showed only once others had been fixed.
	Later []verdict.Finding `json:"later,omitempty"`
	Patch *verdict.Patch    `json:"patch,omitempty"`
}

func (e *Explanation) addReview(folder evidence.Folder) error {
	var review Review
	if !folder.Has(evidence.ReviewFile) {
		return nil
	}
	if err := folder.ReadJSON(evidence.ReviewFile, &review); err != nil {
		return err
	}
	for i, f := range e.Findings {
		at := slices.IndexFunc(review.Findings, func(seen verdict.Finding) bool {
			return seen.Kind == f.Kind && seen.Key == f.Key && seen.Origin == f.Origin && seen.Value == f.Value
		})
		if at >= 0 {
			seen := review.Findings[at]
			e.Findings[i].File, e.Findings[i].Line, e.Findings[i].Fix = seen.File, seen.Line, cmp.Or(seen.Fix, f.Fix)
		}
	}
	e.Findings, e.Patch = slices.Concat(e.Findings, review.Later), review.Patch
	return nil
}

// Cause gives the input behind one of the run's own findings, and its remedies, the likeliest first.
func (e Explanation) Cause(finding int) (Input, []Remedy) {
	c := e.from.causes[finding]
	return c.input, c.remedies
}

// Refusal is Flink's message if it refused the submission, or the reason why the run has no answer. It is empty if the job ran.
func (e Explanation) Refusal() string {
	run := e.from.run
	if run.Ending == "" && run.Outcome != verdict.Error {
		return ""
	}
	return cmp.Or(run.Cause.Root, run.Reason)
}

// Effect is what a run showed of a remedy.
type Effect struct {
	// Persists means that the problem is still there. Works means that it was seen to be gone. A run may show neither.
	Persists, Works bool
	Detail          string
}

// EffectOf says what this run, which had the remedy's edits, shows of a problem of an earlier run.
func (e Explanation) EffectOf(problem verdict.Finding, r Remedy) Effect {
	isAbout := func(f verdict.Finding) bool {
		return slices.Contains(r.Keys, f.Key) && (r.Value == "" || e.from.subject(f.Key).Equal(f.Value, r.Value))
	}
	for _, f := range only(e.Findings, func(f verdict.Finding) bool { return f.Severity == verdict.Problem }) {
		same := f.Kind == problem.Kind && f.Key == problem.Key && f.Value == problem.Value && (f.Key != "" || f.Message == problem.Message)
		// The call is still in the code, and its value ties with the one that was added.
		if same && !r.InCode || isAbout(f) && !same {
			return Effect{Persists: true, Detail: "with it, " + f.Message}
		}
	}
	if refusal := e.Refusal(); refusal != "" {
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
			return Effect{Persists: r.InCode && slices.ContainsFunc(e.Findings, func(f verdict.Finding) bool { return isAbout(f) && f.NoEffect }), Detail: detail}
		}
		claim = fmt.Sprintf("%s %s", cmp.Or(r.Value, s.Value), s.Claim())
	}
	return Effect{Works: true, Detail: claim}
}

// counts finds the setting in which a remedy's value won under this key. A value that is not known is told by the layer that was edited.
func (e Explanation) counts(key string, r Remedy) (verdict.Setting, bool) {
	subject := e.from.subject(key)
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

// ForRemoved gives the remedies of a key that the release no longer has.
func (e Explanation) ForRemoved(input Input) []Remedy { return e.from.remediesForRemoved(input) }

// Inputs lists all that the user gave, and what the job's code set.
func (e Explanation) Inputs() []Input { return e.from.inputs }

// Subject is the setting that a key competes for.
func (e Explanation) Subject(key string) witness.Subject { return e.from.subject(key) }

// Lookups lists every look-up of the keys, in any process.
func (e Explanation) Lookups(keys ...string) []witness.Event { return e.from.trace.Lookups(keys...) }

// RunsUsersJob reports whether a jar or a Python job of the user's was submitted, for which a test job could stand in.
func (e Explanation) RunsUsersJob() bool {
	return !e.from.setup.Job().Scripted && !e.from.setup.Job().SQLClient
}

// Measure gives what the first job's cluster did about a measured setting, whether or not anyone set it.
func (e Explanation) Measure(key string) (value string, evidence []string, measured bool) {
	subject := e.from.subject(key)
	if e.from.seen == nil || subject.Entry == nil {
		return "", nil, false
	}
	measurement, err := subject.Measure(e.from.seen)
	for _, file := range measurement.Evidence {
		evidence = append(evidence, e.from.file(file))
	}
	return measurement.Value, evidence, err == nil
}
