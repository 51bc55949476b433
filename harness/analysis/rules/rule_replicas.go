package rules

import (
	"fmt"
	"strconv"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
)

var replicas = Rule{
	Name: "replicas", Needs: Run,
	Problems: Docs{Overridden: "The operator takes the parallelism from the TaskManagers' replicas and their slots."},
	Remedy:   "Give either the parallelism or the replicas.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || v.hasWinner() || v.subject.Name != witness.Parallelism || v.input.Layer.IsJobCode() {
			return nil
		}
		text, _, _ := v.Measure("taskmanager.numberOfTaskSlots")
		slots, _ := strconv.Atoi(text) // What is no number gives a product of 0.
		for _, field := range only(v.Inputs, func(other given.Input) bool { return other.Withheld().Reason.Code == given.OperatorsReplicas }) {
			if count, _ := strconv.Atoi(field.Text); strconv.Itoa(count*slots) == v.setting.Observed {
				message := fmt.Sprintf("the operator made the parallelism %s: %s at %s is %d, times %d slots", v.observed(), field.Key, field.Span.Place(), count, slots)
				return v.loss(Overridden, message).fixedBy(removalOr(v.input, fmt.Sprintf("%s; to get %s, take out %s instead", removal(v.input).Text, v.input.Text, field.Key)))
			}
		}
		return nil
	},
}
