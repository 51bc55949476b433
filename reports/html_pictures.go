package reports

import (
	"cmp"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/progress"
)

// picture is the place of a job's graph, or of a TaskManager's memory. The script draws it when it is first shown.
type picture struct {
	Index       int
	Title, Find string
}

type pictureDetail struct {
	Graph  []vertexDetail `json:"graph,omitempty"`
	Memory *memoryDetail  `json:"memory,omitempty"`
}

type vertexDetail struct {
	Name        string        `json:"name"`
	Parallelism string        `json:"parallelism"`
	Source      string        `json:"source,omitempty"`
	Layer       setting.Layer `json:"layer,omitempty"`
	// Depth is the length of the longest way from a source.
	Depth  int          `json:"depth"`
	Inputs []edgeDetail `json:"inputs,omitempty"`
}

type edgeDetail struct {
	From int    `json:"from"`
	Ship string `json:"ship"`
}

type memoryDetail struct {
	Total  string        `json:"total"`
	Slices []memorySlice `json:"slices"`
	Flags  string        `json:"flags,omitempty"`
}

type memorySlice struct {
	Name  string `json:"name"`
	Size  string `json:"size"`
	Bytes int64  `json:"bytes"`
}

// addPictures draws the user's own jobs, and then their TaskManagers.
func (d *details) addPictures(r Report) (pictures []picture) {
	add := func(title, find string, detail pictureDetail) {
		pictures, d.Pictures = append(pictures, picture{len(d.Pictures), title, find}), append(d.Pictures, detail)
	}
	suffix := func(run verdict.Run) string { return ifElse(len(r.Artefacts) > 1, ", on Flink "+run.Flink, "") }
	for _, run := range only(r.Runs, func(run verdict.Run) bool { return len(run.Graph) > 0 }) {
		title := "The parallelism of each operator" + around(", in ", run.Job, "") + suffix(run)
		if r.Kind == KindInspect {
			title = liveTitle(run)
		}
		graph := graphOf(run.Graph, ifElse(r.Kind == KindInspect, "", "in this sandbox; its source was not seen"))
		add(title, strings.Join(each(graph, func(v vertexDetail) string { return v.Name + " " + v.Source }), " "), pictureDetail{Graph: graph})
	}
	for _, run := range only(r.Runs, func(run verdict.Run) bool { return run.TaskManager != nil }) {
		title := "A TaskManager's memory" + suffix(run)
		if r.Kind == KindInspect {
			title = "The memory of " + liveTitle(run)
		}
		memory := memoryOf(run.TaskManager)
		add(title, join(" ", memoryLine(*run.TaskManager), memory.Flags, join(" ", run.TaskManagers...)), pictureDetail{Memory: memory})
	}
	return pictures
}

func graphOf(vertices []verdict.Vertex, withoutWinner string) (graph []vertexDetail) {
	places := map[string]int{}
	for i, v := range vertices {
		drawn := vertexDetail{Name: progress.Printable(v.Name), Parallelism: progress.Printable(v.Parallelism), Layer: v.Winner}
		switch v.Winner {
		case "":
			drawn.Source = withoutWinner
		case setting.None:
			drawn.Source = "not from any of your settings"
		case verdict.Tie:
			drawn.Source = progress.Printable("as " + placesOf(v.Sources) + " give alike")
		default:
			drawn.Source = progress.Printable("from " + cmp.Or(placesOf(v.Sources), string(v.Winner)))
		}
		for _, input := range v.Inputs {
			if from, isEarlier := places[input.From]; isEarlier {
				drawn.Inputs, drawn.Depth = append(drawn.Inputs, edgeDetail{from, progress.Printable(input.Ship)}), max(drawn.Depth, graph[from].Depth+1)
			}
		}
		places[v.ID], graph = i, append(graph, drawn)
	}
	return graph
}

func memoryOf(tm *witness.Layout) *memoryDetail {
	if tm == nil {
		return nil
	}
	return &memoryDetail{
		Total: join("; ", size(tm.ProcessBytes)+" in all", grant(*tm)), Flags: progress.Printable(join(" ", tm.JVMFlags...)),
		Slices: each(only(tm.Memory, func(p witness.MemoryPart) bool { return p.Bytes > 0 }), func(p witness.MemoryPart) memorySlice {
			return memorySlice{progress.Printable(p.Name), size(p.Bytes), p.Bytes}
		}),
	}
}
