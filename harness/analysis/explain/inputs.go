package explain

import (
	"cmp"
	"slices"
	"strings"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/standin"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
)

// addCodeInputs adds what a user's job set to the inputs.
func (sub *submission) addCodeInputs(values []witness.CodeValue) {
	for _, value := range values {
		input := Input{Value: value.Value}
		standIn, outside := standin.On(sub.setup.Mode.Spec().Platform, value.Key, value.Text)
		switch {
		case outside:
			input.Kind, input.Reason = verdict.NotTested, StoodIn(standIn.Target)
		case strings.HasPrefix(value.Text, witness.Masked):
			input.Kind, input.Reason = verdict.NotTested, "holds a secret, so its value was not saved"
		}
		// A job may keep its own parameters in a Configuration.
		if sub.catalogue.Has(value.Key) || sub.looksLikeOption(value.Key) {
			sub.inputs = append(sub.inputs, input)
		}
		// It may also take a setting from its arguments, which then counts as code.
		subject := sub.subject(value.Key)
		sub.inputs = slices.DeleteFunc(sub.inputs, func(other Input) bool {
			return isProgramArgument(other) && slices.Contains(subject.Keys, other.Key) && subject.Equal(other.Text, value.Text)
		})
	}
}

func isProgramArgument(input Input) bool { return input.Kind == AfterJar || input.MayBeTheJobs }

// isUntested reports whether the run lacked a value that Flink would have had.
func (input Input) isUntested() bool {
	return input.Kind == verdict.NotTested && !input.Partial && !input.MayBeTheJobs
}

// hideUntestedMemory leaves out the TaskManager's sizes if one of the user's was missing, since all the parts depend on each other.
func (sub *submission) hideUntestedMemory() {
	if slices.ContainsFunc(sub.inputs, func(input Input) bool {
		option, _ := sub.catalogue.Lookup(input.Key)
		return input.isUntested() && strings.HasPrefix(cmp.Or(option.Key, input.Key), "taskmanager.memory.")
	}) {
		sub.run.TaskManager = nil
	}
}

// markRivalsOfUntested marks the rivals of a value that was not tested, since any of them might have lost to it.
func (sub *submission) markRivalsOfUntested() {
	untested := map[string]Input{}
	for _, input := range sub.inputs {
		if input.isUntested() {
			untested[sub.subjectOf(input).Name] = input
		}
	}
	for i, input := range sub.inputs {
		if rival, found := untested[sub.subjectOf(input).Name]; found && input.Kind == "" {
			sub.inputs[i].Kind, sub.inputs[i].Reason = verdict.NotTested, "competes with the value at "+rival.Origin+", which was not tested"
		}
	}
}

// watches has one for each setting that the user gave or meant to give, unless some value of it was not tested.
// The target only names the mode.
func (sub *submission) watches() []experiment.Watch {
	done := map[string]bool{"": true, cmdline.KeyTarget: true}
	for _, input := range sub.inputs {
		if input.isUntested() {
			done[sub.subjectOf(input).Name] = true
		}
	}
	var watches []experiment.Watch
	for _, input := range sub.inputs {
		input.Key = strings.TrimPrefix(input.Key, "\ufeff")
		name := sub.subjectOf(input).Name
		_, removed := sub.catalogue.Removed(input.Key)
		if !done[name] && !removed && (input.Kind == "" || (input.Kind != verdict.NotTested && sub.catalogue.Has(input.Key))) {
			watches, done[name] = append(watches, experiment.Watch{Key: witness.KeyOf(input.Value)}), true
		}
	}
	return watches
}

func (sub *submission) standIns() []experiment.Value {
	var values []experiment.Value
	for _, input := range sub.inputs {
		if input.StandIn != "" {
			values = append(values, experiment.Value{Layer: input.Layer, Key: input.Key, Text: input.StandIn, Origin: input.Origin})
		}
	}
	return values
}
