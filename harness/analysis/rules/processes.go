package rules

import (
	"cmp"
	"slices"
	"strings"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// What the trace shows of the processes that looked a value's key up.

func inClient(e witness.Event) bool  { return e.Role() == string(experiment.Client) }
func onCluster(e witness.Event) bool { return !inClient(e) }

func (v value) isOnJobsCommand() bool {
	return v.input.Layer == setting.CLI || v.input.Layer == setting.Flag
}

// cameWithJob reports whether the value could reach the process that decides it only as a part of the job.
func (v value) cameWithJob() bool {
	return v.input.Layer.IsJobCode() || v.isOnJobsCommand() && v.Setup.Mode.Spec().Session && !v.clientDecides()
}

// clientDecides reports whether the outcome can be the client's doing: it last read the value that won, or no one else asked.
func (v value) clientDecides() bool {
	return !slices.ContainsFunc(v.lookups, onCluster) || v.winner.Layer == setting.CLI || v.winner.Layer == setting.Flag ||
		slices.ContainsFunc(v.trace.LastReads(v.subject.Keys), func(e witness.Event) bool { return !onCluster(e) && v.subject.Saw(e, v.winner.Value) })
}

// otherLookups lists the look-ups that did not find a value which came with the job.
func (v value) otherLookups() []witness.Event {
	return only(v.lookups, func(e witness.Event) bool {
		return !v.subject.Saw(e, v.input.Text) && (v.input.Layer.IsJobCode() || onCluster(e))
	})
}

// moment finds where the input's value entered a configuration: in the job's code, or else in Flink's client.
func (v value) moment() (witness.Event, string) {
	for _, set := range slices.Backward(v.code) {
		switch {
		case set.Key != v.input.Key || !v.input.Layer.IsJobCode():
		case v.Setup.Job().Scripted:
			return set.Event, "the job's code set it"
		case v.CodeSpan(set.Origin) == v.input.Via:
			return set.Event, "the code set it, at " + v.input.Via.String()
		case v.CodeSpan(set.Origin) == v.input.Span:
			return set.Event, "this line ran"
		}
	}
	if v.input.Layer == setting.Set {
		return v.firstPut(), "this statement ran"
	}
	return v.trace.Submitted, "the job was submitted"
}

func (v value) firstPut() witness.Event {
	for _, put := range v.trace.Puts(v.input.Key) {
		if !onCluster(put) && v.subject.Equal(put.Value, v.input.Text) {
			return put
		}
	}
	return witness.Event{}
}

// roles names the processes behind some events, each once.
func roles(events ...witness.Event) string {
	var names []string
	for _, e := range events {
		names = append(names, cmp.Or(experiment.Role(e.Role()).Title(), "another process"))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return strings.Replace(strings.Join(names, " and "), " and ", ", ", max(len(names)-2, 0))
}

func (v value) wasReadIn(process string) bool {
	return slices.ContainsFunc(v.reads, func(read witness.Event) bool { return read.Process == process })
}
