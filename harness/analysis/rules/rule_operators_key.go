package rules

import "flinklab/harness/model/given"

var operatorsKey = Rule{
	Name:     "operators-key",
	Problems: Docs{UnknownKey: "The key is for the operator, which has no such option."},
	Remedy:   "Correct the key; the finding names the nearest option.",
	onValue: func(v value) *Finding {
		remark, isUnknown := v.input.Remark(given.NotOperators)
		switch nearest := remark.Advice.Text; {
		case !isUnknown:
			return nil
		case nearest == "":
			return note(v.input, UnknownKey, v.Word(remark.Reason)+"; it counts only if the operator takes it by its prefix")
		default:
			return problem(v.input, UnknownKey, v.Word(remark.Reason)+"; the nearest is "+nearest).fixedBy(rename(v.input, nearest))
		}
	},
}
