package witness

import "flinklab/harness/judge/evidence"

// Vertex is a chain of operators that runs as one task.
type Vertex struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Parallelism string `json:"parallelism"`
	Inputs      []Edge `json:"inputs,omitempty"`
}

// Edge is an input of a vertex.
type Edge struct {
	From string `json:"from"` // a vertex's id
	Ship string `json:"ship"` // how records are spread, such as HASH
}

// Graph lists the job's vertices, each after its inputs. It is empty if the evidence has none.
func (s *Evidence) Graph() (graph []Vertex) {
	vertices, _ := s.vertices("parallelism") // A witness reports a reply that cannot be read.
	job, _ := s.document(evidence.Job)
	inputs := map[string][]Edge{}
	for _, node := range job.Get("plan.nodes").Array() {
		id := node.Get("id").Str
		for _, input := range node.Get("inputs").Array() {
			inputs[id] = append(inputs[id], Edge{input.Get("id").Str, input.Get("ship_strategy").Str})
		}
	}
	for _, v := range vertices {
		graph = append(graph, Vertex{v.Vertex, v.Name, v.Value, inputs[v.Vertex]})
	}
	return graph
}
