package explain

import (
	"cmp"
	"slices"
	"strings"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/standin"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// addCodeInputs adds what a user's job set to the inputs.
func addCodeInputs(f *rules.Facts, values []witness.CodeValue) {
	for _, value := range values {
		input := given.Input{Value: given.Value{Layer: value.Layer, Key: value.Key, Text: value.Text, Span: f.TypedAt(value.Layer, value.Key, value.Text, value.Origin)}}
		if call := f.CodeSpan(value.Origin); call != input.Span {
			input.Via = call
		}
		if standIn, outside := standin.On(f.Setup.Mode.Spec().Platform, value.Key, value.Text); outside {
			input = input.With(given.Remark{Effect: given.Untested, Reason: given.PointsOutside.Of(standIn.Target)})
		} else if strings.HasPrefix(value.Text, witness.Masked) {
			input = input.With(given.Remark{Effect: given.Untested, Reason: given.SecretNotSaved.Of()})
		}
		// A job may keep its own parameters in a Configuration.
		if f.Flink.Catalogue.Has(value.Key) || f.LooksLikeOption(value.Key) {
			f.Inputs = append(f.Inputs, input)
		}
		// It may also take a setting from its arguments, which then counts as code.
		subject := f.Subject(value.Key)
		f.Inputs = slices.DeleteFunc(f.Inputs, func(other given.Input) bool {
			return other.Is(given.AfterJar, given.MayBeTheJobs) && slices.Contains(subject.Keys, other.Key) && subject.Equal(other.Text, value.Text)
		})
	}
}

// placeCode gives the places in the job's code the paths of their files. The judge knows only their names.
func placeCode(f *rules.Facts, runs []verdict.Run) {
	place := func(l *verdict.LayerValue) { l.Origin = f.TypedAt(l.Layer, l.Key, l.Value, l.Origin).String() }
	for _, run := range runs {
		for _, s := range run.Settings {
			for i := range s.Layers {
				place(&s.Layers[i])
			}
			for i, part := range s.Parts {
				s.Parts[i].Origin = f.CodeSpan(part.Origin).String()
				for n := range part.Sources {
					place(&part.Sources[n])
				}
			}
		}
	}
}

// hideUntestedMemory leaves out the TaskManager's sizes if one of the user's was missing, since all the parts depend on each other.
func hideUntestedMemory(f *rules.Facts) {
	if slices.ContainsFunc(f.Inputs, func(input given.Input) bool {
		option, _ := f.Flink.Catalogue.Lookup(input.Key)
		return input.Is(given.Untested) && setting.SizesProcess(cmp.Or(option.Key, input.Key), string(experiment.TaskManager))
	}) {
		f.Runs[0].TaskManager = nil
	}
}

// untestedSettings gives, by the name of each setting, a value of it that the run lacks.
func untestedSettings(f *rules.Facts) map[string]given.Input {
	untested := map[string]given.Input{}
	for _, input := range f.Inputs {
		if input.Is(given.Untested) {
			untested[f.SubjectOf(input).Name] = input
		}
	}
	return untested
}

// markRivalsOfUntested marks the rivals of a value that was not tested, since any of them might have lost to it.
func markRivalsOfUntested(f *rules.Facts) {
	untested := untestedSettings(f)
	for i, input := range f.Inputs {
		if rival, found := untested[f.SubjectOf(input).Name]; found && input.IsJudged() {
			f.Inputs[i] = input.With(given.Remark{Effect: given.Untested, Reason: given.RivalUntested.Of(rival.Span)})
		}
	}
}

// Watches has one for each setting that the user gave or meant to give, unless some value of it is not tested.
// The target only names the mode.
func Watches(f *rules.Facts) (watches []experiment.Watch) {
	done := untestedSettings(f)
	done[""], done[cmdline.KeyTarget] = given.Input{}, given.Input{}
	for _, input := range f.Inputs {
		input.Key = strings.TrimPrefix(input.Key, "\ufeff")
		name := f.SubjectOf(input).Name
		_, isDone := done[name]
		_, removed := f.Flink.Catalogue.Removed(input.Key)
		if !isDone && !removed && (input.IsJudged() || input.IsMistake() && f.Flink.Catalogue.Has(input.Key)) {
			watches, done[name] = append(watches, experiment.Watch{Key: witness.KeyOf(input.Candidate())}), input
		}
	}
	return watches
}

// leftOut is what the judge is told of a setting that Flink did not get at all.
const leftOut = "(left out)"

func standIns(inputs []given.Input) (values []experiment.Value) {
	for _, input := range inputs {
		if input.HasStandIn() {
			input.Text = cmp.Or(input.Withheld().StandIn, leftOut)
			values = append(values, input.Candidate())
		}
	}
	return values
}
