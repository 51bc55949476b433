package rules

import (
	"cmp"
	"slices"
	"strings"
)

var oldName = Rule{
	Name: "old-name", Needs: Release,
	Notes:  Docs{OldName: "The key has a newer name, or several."},
	Remedy: "Rename it.",
	onValue: func(v value) *Finding {
		if newer := v.newerNames(); newer != "" {
			return note(v.input, OldName, "an old name of "+newer)
		}
		return nil
	},
}

// newerNames is empty for a key that is no old name.
func (v value) newerNames() string {
	key := v.input.Key
	if option, _ := v.Flink.Catalogue.Lookup(key); v.hasOwnKey() && option.Key != key && slices.Contains(option.Old, key) {
		return cmp.Or(strings.Join(v.Flink.Catalogue.Successors(key), " and of "), option.Key)
	}
	return ""
}
