package explain

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Reading is what the classes of a release say of a submission, with no cluster. An input is named by its index in the brief.
type Reading struct {
	// Parses says, of each input that was asked about, whether its option takes the value.
	Parses   map[int]bool
	Refusals []Refusal
	// Actions are those of bin/flink, and Targets those that it can submit to.
	Actions, Targets []string
	// InJar lists the unknown keys that the job's own classes hold.
	InJar []string
}

// Refusal is a failure of Flink's classes, with the inputs that it comes from.
type Refusal struct {
	Message string
	Inputs  []int
	// Origin is its place, if it has no inputs.
	Origin string
	// Unless says what could yet avert it in a real submission.
	Unless string
}

const onlyExplain = "Only `flinklab explain` can tell which value wins, and what your code sets."

// Check makes the findings that need no run. It calls nothing a problem that a run might find in force.
func Check(flink verdict.Artefact, setup experiment.Setup, brief Brief, command string, reading Reading) Explanation {
	sub := &submission{
		run: &verdict.Run{Mode: string(setup.Mode)}, setup: setup, trace: &witness.Trace{}, flink: flink, catalogue: flink.Catalogue, inputs: brief.Inputs,
	}
	if action := setup.Action; action != "" && !slices.Contains(reading.Actions, action) {
		sub.problem(Input{Value: experiment.Value{Text: action, Origin: command}}, verdict.Refused, fmt.Sprintf("%q %s of bin/flink in Flink %s", action, noAction, flink.Version))
	}
	for _, refusal := range reading.Refusals {
		sub.reportRefusal(refusal)
	}
	for i, input := range sub.inputs {
		from := len(sub.findings)
		known := sub.checkKey(input)
		if !known && len(sub.findings) > from {
			sub.weighUnknown(&sub.findings[from], reading)
		}
		option, isOption := sub.catalogue.Lookup(input.Key)
		switch parses, asked := reading.Parses[i]; {
		case input.Stray != "":
			sub.checkSplit(input)
		case asked && !parses:
			sub.problem(input, BadValue, "Flink cannot read this as "+option.Describe())
		case isOption && input.Kind == "" && input.Layer != setting.With && input.Layer != setting.PodTemplate:
			sub.checkUnit(input, option)
		}
		switch {
		case input.Ignored != "":
			sub.reportIfLost(input, Dropped, input.Ignored)
		case input.Kind != "" && !input.IsGivenAsText():
			sub.reportOutsideRun(input)
		case input.Key == cmdline.KeyTarget && input.Kind == "":
			sub.checkTarget(input, reading.Targets)
		case known && len(reading.Refusals) == 0:
			sub.checkRepeated(i)
		}
	}
	for i, f := range sub.findings {
		if f.Basis == verdict.Inferred {
			sub.findings[i].Severity = verdict.Note
		}
	}
	sub.proposeFixes()
	return Explanation{Findings: sub.findings, Assumptions: append([]string{onlyExplain}, brief.Assumptions...), from: sub}
}

func (sub *submission) reportRefusal(refusal Refusal) {
	inputs := []Input{{Value: experiment.Value{Origin: refusal.Origin}}}
	if len(refusal.Inputs) > 0 {
		inputs = nil
	}
	for _, i := range refusal.Inputs {
		inputs = append(inputs, sub.inputs[i])
	}
	for _, input := range inputs {
		if input.Inferred = false; refusal.Unless == "" {
			sub.problem(input, verdict.Refused, refusal.Message)
		} else {
			sub.note(input, verdict.NotTested, fmt.Sprintf("Flink will refuse unless %s: %s", refusal.Unless, refusal.Message))
		}
	}
}

// weighUnknown decides, with no run to ask, whether a key that is no option could be one that the job reads.
func (sub *submission) weighUnknown(f *verdict.Finding, reading Reading) {
	if f.Kind != UnknownKey && f.Kind != Removed {
		return
	}
	const several = 5
	parts := strings.SplitAfterN(f.Key, ".", 3)
	amongOptions := len(parts) == 3 && len(only(sub.catalogue.Options, func(o setting.Option) bool { return strings.HasPrefix(o.Key, parts[0]+parts[1]) })) >= several
	notAnOption := "not an option of Flink " + sub.flink.Version
	switch {
	case slices.Contains(reading.InJar, f.Key):
		f.Severity, f.NoEffect, f.Message = verdict.Note, false, notAnOption+"; your jar holds this key, so the job may read it itself"
	case f.Kind == Removed || sub.catalogue.Nearest(f.Key) != "":
	case amongOptions:
		f.Severity, f.Basis, f.NoEffect, f.Message = verdict.Problem, verdict.WasObserved, true, notAnOption
	default:
		f.Severity, f.Basis, f.NoEffect, f.Message = verdict.Note, verdict.WasObserved, false, notAnOption+"; it counts only if your own code or a plugin reads it"
	}
}

// reportIfLost makes only a note of a value that may be in force all the same, since the default or another layer gives it too.
func (sub *submission) reportIfLost(input Input, kind, message string) {
	subject := sub.subjectOf(input)
	usual, hasDefault := subject.Default()
	if hasDefault && subject.Equal(usual, input.Text) || slices.ContainsFunc(sub.inputs, func(other Input) bool {
		return other.Value != input.Value && other.Kind == "" && slices.Contains(subject.Keys, other.Key) && subject.Equal(other.Text, input.Text)
	}) {
		sub.note(input, kind, message+"; the same value is given elsewhere, or is the default")
		return
	}
	sub.problem(input, kind, message)
}

func (sub *submission) checkTarget(input Input, targets []string) {
	others := only(sub.inputs, func(other Input) bool { return other.Key == input.Key && other.Text != input.Text })
	if len(others) == 0 && len(targets) > 0 && !slices.Contains(targets, strings.ToLower(input.Text)) && sub.setup.Mode.Spec().HasClient() {
		sub.problem(input, verdict.Refused, "Flink "+sub.flink.Version+" has no such target")
	}
}

// checkRepeated reports a line of a file whose key stands again further down. Flink has loaded such a file, and keeps the last.
func (sub *submission) checkRepeated(i int) {
	input := sub.inputs[i]
	for _, later := range sub.inputs[i+1:] {
		if input.Layer.IsFile() && input.Kind == "" && later.Kind == "" && later.Key == input.Key && later.isBeside(input) && sub.keepsLast(input) {
			sub.reportIfLost(input, Overridden, "the key stands again at "+later.Origin+", and Flink keeps the last")
			return
		}
	}
}

func (sub *submission) keepsLast(input Input) bool {
	return slices.ContainsFunc(sub.setup.Files, func(file experiment.File) bool {
		return file.Layer == input.Layer && conffile.SyntaxOf(file.Name) == conffile.Legacy
	})
}
