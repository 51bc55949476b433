package rules

import "flinklab/harness/model/given"

var noSuchCommand = Rule{
	Name:     "no-such-command",
	Problems: Docs{BadValue: "A container's command is a misspelling of one that Flink's image takes."},
	Remedy:   "Write jobmanager, taskmanager or standalone-job.",
	onValue: func(v value) *Finding {
		remark, has := v.input.Remark(given.WrongCommand)
		if !has {
			return nil
		}
		return problem(v.input, BadValue, v.Word(remark.Reason)).inferredIf(remark.Inferred).fixedBy(described("write " + remark.Advice.Text + ", as flinklab has done to go on"))
	},
}
