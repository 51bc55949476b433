package podtemplate

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/model/experiment"
)

// Template is what a pod template sets.
type Template struct {
	// Fields compete with options of Flink's.
	Fields []Field
	// Others are the fields that no witness looks at. Their key is their path.
	Others []Field
	// MountPaths are where its containers want whole volumes.
	MountPaths []string
}

// Field is one value of a template.
type Field struct {
	Key, Text string
	Line      int
	// Node is where the field starts.
	Node *yaml.Node

	remove func()
}

// Error is a mistake on one line of a template.
type Error struct {
	Line    int
	Message string
}

func (e Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse reads a template. Its name says which processes it is for.
func Parse(name, text string) (Template, error) {
	pod, err := Load(text)
	if err != nil {
		return Template{}, err
	}
	return Read(name, pod), nil
}

// quoted matches a piece of the text in the parser's message. It may be a secret.
var quoted = regexp.MustCompile(` ['"][^'"]{3,}['"]`)

// Load gives the pod in a text, and refuses any other kind of object.
func Load(text string) (*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, errors.New("this pod template is not valid YAML: " + quoted.ReplaceAllString(err.Error(), ""))
		}
		documents = append(documents, slices.DeleteFunc(document.Content, func(node *yaml.Node) bool { return node.Tag == "!!null" })...)
	}
	switch {
	case len(documents) == 0:
		return nil, errors.New("this pod template is empty")
	case len(documents) > 1:
		return nil, Error{documents[1].Line, "a second document starts here, and a pod template holds one pod"}
	}
	pod := documents[0]
	switch kind := yamlnode.Child(pod, "kind"); {
	case pod.Kind != yaml.MappingNode || kind == nil && yamlnode.Child(pod, "spec") == nil && yamlnode.Child(pod, "metadata") == nil:
		return nil, Error{pod.Line, "this is no pod: a pod template has kind: Pod, and its fields under metadata and spec"}
	case kind != nil && kind.Value != "Pod":
		return nil, Error{kind.Line, "this is no pod: its kind must be Pod"}
	}
	return pod, nil
}

// Read lists what a pod sets. The name of its template says which processes it is for.
func Read(name string, pod *yaml.Node) Template {
	r := reader{roles: slices.DeleteFunc(slices.Clone(Roles), func(role experiment.Role) bool { return name != SharedName && name != NameFor(role) })}
	metadata, spec := yamlnode.Child(pod, "metadata"), yamlnode.Child(pod, "spec")
	r.others("", pod, "apiVersion", "kind", "metadata", "spec")
	r.others("metadata.", metadata, "name", "labels", "annotations") // Flink names its pods itself.
	for key, value := range yamlnode.Pairs(metadata) {
		kind, isMap := map[string]Kind{"labels": Labels, "annotations": Annotations}[key.Value]
		if !isMap {
			continue
		}
		for entry, text := range yamlnode.Pairs(value) {
			fitsFlinksMaps := text.Value != "" && !strings.ContainsAny(text.Value, "{}[],'\"\n")
			if !fitsFlinksMaps || (kind == Labels && IsFlinksLabel(entry.Value)) {
				r.other("metadata."+key.Value+"."+entry.Value, entry)
			} else {
				r.add(Place{Kind: kind}, entry.Value+": "+text.Value, value, entry)
			}
		}
	}
	for key, value := range yamlnode.Pairs(spec) {
		switch key.Value {
		case "serviceAccount", "serviceAccountName":
			r.add(Place{Kind: ServiceAccount}, value.Value, spec, key)
		case "containers", "initContainers":
			r.readContainers(key.Value, value)
		default:
			r.other("spec."+key.Value, key)
		}
	}
	return r.Template
}

type reader struct {
	Template
	roles []experiment.Role
}

// add lists the field that starts at a node of its parent, once for each key that it competes with.
func (r *reader) add(place Place, text string, parent, node *yaml.Node) {
	for n, role := range r.roles {
		place.Role = role
		if n == 0 || r.Fields[len(r.Fields)-1].Key != place.Key() {
			r.Fields = append(r.Fields, Field{Key: place.Key(), Text: place.FromQuantity(text), Line: node.Line, Node: node, remove: func() { yamlnode.Remove(parent, node) }})
		}
	}
}

func (r *reader) other(path string, node *yaml.Node) {
	r.Others = append(r.Others, Field{Key: path, Line: node.Line, Node: node})
}

// others lists the fields of a mapping, but for those that are read elsewhere.
func (r *reader) others(prefix string, mapping *yaml.Node, known ...string) {
	for key := range yamlnode.Pairs(mapping) {
		if !slices.Contains(known, key.Value) {
			r.other(prefix+key.Value, key)
		}
	}
}

func (r *reader) readContainers(list string, containers *yaml.Node) {
	for _, container := range yamlnode.Items(containers) {
		for _, mount := range yamlnode.Items(yamlnode.Child(container, "volumeMounts")) {
			if yamlnode.Text(mount, "subPath")+yamlnode.Text(mount, "subPathExpr") == "" {
				r.MountPaths = append(r.MountPaths, yamlnode.Text(mount, "mountPath"))
			}
		}
		if name := yamlnode.Text(container, "name"); list == "containers" && name == MainContainer {
			r.readMain(container)
		} else {
			r.other("spec."+list+"."+name, container)
		}
	}
}

func (r *reader) readMain(container *yaml.Node) {
	for key, value := range yamlnode.Pairs(container) {
		switch key.Value {
		case "name":
		case "image":
			r.add(Place{Kind: Image}, value.Value, container, key)
		case "imagePullPolicy":
			r.add(Place{Kind: PullPolicy}, value.Value, container, key)
		case "resources":
			r.others(MainContainer+".resources.", value, "requests", "limits")
			r.readResources(yamlnode.Child(value, "requests"), Request)
			r.readResources(yamlnode.Child(value, "limits"), Limit)
		case "env":
			for _, variable := range yamlnode.Items(value) {
				if name := yamlnode.Text(variable, "name"); yamlnode.Child(variable, "value") != nil {
					r.add(Place{Kind: Variable, Name: name}, yamlnode.Text(variable, "value"), value, variable)
				} else {
					r.other(MainContainer+".env."+name, variable)
				}
			}
		default:
			r.other(MainContainer+"."+key.Value, key)
		}
	}
}

func (r *reader) readResources(resources *yaml.Node, kind Kind) {
	for name, quantity := range yamlnode.Pairs(resources) {
		place := Place{Kind: kind, Name: name.Value}
		if sized, hasOption := map[string]Kind{"cpu": CPU, "memory": Memory}[name.Value]; hasOption && kind == Request {
			place = Place{Kind: sized}
		}
		r.add(place, quantity.Value, resources, name)
	}
}
