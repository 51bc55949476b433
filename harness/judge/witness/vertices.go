package witness

import (
	"fmt"
	"slices"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// ProbeVertex is the id that Flink derives from the uid of PriorityTest's operator "probe".
const ProbeVertex = "df88ef990f4e9663399b797eeba6fc47"

// probeVertex measures at the probe or, in a job without one, at the vertices that set no value of their own.
func probeVertex(name string) func(*Evidence) (Measurement, error) {
	return func(s *Evidence) (Measurement, error) {
		if s.Record.Live {
			return s.atLiveVertices(name)
		}
		if name == "parallelism" && s.isAdaptiveForUser() {
			return Measurement{}, s.whyOnlyReads()
		}
		all, err := s.vertices(name)
		if err != nil {
			return Measurement{Evidence: []string{evidence.Job}}, err
		}
		if !s.Record.Setup.Job().Scripted {
			return atUsersVertices(s.withScopes(all, name))
		}
		singledOut := slices.ContainsFunc(s.Record.Setup.Values, func(v experiment.Value) bool {
			return v.Layer == setting.Operator || v.Key == OverridesKey
		})
		if probe := slices.IndexFunc(all, isProbe); probe >= 0 && singledOut {
			return atVertices(all, all[probe:probe+1])
		}
		return atVertices(all, all)
	}
}

// isAdaptiveForUser reports whether the vertices show what fits the sandbox, and not what the user asked for.
func (s *Evidence) isAdaptiveForUser() bool {
	if s.Record.Setup.Job().Composed {
		return false
	}
	trace, err := s.Trace()
	return err == nil && trace.adaptive
}

// whyOnlyReads leaves the parallelism to its reads, unless rival options were given. Reads do not show which of those counted.
func (s *Evidence) whyOnlyReads() error {
	trace, _ := s.Trace() // It has just been read.
	if slices.ContainsFunc(trace.Lookups("table.exec.resource.default-parallelism", OverridesKey), Event.Found) {
		return NotInUse("the job's scheduler fits the parallelism to the sandbox, so the run does not show which of the options for it counts")
	}
	return ErrOnlyReads
}

// otherVertices measures everywhere but at the probe.
func otherVertices(name string) func(*Evidence) (Measurement, error) {
	return func(s *Evidence) (Measurement, error) {
		all, err := s.vertices(name)
		if err != nil {
			return Measurement{Evidence: []string{evidence.Job}}, err
		}
		return atVertices(all, slices.DeleteFunc(slices.Clone(all), isProbe))
	}
}

func isProbe(part Part) bool { return part.Vertex == ProbeVertex }

func (s *Evidence) vertices(name string) ([]Part, error) {
	job, err := s.document(evidence.Job)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for _, vertex := range job.Get("vertices").Array() {
		value, err := scalar(vertex, evidence.Job, name)
		if err != nil {
			return nil, err
		}
		parts = append(parts, Part{Vertex: vertex.Get("id").String(), Name: vertex.Get("name").String(), Value: value})
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s has an unknown shape: it lists no vertices", evidence.Job)
	}
	return parts, nil
}

// atVertices takes the value on which the chosen vertices must agree.
func atVertices(all, chosen []Part) (Measurement, error) {
	measurement := Measurement{Evidence: []string{evidence.Job}}
	if len(chosen) == 0 {
		return measurement, fmt.Errorf("%s lists no vertex but the probe", evidence.Job)
	}
	first := chosen[0]
	differs := func(part Part) bool { return part.Value != first.Value }
	if slices.ContainsFunc(all, differs) {
		measurement.Parts = all
	}
	if other := slices.IndexFunc(chosen, differs); other >= 0 {
		return measurement, fmt.Errorf("measurements disagree: %q has %s and %q has %s",
			first.Name, first.Value, chosen[other].Name, chosen[other].Value)
	}
	measurement.Value, measurement.At = first.Value, first
	return measurement, nil
}

// commonest prefers, among equally common values, one other than 1: many sources and sinks are fixed at 1.
func commonest(parts []Part) Part {
	weight := map[string]int{}
	for _, part := range parts {
		weight[part.Value] += 2
	}
	weight["1"]--
	return slices.MaxFunc(parts, func(a, b Part) int { return weight[a.Value] - weight[b.Value] })
}

// withScopes says which vertices have a value of their own. The JobManager knows that of the parallelism.
// For the rest, a value that the job gave to some operator is taken for one.
func (s *Evidence) withScopes(parts []Part, name string) []Part {
	trace, err := s.Trace()
	if err != nil {
		return parts // The judge reports a trace that cannot be read.
	}
	key := map[string]string{"parallelism": "parallelism.default", "maxParallelism": "pipeline.max-parallelism"}[name]
	values := slices.Clone(s.Record.Setup.Values)
	for _, code := range trace.CodeValues(nil) {
		values = append(values, code.Value)
	}
	for i, part := range parts {
		isOwn, known := trace.ownParallelism[s.Record.JobID+"/"+part.Vertex]
		switch {
		case known && name == "parallelism" && !isOwn:
			parts[i].Scope = JobsValue
		case givesOperator(values, key, part.Value):
			parts[i].Scope = OwnValue
		case known && name == "parallelism":
			parts[i].Scope = fixedByFlink
		}
	}
	return parts
}

// fixedByFlink marks, for a moment, a vertex whose own value came from a connector or the planner.
const fixedByFlink Scope = -1

func givesOperator(values []experiment.Value, key, text string) bool {
	return slices.ContainsFunc(values, func(v experiment.Value) bool { return v.Layer.IsPerOperator() && KeyOf(v) == key && v.Text == text })
}

// atUsersVertices measures where most of the vertices agree that have no value of their own, or else where most of all do.
func atUsersVertices(all []Part) (Measurement, error) {
	free := slices.DeleteFunc(slices.Clone(all), func(p Part) bool { return p.Scope == OwnValue || p.Scope == fixedByFlink })
	for i, part := range all {
		if part.Scope != fixedByFlink {
			continue
		}
		// The planner also fixes operators at the parallelism of their input.
		all[i].Scope = OwnValue
		if len(free) > 0 && part.Value == commonest(free).Value {
			all[i].Scope = JobsValue
		}
	}
	if len(free) == 0 {
		free = all
	}
	measurement, err := atVertices(all, []Part{commonest(free)})
	if slices.ContainsFunc(all, func(p Part) bool { return p.Scope == OwnValue }) {
		measurement.Parts = all
	}
	return measurement, err
}
