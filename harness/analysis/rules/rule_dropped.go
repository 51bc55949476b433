package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/model/setting"
)

var dropped = Rule{
	Name: "dropped", Needs: Run,
	Problems: Docs{Dropped: "The value never got from the command line, or from a session's leftover file, into the configuration."},
	Remedy:   "Give it as -Dkey=value, with a target named by -t.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || len(v.reads) > 0 {
			return nil
		}
		if v.input.Layer == setting.Session && v.Setup.Platform.Leftover {
			return v.loss(Dropped, "this command-line mode takes nothing from a session's leftover file; "+v.instead())
		}
		// Where another option of the command won, only one of YARN's is known not to have competed with it.
		mayHaveCompeted := v.winner.Layer.IsCommandLine() && !strings.HasPrefix(v.input.Spelling, "-y")
		if !v.isOnJobsCommand() || mayHaveCompeted || v.cameWithJob() && !slices.ContainsFunc(v.lookups, inClient) {
			return nil
		}
		found := v.loss(Dropped, fmt.Sprintf("Flink drops %s from this kind of command line; %s", v.input.Spelling, v.instead()))
		if spec := v.Setup.Mode.Spec(); v.input.Spelling == "-D" && spec.Platform.SessionFile != "" {
			found.Advice = "name the target with -t " + spec.Target + ", or write -yD"
		}
		return found
	},
}
