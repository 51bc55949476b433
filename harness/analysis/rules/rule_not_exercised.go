package rules

import (
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

var notExercised = Rule{
	Name: "not-exercised", Needs: Run,
	Notes:  Docs{verdict.NotExercised: "The run does not show whether the value would count."},
	Remedy: "Explain it with a job that has a use for it.",
	onValue: func(v value) *Finding {
		switch s, isPerOperator := v.setting, v.input.Layer.IsPerOperator(); {
		case v.standing == lost && s.Outcome == verdict.Skip:
			return v.notExercised(s.Reason)
		case !v.hasLost():
		case isPerOperator && s.Grade != verdict.Measured:
			return v.notExercised("the run does not show whether this or the job's own value counted")
		case isPerOperator:
			return v.notExercised("no operator of the job has this value; its operator or table may not be part of the job, or was given another later")
		case v.input.Key == witness.OverridesKey:
			return v.notExercised("no vertex of the job has the id and the parallelism that it gives")
		case v.isHiddenByOperators():
			return v.notExercised("each vertex of the job has an operator with a value of its own, so the job does not show this one")
		case s.Winner == setting.Default && s.Grade == verdict.Read && !slices.ContainsFunc(v.lookups, witness.Event.Found) && v.reachedCluster():
			return v.notExercised("the cluster's configuration holds it, but nothing in this run read it from there")
		}
		return nil
	},
}

func (v value) notExercised(why string) *Finding {
	return note(v.input, verdict.NotExercised, why, v.setting.Evidence...)
}

// isHiddenByOperators reports whether no vertex takes the job's value, and this one cannot be said to have lost.
// A connector may have fixed the vertex, or an operator that set none may be chained to one that set the same.
func (v value) isHiddenByOperators() bool {
	parts := v.setting.Parts
	return v.setting.Grade == verdict.Measured && len(parts) > 0 &&
		!slices.ContainsFunc(parts, func(p verdict.Part) bool { return p.Winner != setting.None && !p.Winner.IsPerOperator() }) &&
		slices.ContainsFunc(parts, func(p verdict.Part) bool {
			return p.Winner == setting.None || v.subject.Equal(p.Observed, v.input.Text)
		})
}

func (v value) reachedCluster() bool {
	return slices.ContainsFunc(v.setting.Declared, func(d verdict.Declaration) bool {
		return strings.HasSuffix(d.Evidence, evidence.JobManagerConfig) && v.subject.Equal(d.Value, v.input.Text)
	})
}
