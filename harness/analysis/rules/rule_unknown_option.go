package rules

import (
	"fmt"
	"strings"

	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
)

var unknownOption = Rule{
	Name:     "unknown-option",
	Problems: Docs{UnknownKey: "The program has no such option, and stops reading there."},
	Remedy:   "Correct the option.",
	onValue: func(v value) *Finding {
		return v.withheld(given.NoOption, UnknownKey, func() []Remedy { return []Remedy{v.withoutOption(v.input)} })
	},
}

func (f *Facts) withoutOption(input given.Input) Remedy {
	switch input.Key {
	case "-yD":
		return described("write a blank between -yD and its key")
	case "":
		return described("delete this argument")
	}
	// A key of Flink's may have been taken for an option of the command.
	if key := strings.TrimLeft(input.Key, "-"); f.Flink.Catalogue.Has(key) && input.Text != "" {
		meant := given.Value{Key: key, Text: input.Text, Spelling: "-D"}
		text := fmt.Sprintf("replace %s with %s", written(input), meant.AsOption())
		return rewrite(input, text, patch.Edit{Op: patch.Rewrite, Keys: []string{key}, Spelling: "-D"})
	}
	return removal(input)
}
