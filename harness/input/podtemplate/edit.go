package podtemplate

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Blank is a template that sets nothing.
const Blank = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: flinklab\nspec:\n  containers:\n    - name: " + MainContainer + "\n"

// For is the literal template of one process: its own, or else the shared one. It is empty if there is neither.
func For(role experiment.Role, files []experiment.File) string {
	texts := map[string]string{}
	for _, file := range files {
		if file.Layer == setting.PodTemplate {
			texts[file.Name] = file.Text
		}
	}
	return cmp.Or(texts[NameFor(role)], texts[SharedName])
}

// Render puts values into the template of one process. Those that are for the other process are left out.
func Render(text string, role experiment.Role, values []experiment.Value) ([]byte, error) {
	pod, err := Load(cmp.Or(text, Blank))
	if err != nil {
		return nil, err
	}
	for _, value := range values {
		if place, known := PlaceOf(value.Key); known && place.isIn(role) {
			place.put(pod, value.Text)
		}
	}
	return yaml.Dump(pod)
}

func (p Place) put(pod *yaml.Node, text string) {
	spec := yamlnode.Ensure(pod, "spec", yaml.MappingNode)
	main := func() *yaml.Node { return yamlnode.EnsureItem(spec, "containers", MainContainer) }
	setResource := func(list, name string) {
		yamlnode.Set(yamlnode.Ensure(yamlnode.Ensure(main(), "resources", yaml.MappingNode), list, yaml.MappingNode), name, p.toQuantity(text))
	}
	switch p.Kind {
	case CPU, Memory:
		name := map[Kind]string{CPU: "cpu", Memory: "memory"}[p.Kind]
		setResource("requests", name)
		setResource("limits", name)
	case Request:
		setResource("requests", p.Name)
	case Limit:
		setResource("limits", p.Name)
	case Image:
		yamlnode.Set(main(), "image", text)
	case PullPolicy:
		yamlnode.Set(main(), "imagePullPolicy", text)
	case ServiceAccount:
		yamlnode.Set(spec, "serviceAccountName", text)
	case Variable:
		yamlnode.Set(yamlnode.EnsureItem(main(), "env", p.Name), "value", text)
	case Labels, Annotations:
		entries := yamlnode.Ensure(yamlnode.Ensure(pod, "metadata", yaml.MappingNode), map[Kind]string{Labels: "labels", Annotations: "annotations"}[p.Kind], yaml.MappingNode)
		for entry := range strings.SplitSeq(setting.Option{Type: setting.Map}.Canonical(text), ",") {
			name, value, _ := strings.Cut(entry, ":")
			yamlnode.Set(entries, name, value)
		}
	}
}

// WithHostPath gives the main container a folder of its node, under the same path.
func WithHostPath(text, folder string) (string, error) {
	const volume = "flinklab"
	pod, err := Load(cmp.Or(text, Blank))
	if err != nil {
		return "", err
	}
	spec := yamlnode.Ensure(pod, "spec", yaml.MappingNode)
	yamlnode.Set(yamlnode.Ensure(yamlnode.EnsureItem(spec, "volumes", volume), "hostPath", yaml.MappingNode), "path", folder)
	yamlnode.Set(yamlnode.EnsureItem(yamlnode.EnsureItem(spec, "containers", MainContainer), "volumeMounts", volume), "mountPath", folder)
	edited, err := yaml.Dump(pod)
	return string(edited), err
}

// Without takes some fields out of a template.
func Without(name, text string, isRemoved func(key string) bool) (string, error) {
	pod, err := Load(text)
	if err != nil {
		return "", err
	}
	for _, field := range Read(name, pod).Fields {
		if isRemoved(field.Key) {
			field.remove()
		}
	}
	edited, err := yaml.Dump(pod)
	return string(edited), err
}
