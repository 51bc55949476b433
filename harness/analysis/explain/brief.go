// Package explain says what became of each setting of a user's own submission, and why.
// It is a pure function of the saved evidence, and knows no order among the layers.
package explain

import (
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// The kinds of finding, beside those that reports know: see verdict.NotTested and verdict.Refused.
const (
	Overridden  = "overridden"
	TooLate     = "too-late"
	WrongSide   = "wrong-side"
	Dropped     = "dropped"
	NeverRead   = "never-read"
	AfterJar    = "after-jar"
	IgnoredLine = "ignored-line"
	IgnoredFile = "ignored-file"
	UnknownKey  = "unknown-key"
	OldName     = "old-name"
	Deprecated  = "deprecated"
	BareNumber  = "bare-number"
	Rounded     = "rounded"
	Adjusted    = "adjusted"
	Split       = "split"
	BadValue    = "bad-value"
	Removed     = "removed"
)

// Brief is what the user gave.
type Brief struct {
	// JobNotRun says why a test job stands in for the user's.
	JobNotRun string `json:"job_not_run,omitempty"`
	// ImageNotRun says what stands in for the image that the user's containers name.
	ImageNotRun string   `json:"image_not_run,omitempty"`
	Inputs      []Input  `json:"inputs"`
	Assumptions []string `json:"assumptions"`
	// Objects gives the origin of each object that Kubernetes gets, by its kind and name.
	Objects map[string]string `json:"objects,omitempty"`
}

// Input is one setting as the user wrote it, or a line that was meant for one.
type Input struct {
	experiment.Value
	Spelling string `json:"spelling,omitempty"` // of its option, such as -ys
	Typed    string `json:"typed,omitempty"`    // the value as written, where Flink adds a unit
	ResetAt  string `json:"reset_at,omitempty"` // where a RESET follows its SET

	// Kind is set for what is not among the layers of the run: a kind of finding, with its reason and advice.
	Kind   string `json:"kind,omitempty"`
	Reason string `json:"reason,omitempty"`
	Advice string `json:"advice,omitempty"`
	// Inferred means that Kind is flinklab's own reading, and not the answer of Flink's classes or of the run.
	Inferred bool `json:"inferred,omitempty"`
	// To lists the processes whose containers are given the value, where containers have their own.
	To []experiment.Role `json:"to,omitempty"`
	// StandIn is what Flink got in place of the value.
	StandIn string `json:"stand_in,omitempty"`
	// MayBeTheJobs marks an argument after the jar that looks like an option of Flink's, and that the job may read itself.
	MayBeTheJobs bool `json:"may_be_the_jobs,omitempty"`
	// Ignored marks an option that Flink's client accepts and has no use for. It says why.
	Ignored string `json:"ignored,omitempty"`
	// Stray is the word after the value, which was meant as its rest and which Flink takes for the jar.
	Stray string `json:"stray,omitempty"`
	// Partial means that the rest of the value was tested.
	Partial bool `json:"partial,omitempty"`
}

// StoodIn is the reason for not testing a setting that points at something outside.
func StoodIn(target string) string { return "points at " + target + ", outside the sandbox" }

// IsGivenAsText reports whether Flink gets the value as a text that is known, though a run may have to put a stand-in in its place.
func (input Input) IsGivenAsText() bool {
	isKnown := input.Kind == "" || input.Kind == verdict.NotTested && input.Advice == "" && !input.Partial && !input.MayBeTheJobs
	return isKnown && input.Layer != setting.With && input.Layer != setting.PodTemplate
}
