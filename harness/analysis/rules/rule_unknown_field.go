package rules

import (
	"cmp"
	"strings"

	"flinklab/harness/input/manifest"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var unknownField = Rule{
	Name: "unknown-field", Needs: Run,
	Problems: Docs{Dropped: "The API server does not know the field."},
	Remedy:   "Correct the field's name or its indentation.",
	onValue: func(v value) *Finding {
		if v.Evidence == nil || v.input.IsJudged() && v.input.Layer != setting.Manifest || v.input.Is(given.WillRefuse) {
			return nil
		}
		path := cmp.Or(v.input.Spelling, v.input.Key)
		for _, unknown := range v.Evidence.UnknownFields() {
			if strings.HasPrefix(path+".", unknown+".") || strings.HasSuffix(unknown, "."+path) {
				remedy := correctField
				if manifest.IsOfLaterOperators(unknown) {
					remedy = "operators up to 1.15.0 have only resource, with memory and cpu; if yours is newer, name it with --kubernetes-operator"
				}
				return problem(v.input, Dropped, unknownToServer(unknown), v.file(evidence.Warnings)).fixedBy(described(remedy))
			}
		}
		return nil
	},
}

const correctField = "correct the field's name or its indentation, or delete it"

func unknownToServer(field string) string {
	return "the API server does not know the field " + field + ": kubectl apply refuses the object, and Helm goes on without the field"
}
