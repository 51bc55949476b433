// Package render builds Kustomize overlays and Helm charts into manifests, whose lines lead back to the user's own.
package render

import (
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"

	"flinklab/harness/input/workload"
	"flinklab/harness/model/given"
)

// ChartFile marks the folder of a chart.
const ChartFile = "Chart.yaml"

// Opener reads one of the user's files.
type Opener func(path string) (*given.Source, error)

// Kustomization is the file that makes a folder an overlay or a base. It is empty if there is none.
func Kustomization(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

// IsChart reports whether a folder holds a chart.
func IsChart(dir string) bool { return exists(filepath.Join(dir, ChartFile)) }

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// placed is rendered text as a file. A line with no origin stands at the file that was rendered.
func placed(path string, text []byte, origins map[int]given.Span) *workload.File {
	source := given.File(path, text)
	source.Original = func(span given.Span) given.Span {
		if origin, known := origins[span.Line]; known {
			return origin
		}
		return span.Whole()
	}
	return workload.NewFile(source)
}
