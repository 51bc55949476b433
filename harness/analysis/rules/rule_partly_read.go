package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

var partlyRead = Rule{
	Name: "partly-read", Needs: Run,
	Notes:  Docs{"split": "Only some of the processes that want the key got this value."},
	Remedy: "Give it to each of those processes.",
	onValue: func(v value) *Finding {
		if v.standing != won || v.setting.Grade == verdict.Measured || len(v.reads) == 0 {
			return nil
		}
		var others []string
		for _, e := range v.trace.LastReads(v.subject.Keys) {
			// A miss says nothing in the client, or in a new ExecutionConfig: both look keys up in an empty configuration.
			inEmpty := !e.Found() && witness.ClassOf(e.By) == "ExecutionConfig"
			if onCluster(e) && !inEmpty && !v.Evidence.IsComputedSize(e) && !v.wasReadIn(e.Process) {
				others = append(others, roles(e)+" found "+cmp.Or(e.Value, "nothing"))
			}
		}
		if len(others) == 0 || v.setting.Winner != setting.Split && (v.setting.Grade != verdict.Read || slices.ContainsFunc(v.reads, onCluster)) {
			return nil
		}
		return note(v.input, "split", fmt.Sprintf("only %s read this value; %s", roles(v.reads...), strings.Join(slices.Compact(others), ", and ")), v.setting.Evidence...)
	},
}
