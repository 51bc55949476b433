package rules

import (
	"fmt"
	"slices"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

var wrongSide = Rule{
	Name: "wrong-side", Needs: Run,
	Problems: Docs{WrongSide: "It was given to a process that does not decide it, such as the client where the cluster reads it."},
	Remedy:   "Give it to the side that reads it.",
	onValue: func(v value) *Finding {
		if !v.hasLost() {
			return nil
		}
		layer, winner := v.input.Layer, v.winner.Layer
		set, _ := v.moment()
		elsewhere := only(v.otherLookups(), func(e witness.Event) bool { return e.Process != set.Process })
		isUsersChoice := winner.IsCommandLine() || winner == setting.ClientFile || winner == setting.ClusterFile || winner == setting.Env
		clientLookedInVain := !slices.ContainsFunc(v.reads, inClient) && slices.ContainsFunc(v.lookups, inClient)
		var why string
		switch {
		case layer == setting.RequestConfig && !isUsersChoice && !winner.IsJobCode() && len(v.lookups) > 0 && (len(v.reads) == 0 || v.subject.IsBeyondCode(v.Setup.Mode.Spec())):
			why = fmt.Sprintf("it came with the request, and %s took the key from the cluster's own configuration", roles(v.lookups...))
		case v.cameWithJob() && len(elsewhere) > 0:
			why = fmt.Sprintf("it was given to %s, and %s never got the value", roles(set), roles(elsewhere...))
		case layer == setting.ClientFile && !v.clientDecides():
			why = fmt.Sprintf("it is in the client's file, and %s took the key from the cluster's side", roles(only(v.lookups, onCluster)...))
		case (layer == setting.ClusterFile || layer == setting.Session) && !isUsersChoice && clientLookedInVain:
			why = "it was given to the cluster, and the client, which builds the job, never had it"
		default:
			return nil
		}
		return v.loss(WrongSide, why+"; "+v.instead())
	},
}
