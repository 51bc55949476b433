package survey

import (
	"slices"
	"strings"

	"flinklab/harness/analysis/harmless"
	"flinklab/harness/analysis/learn"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// An option that has witnesses is first surveyed by its fields, as a measured one is, with values that really differ.
// If any round is not decided by them, it starts again with the tracer.

// ByFields is how an option with witnesses is tried.
type ByFields struct {
	Variant string `json:"variant"`
	// Values has one for each layer or, for a switch, just two, of which the second is the default.
	Values []string `json:"values"`
}

// fieldsVariant names the job of a scene. Switches change which objects there are, so they run apart from the numbers.
func fieldsVariant(scene learn.Scene, switches bool) string {
	if switches {
		return "switches-" + scene.Name
	}
	return "fields-" + scene.Name
}

func fieldsVariants() (all []variant) {
	for _, scene := range learn.Scenes {
		for _, switches := range []bool{false, true} {
			all = append(all, variant{name: fieldsVariant(scene, switches), job: scene.Job, exercise: scene.Exercise, fixed: scene.Fixed})
		}
	}
	return all
}

// planByFields gives nil for an option that its fields cannot rank.
func (p Place) planByFields(option setting.Option, learnt evidence.Learnt) *ByFields {
	layers := len(p.Layers)
	trial, canLearn := learn.NewTrial(option)
	if _, isNeeded := harmless.ByAnyName(trial.Scene.Fixed, option); !canLearn || len(learnt.Witnesses) == 0 || isNeeded || (trial.Scene.OnlyInMode && (p.Mode != learn.Mode || p.By != "")) {
		return nil
	}
	isDefault := func(text string) bool {
		return option.Default != nil && witness.HeldCanonical(trial.Type, text) == witness.HeldCanonical(trial.Type, *option.Default)
	}
	plan := &ByFields{Variant: fieldsVariant(*trial.Scene, len(trial.Choices) > 0)}
	if len(trial.Choices) > 0 {
		if !slices.ContainsFunc(trial.Choices, isDefault) {
			return nil
		}
		plan.Values = []string{slices.DeleteFunc(slices.Clone(trial.Choices), isDefault)[0], *option.Default}
		return plan
	}
	for n := 0; n <= layers && len(plan.Values) < layers; n++ {
		if text := trial.Value(n); !isDefault(text) && !slices.Contains(plan.Values, text) {
			plan.Values = append(plan.Values, text)
		}
	}
	if len(plan.Values) < layers {
		return nil
	}
	return plan
}

// learnHeld advances an option by its fields, and returns the winner once the rounds leave just one.
func (o *optionSurvey) learnHeld(s verdict.Setting) setting.Layer {
	switch {
	case s.Grade == verdict.Held && s.Winner != setting.Split:
		return o.learnMeasured(s)
	case len(o.row.Order) > 0 && s.Outcome == verdict.Observed && s.Winner == setting.Default:
		// Without a value, the field may be empty, or its object may not be made.
		o.cite(s.Evidence...)
		o.conclude("that the other layers are ignored is known from the reads alone")
		return setting.Default
	}
	switch {
	case s.Reason != "":
		o.leaveFields(s.Reason)
	case s.Grade == verdict.Held:
		o.leaveFields("its processes hold different values: " + s.Value)
	default:
		o.leaveFields("they were absent from a process that read it")
	}
	return ""
}

// leaveFields forgets what the fields have shown, and leaves the option to the tracer.
func (o *optionSurvey) leaveFields(why string) {
	o.onFields, o.notHeld = false, why
	o.start()
}

// family is the first word of the key. Options of one family tend to have the same order.
func (o *optionSurvey) family() string {
	family, _, _ := strings.Cut(o.Key, ".")
	return family
}
