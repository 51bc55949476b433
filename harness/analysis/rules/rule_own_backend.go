package rules

import (
	"fmt"
	"slices"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

var ownBackend = Rule{
	Name: "own-backend", Needs: Run,
	Problems: Docs{NoEffect: "The job's code makes its own state backend, which does not get the job's configuration."},
	Remedy:   "Set it on that backend, or in the cluster's file.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || !v.cameWithJob() {
			return nil
		}
		for _, set := range v.code {
			missed := only(v.otherLookups(), func(e witness.Event) bool { return witness.ClassOf(e.By) == set.Text })
			if set.Layer == setting.Setter && len(missed) > 0 && !slices.ContainsFunc(v.reads, onCluster) {
				return v.loss(NoEffect, fmt.Sprintf("the code makes its own %s at %s, and that looked the key up in the cluster's configuration, not in the job's; %s",
					set.Text, v.CodeSpan(set.Origin), v.instead()))
			}
		}
		return nil
	},
}
