// Package bisect finds two neighbouring releases between which a scenario's result changes. Its caller runs the releases.
package bisect

import (
	"cmp"
	"slices"

	"flinklab/harness/analysis/diff"
)

// Answer says how a release's result stands to that of the old end.
type Answer string

// The answers.
const (
	Same       Answer = "same"
	Changed    Answer = "changed"
	PassedOver Answer = "passed-over" // the release could not be had, or left the question open
)

// Step is one release that was tried.
type Step struct {
	Flink  string `json:"flink"`
	Answer Answer `json:"answer"`
	Reason string `json:"reason,omitempty"` // why it was passed over
}

// InWords ends a sentence that starts with the release.
func (s Step) InWords(old string) string {
	switch s.Answer {
	case Same:
		return "behaves as " + old + " does"
	case Changed:
		return "differs from " + old
	}
	return "is passed over: " + s.Reason
}

// Result is the outcome of a search.
type Result struct {
	LastSame string `json:"last_same"`
	// FirstChanged is empty if the new end was not seen to differ.
	FirstChanged string `json:"first_changed"`
	// Untested lists the releases between those two. They were passed over, so any of them may be the first to differ.
	Untested []string `json:"untested_between"`
	// Steps are in the order in which they were run. The first is the old end.
	Steps []Step `json:"steps"`
	// CacheOnly says why only the releases in the cache were searched, if so.
	CacheOnly string `json:"cache_only,omitempty"`
}

// Search narrows the change down, given the step of the new end and the releases between the ends, the oldest first.
// If try fails, the result holds what was known until then.
func Search(old string, between []string, newEnd Step, try func(release string) (Step, error)) (Result, error) {
	result := Result{LastSame: old, Untested: []string{}, Steps: []Step{{Flink: old, Answer: Same}, newEnd}}
	switch newEnd.Answer {
	case Same:
		result.LastSame = newEnd.Flink
		return result, nil
	case PassedOver:
		return result, nil
	}
	result.FirstChanged, result.Untested = newEnd.Flink, append(result.Untested, between...)
	passedOver := map[string]bool{}
	for {
		open := slices.DeleteFunc(slices.Clone(result.Untested), func(release string) bool { return passedOver[release] })
		if len(open) == 0 {
			return result, nil
		}
		release := open[len(open)/2]
		step, err := try(release)
		if err != nil {
			return result, err
		}
		result.Steps = append(result.Steps, step)
		switch at := slices.Index(result.Untested, release); step.Answer {
		case Same:
			result.LastSame, result.Untested = release, result.Untested[at+1:]
		case Changed:
			result.FirstChanged, result.Untested = release, result.Untested[:at]
		default:
			passedOver[release] = true
		}
	}
}

// StepOf answers for a release, from its diff against the old end. Sought are the changes between the two ends.
// A release is the same only if it left nothing undecided, and skipped nothing in which the ends differ.
func StepOf(release string, changes, sought []diff.Change) Step {
	if slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Fails }) {
		return Step{Flink: release, Answer: Changed}
	}
	for _, gap := range changes {
		hidesSought := slices.ContainsFunc(sought, func(c diff.Change) bool {
			return c.Fails && c.Scenario == gap.Scenario && c.Mode == gap.Mode && (gap.Key == "" || c.Key == "" || gap.Key == c.Key)
		})
		if gap.Kind.Unsettled() || hidesSought {
			return Step{Flink: release, Answer: PassedOver, Reason: cmp.Or(gap.Detail, "it left a case undecided")}
		}
	}
	return Step{Flink: release, Answer: Same}
}
