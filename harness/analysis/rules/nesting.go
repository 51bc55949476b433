package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/model/given"
)

// Flink writes its configuration as nested YAML for a platform. It then fails on an old name that other keys start with, or loses the longer key.

const cannotNest = "Flink cannot nest a key and those that start with it in one YAML file"

// unnesting renames such names among the suspects. Without any, the advice is empty.
func (f *Facts) unnesting(suspects []given.Input) (r Remedy, advice string) {
	var steps, names []string
	for _, input := range suspects {
		option, known := f.Flink.Catalogue.Lookup(input.Key)
		if known && option.Key != input.Key && slices.ContainsFunc(f.Inputs, func(other given.Input) bool { return strings.HasPrefix(other.Key, input.Key+".") }) {
			r.Edits = append(r.Edits, rename(input, option.Key).Edits...)
			steps = append(steps, fmt.Sprintf("%s (%s) to %s", input.Key, input.Origin(), option.Key))
			names = append(names, fmt.Sprintf("%s for %s (%s)", option.Key, input.Key, input.Origin()))
		}
	}
	if len(steps) == 0 {
		return r, ""
	}
	r.Text = "rename " + strings.Join(steps, ", and ")
	return r, "write " + strings.Join(names, " and ") + ", since " + cannotNest
}
