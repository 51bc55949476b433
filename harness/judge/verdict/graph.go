package verdict

import (
	"slices"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Vertex is one vertex of a user's job, and where its parallelism came from.
type Vertex struct {
	witness.Vertex
	// Winner is empty where the run does not show it, as in a running cluster or under an adaptive scheduler.
	Winner setting.Layer `json:"winner,omitempty"`
	// Sources are the values that could be behind it. There are several in a tie.
	Sources []LayerValue `json:"sources,omitempty"`
}

// graph judges the parallelism of each vertex, whether or not the user set it anywhere.
func (j *Judge) graph(c experiment.Case, s SubmissionEvidence) (graph []Vertex) {
	var parallelism Setting
	if !s.Record.Live {
		parallelism = j.cell(c, experiment.Watch{Key: "parallelism.default"}, s)
	}
	for i, seen := range s.Graph() {
		vertex := Vertex{Vertex: seen}
		switch {
		case parallelism.Grade != Measured || parallelism.Winner == "":
		case len(parallelism.Parts) > 0: // There is one for each vertex.
			vertex.Winner, vertex.Sources = parallelism.Parts[i].Winner, parallelism.Parts[i].Sources
		default:
			vertex.Winner, vertex.Sources = parallelism.Winner, slices.DeleteFunc(slices.Clone(parallelism.Layers), func(l LayerValue) bool { return !l.Won })
		}
		graph = append(graph, vertex)
	}
	return graph
}
