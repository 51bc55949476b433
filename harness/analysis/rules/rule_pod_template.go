package rules

import (
	"cmp"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var podTemplate = Rule{
	Name: "pod-template", Needs: Run,
	Problems: Docs{
		Overridden: "The pod has another value than its template.",
		Dropped:    "The pod does not have the template's field.",
	},
	Remedy: "Set the option that Flink has for the field.",
	onValue: func(v value) *Finding {
		// Flink takes these fields from the template's file, so no look-up tells more.
		if !v.hasLost() || v.input.Layer != setting.PodTemplate {
			return nil
		}
		kind, message, advice := Overridden, "the pod has another value; "+v.instead(), "take it out of the template"
		if v.setting.Observed == witness.Absent {
			kind, message, advice = Dropped, "the pod does not have it", "check that the command which starts the cluster gets this template"
		} else if v.Flink.Catalogue.Has(v.input.Key) {
			advice += ", and set " + v.input.Key
		}
		replaced, _ := v.input.Remark(given.TemplateReplaced)
		advice = cmp.Or(v.Word(replaced.Advice), advice)
		return v.loss(kind, message).advising(advice).fixedBy(described(advice))
	},
}
