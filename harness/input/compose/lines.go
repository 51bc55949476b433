package compose

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/workload"
)

// openNamedBy opens the files that include and extends name, so that the limits hold for them and their lines are known.
func (r *reader) openNamedBy(file *workload.File) error {
	var named []*yaml.Node
	for _, root := range file.Documents {
		for _, item := range yamlnode.Items(yamlnode.Child(root, "include")) {
			paths := yamlnode.Child(item, "path")
			named = slices.Concat(named, []*yaml.Node{item, paths}, yamlnode.Items(paths))
		}
		for _, service := range yamlnode.Pairs(yamlnode.Child(root, "services")) {
			named = append(named, yamlnode.Child(service, "extends", "file"))
		}
	}
	for _, node := range named {
		if node == nil || node.Kind != yaml.ScalarNode || strings.Contains(node.Value, "$") {
			continue
		}
		path := node.Value
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(file.Absolute), path)
		}
		if slices.ContainsFunc(r.files, func(f *workload.File) bool { return filepath.Clean(f.Absolute) == path }) {
			continue
		}
		if !isFile(path) {
			return file.Errorf(node.Line, "the Compose file that this line names is not at hand")
		}
		other, err := r.open(path)
		if err != nil {
			return err
		}
		r.files = slices.Insert(r.files, 0, other)
		if err := r.openNamedBy(other); err != nil {
			return err
		}
	}
	return nil
}

// definition is one place where a service is described.
type definition struct {
	file      *workload.File
	key, node *yaml.Node
}

// definitions lists those of a service, and of the services that it extends. The one that counts most comes first.
func (r *reader) definitions(service string) (all []definition) {
	for names, i := []string{service}, 0; i < len(names); i++ {
		for _, file := range slices.Backward(r.files) {
			for _, root := range slices.Backward(file.Documents) {
				for key, node := range yamlnode.Pairs(yamlnode.Child(root, "services")) {
					if key.Value != names[i] {
						continue
					}
					all = append(all, definition{file, key, node})
					if base := yamlnode.Text(node, "extends") + yamlnode.Text(node, "extends", "service"); base != "" && !slices.Contains(names, base) {
						names = append(names, base)
					}
				}
			}
		}
	}
	return all
}

// find gives the place of a service's field, or of as much of its path as is written.
func (r *reader) find(service string, path ...string) workload.Text {
	definitions := r.definitions(service)
	for length := len(path); length > 0; length-- {
		for _, d := range definitions {
			for key := range yamlnode.Pairs(yamlnode.Child(d.node, path[:length-1]...)) {
				if key.Value == path[length-1] {
					return workload.TextAt(d.file, key.Line, "")
				}
			}
		}
	}
	if len(definitions) == 0 {
		return workload.TextAt(r.files[len(r.files)-1], 1, "")
	}
	return workload.TextAt(definitions[0].file, definitions[0].key.Line, "")
}

// findItem gives the place of the last item of a service's list that holds these words, or else that of the list.
func (r *reader) findItem(service, list, words string) workload.Text {
	for _, d := range r.definitions(service) {
		for _, item := range slices.Backward(yamlnode.Items(yamlnode.Child(d.node, list))) {
			if strings.Contains(item.Value+yamlnode.Text(item, "target")+yamlnode.Text(item, "path"), words) {
				return workload.TextAt(d.file, item.Line, "")
			}
		}
	}
	return r.find(service, list)
}

// words places each word of a command. One that is written as a text may still take several lines.
func (r *reader) words(service, field string, words []string) []workload.Text {
	if words == nil {
		return nil
	}
	texts := make([]workload.Text, len(words))
	place, node := r.find(service, field), &yaml.Node{}
	for _, d := range slices.Backward(r.definitions(service)) {
		if written := yamlnode.Child(d.node, field); written != nil {
			node = written
		}
	}
	for i, word := range words {
		texts[i] = workload.TextAt(place.File, place.Node.Line, word)
		if items := yamlnode.Items(node); len(items) == len(words) {
			texts[i].Node.Line, texts[i].Node.Style = items[i].Line, items[i].Style
		} else if start, _, _ := strings.Cut(strings.TrimSpace(word), "\n"); len(start) > len("-p") {
			start, _, _ = strings.Cut(start, "=")
			texts[i].Node.Line = place.File.FindFrom(place.Node.Line, len(words)+1, start)
		}
	}
	return texts
}

// variable places a variable: in either spelling of environment, or else in the last of the service's files that has it.
func (r *reader) variable(service, name, value string, envFiles []*workload.File) workload.Text {
	for _, d := range r.definitions(service) {
		environment := yamlnode.Child(d.node, "environment")
		node := yamlnode.Child(environment, name)
		for _, item := range yamlnode.Items(environment) {
			if itsName, _, _ := strings.Cut(item.Value, "="); itsName == name {
				node = item
			}
		}
		if node != nil {
			text := workload.TextAt(d.file, node.Line, value)
			text.Node.Style = node.Style
			return text
		}
	}
	assignment := regexp.MustCompile(`^\s*(export\s+)?` + regexp.QuoteMeta(name) + `\s*([=:]|$)`)
	for _, file := range slices.Backward(envFiles) {
		if line := file.Find(assignment); line > 0 {
			return workload.TextAt(file, line, value)
		}
	}
	place := r.find(service, "environment")
	place.Node.Value = value
	return place
}
