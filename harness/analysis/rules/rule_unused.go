package rules

import (
	"strings"

	"flinklab/harness/model/given"
)

var unused = Rule{
	Name: "unused", Needs: Release,
	Problems: Docs{"unused": "The release declares the option, and none of its classes or scripts uses it. Without a run it is a note, since a jar from elsewhere may."},
	Remedy:   "Delete it, unless a jar from elsewhere reads it.",
	onValue: func(v value) *Finding {
		option, _ := v.Flink.Catalogue.Lookup(v.input.Key)
		// Another program, a connector or the job may have the code that the release lacks. A pattern is read by its prefix.
		isOthers := option.Program != "" || !option.IsSettable() || strings.Contains(option.Key, "<") || v.input.Has(given.HeldByJar)
		if !v.hasOwnKey() || !option.IsUnused() || isOthers || len(v.lookups) > 0 {
			return nil
		}
		found := problem(v.input, "unused", "no class or script of Flink "+v.Flink.Version+" uses this option").inferredIf(!v.hasLost())
		if IsOfSecurity(v.input.Key) { // To delete the line would only hide that the protection is missing.
			return found.fixedBy(described("get the same protection in another way, and only then delete " + written(v.input)))
		}
		return found.fixedBy(removal(v.input))
	},
}
