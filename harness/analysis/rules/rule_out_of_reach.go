package rules

import (
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var outOfReach = Rule{
	Name:     "out-of-reach",
	Problems: Docs{verdict.Unreachable: "Where no run can show it, the containers' settings say so."},
	Remedy:   unreachable.Remedy,
	onValue: func(v value) *Finding {
		remark, has := v.input.Remark(given.OutOfReach)
		if !has || v.has(Run) && v.Setup.Deployment.OwnAddresses {
			return nil
		}
		remedy := described("give this container jobmanager.rpc.address, with the name of the JobManager's")
		if v.input.Form == given.Setting {
			remedy = revalue(v.input, "0.0.0.0")
		}
		return problem(v.input, verdict.Unreachable, v.Word(remark.Reason)).inferredIf(remark.Inferred).fixedBy(remedy)
	},
}
