package rules

import (
	"cmp"
	"fmt"

	"flinklab/harness/analysis/diff"
)

var keyGone = Rule{
	Name: "key-gone", Needs: Upgrade,
	Problems: Docs{Removed: "The release that you have takes the key, and the new one does not."},
	Remedy:   "Use the key that took its place, if there is one.",
	onValue: func(v value) *Finding {
		input := v.input
		old, wasOption := v.Before.Flink.Catalogue.Lookup(input.Key)
		if _, isRemoved := v.Flink.Catalogue.Removed(input.Key); !wasOption || !v.isUnknown || !isRemoved && v.isOtherPrograms() {
			return nil
		}
		current, _ := v.Flink.Catalogue.Lookup(old.Key)
		successor := cmp.Or(current.Key, v.Flink.Catalogue.Replacement(input.Key))
		found := problem(input, Removed, fmt.Sprintf("Flink %s no longer has this key, and ignores it", v.Flink.Version))
		found.Change = diff.Change{Kind: diff.OptionRemoved, Key: input.Key, Before: input.Key, After: successor}
		if successor != "" {
			return found.fixedBy(rename(input, successor), Remedy{
				Text: fmt.Sprintf("see whether %s does what you need, and then delete this key", successor), Untried: "no run showed that key to have the same effect",
			})
		}
		if IsOfSecurity(input.Key) && input.Text != "false" {
			found.Message += ", so the protection that it gave is gone"
		}
		return found.fixedBy(v.remediesForRemoved(input)...)
	},
}
