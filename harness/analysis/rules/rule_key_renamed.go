package rules

import (
	"fmt"
	"strings"

	"flinklab/harness/analysis/diff"
)

var keyRenamed = Rule{
	Name: "key-renamed", Needs: Upgrade,
	Notes:  Docs{OldName: "The key becomes an old name in the new release."},
	Remedy: "Rename it.",
	onValue: func(v value) *Finding {
		successors := v.Flink.Catalogue.Successors(v.input.Key)
		if v.newerNames() == "" || len(successors) == 0 {
			return nil
		}
		found := note(v.input, OldName, fmt.Sprintf("in Flink %s this is an old name of %s", v.Flink.Version, v.newerNames()))
		found.Change = diff.Change{Kind: diff.OptionRenamed, Key: v.input.Key, Before: v.input.Key, After: strings.Join(successors, ", ")}
		keeping := described("keep this name, which Flink " + v.Flink.Version + " still takes; no run showed a new one to have the same effect")
		return found.fixedBy(rename(v.input, successors...), keeping)
	},
}
