package render

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/given"
)

// Kustomize keeps no lines. So a field of its output is traced to the last file that has the same text at the same path.

// field is a value in a base or a patch.
type field struct {
	path, text string
	// object is the name of the object that it was written for, if it has one.
	object string
	source *given.Source
	// line is that of its key, and textLine that of its text's first line.
	line, textLine int
}

// fields are in the order in which Kustomize read them.
type fields []field

func (f *fields) addFile(file *workload.File) {
	// A ConfigMap that is generated holds the file as a whole, under any key.
	*f = append(*f, field{text: string(file.Text), source: file.Source, line: 1, textLine: 1})
	for _, document := range file.Documents {
		f.addDocument(file.Source, document, 0, "")
	}
}

func (f *fields) addInlinePatches(file *workload.File, kustomization *yaml.Node) {
	for _, patch := range slices.Concat(yamlnode.Items(yamlnode.Child(kustomization, "patches")), yamlnode.Items(yamlnode.Child(kustomization, "patchesJson6902"))) {
		text := yamlnode.Child(patch, "patch")
		if text == nil || text.Style&yaml.LiteralStyle == 0 {
			continue
		}
		if inline := workload.NewFile(given.Text("", []byte(text.Value))); inline.Parse() == nil {
			for _, document := range inline.Documents {
				f.addDocument(file.Source, document, text.Line, yamlnode.Text(patch, "target", "name"))
			}
		}
	}
}

var listIndex = regexp.MustCompile(`/(\d+|-)\b|/-$`)

// addDocument takes an object, a patch that looks like one, or a list of JSON operations. Its lines follow the line above.
func (f *fields) addDocument(source *given.Source, document *yaml.Node, above int, object string) {
	if object == "" {
		object = yamlnode.Text(document, "metadata", "name")
	}
	add := func(path []string, key, value *yaml.Node) {
		*f = append(*f, field{strings.Join(path, "/"), value.Value, object, source, above + key.Line, above + firstLine(value)})
	}
	if document.Kind == yaml.MappingNode {
		walk(document, nil, add)
	}
	for _, operation := range yamlnode.Items(document) {
		pointer := strings.TrimPrefix(listIndex.ReplaceAllString(yamlnode.Text(operation, "path"), ""), "/")
		if path, value := []string{strings.NewReplacer("~1", "/", "~0", "~").Replace(pointer)}, yamlnode.Child(operation, "value"); value != nil {
			add(path, yamlnode.Child(operation, "value"), value)
			walk(value, path, add)
		}
	}
}

func firstLine(value *yaml.Node) int {
	if value.Style&yaml.LiteralStyle != 0 {
		return value.Line + 1
	}
	return value.Line
}

// place finds the origin of each line of a rendered object.
func (f fields) place(object *yaml.Node, origins map[int]given.Span) {
	name := yamlnode.Text(object, "metadata", "name")
	walk(object, nil, func(path []string, key, value *yaml.Node) {
		origin, found := f.find(name, strings.Join(path, "/"), value.Value)
		if !found {
			return
		}
		origins[key.Line] = origin.source.Line(origin.line)
		for i := 0; value.Style&yaml.LiteralStyle != 0 && i < len(strings.Split(strings.TrimSuffix(value.Value, "\n"), "\n")); i++ {
			origins[value.Line+1+i] = origin.source.Line(origin.textLine + i)
		}
	})
}

// find prefers what was written for the object of this name, which may have got a prefix or a suffix since.
func (f fields) find(name, path, text string) (best field, found bool) {
	closest := -1
	for _, candidate := range f {
		isWholeFile := candidate.path == "" && filepath.Dir(path) == "data"
		if candidate.text != text || candidate.path != path && !isWholeFile {
			continue
		}
		closeness := 0
		if strings.Contains(name, candidate.object) {
			closeness = 1 + len(candidate.object)
		}
		// A patch repeats the kind, the name and the parents of what it changes, so those are the base's.
		isFrame := text == "" || slices.Contains([]string{"apiVersion", "kind", "metadata/name"}, path)
		if closeness > closest || closeness == closest && !isFrame {
			best, closest = candidate, closeness
		}
	}
	return best, closest >= 0
}
