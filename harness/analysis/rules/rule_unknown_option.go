package rules

import "flinklab/harness/model/given"

var unknownOption = Rule{
	Name:     "unknown-option",
	Problems: Docs{UnknownKey: "The program has no such option, and stops reading there."},
	Remedy:   "Correct the option.",
	onValue: func(v value) *Finding {
		return v.withheld(given.NoOption, UnknownKey, func() []Remedy { return []Remedy{withoutOption(v.input)} })
	},
}

func withoutOption(input given.Input) Remedy {
	switch input.Key {
	case "-yD":
		return described("write a blank between -yD and its key")
	case "":
		return described("delete this argument")
	}
	return removal(input)
}
