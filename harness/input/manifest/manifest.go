// Package manifest reads Kubernetes objects, and ties what they give to Flink to its file and line.
// What becomes of them is decided by a real API server, and by the real operator.
package manifest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/standin"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/given"
)

// The kinds that flinklab acts on, beside those that have pods.
const (
	FlinkDeployment = "FlinkDeployment"
	FlinkSessionJob = "FlinkSessionJob"
	ConfigMap       = "ConfigMap"
	Service         = "Service"
)

// Object is one object of a file.
type Object struct {
	File       *workload.File
	Node       *yaml.Node
	Kind, Name string
	// BlueGreen is the spec of the FlinkBlueGreenDeployment whose template this object is, if any.
	BlueGreen *yaml.Node
}

// Objects are those of all of a user's files.
type Objects []Object

// Is reports whether a document is an object of Kubernetes.
func Is(document *yaml.Node) bool {
	return yamlnode.Child(document, "kind") != nil && yamlnode.Child(document, "apiVersion") != nil
}

// Read lists the objects of some files, also those inside a List. It fills in variables as envsubst does.
func Read(files []*workload.File, vars map[string]string) (all Objects, err error) {
	for _, file := range files {
		for documents := slices.Clone(file.Documents); len(documents) > 0; documents = documents[1:] {
			node := documents[0]
			fillIn(node, vars, "")
			fillIn(yamlnode.Child(node, "metadata"), nil, standin.Placeholder)
			if !Is(node) {
				return nil, file.Errorf(node.Line, "this document is no object of Kubernetes: it needs an apiVersion and a kind")
			}
			if items := yamlnode.Child(node, "items"); items != nil {
				documents = append(documents, yamlnode.Items(items)...)
				continue
			}
			all = append(all, Object{File: file, Node: node, Kind: yamlnode.Text(node, "kind"), Name: yamlnode.Text(node, "metadata", "name")}.unwrapped())
		}
	}
	return all, nil
}

// unwrapped turns a FlinkBlueGreenDeployment into the FlinkDeployment of its template.
func (o Object) unwrapped() Object {
	spec := yamlnode.Child(o.Node, "spec")
	if template := yamlnode.Child(spec, "template", "spec"); o.Kind == "FlinkBlueGreenDeployment" && template != nil {
		o.Kind, o.BlueGreen = FlinkDeployment, new(*spec)
		*spec = *template
		yamlnode.Set(o.Node, "kind", FlinkDeployment)
	}
	return o
}

// IsAnotherOperators reports whether the object describes Flink to a program that is not run here.
func (o Object) IsAnotherOperators() bool {
	group := yamlnode.Text(o.Node, "apiVersion")
	return !strings.HasPrefix(group, "flink.apache.org/") && (strings.Contains(strings.ToLower(group+o.Kind), "flink") || strings.Contains(group, "ververica"))
}

// Title is the object's kind and name.
func (o Object) Title() string { return o.Kind + "/" + o.Name }

// Span is the object's first line.
func (o Object) Span() given.Span { return o.File.Line(o.Node.Line) }

// Text is the value at a path of keys. Its node is nil if there is none.
func (o Object) Text(path ...string) workload.Text { return o.textOf(yamlnode.Child(o.Node, path...)) }

// Has reports whether a field is there, and not null.
func (o Object) Has(path ...string) bool {
	node := yamlnode.Child(o.Node, path...)
	return node != nil && node.Tag != "!!null"
}

func (o Object) textOf(node *yaml.Node) workload.Text { return workload.Text{File: o.File, Node: node} }

// Namespace is empty where the object names none.
func (o Object) Namespace() string { return yamlnode.Text(o.Node, "metadata", "namespace") }

// OfKind lists the objects of some kinds.
func (all Objects) OfKind(kinds ...string) Objects {
	return slices.DeleteFunc(slices.Clone(all), func(o Object) bool { return !slices.Contains(kinds, o.Kind) })
}

// Find looks for an object that another one names. One without a namespace is taken to be applied to the same.
func (all Objects) Find(kind, name string, from Object) (Object, bool) {
	at := slices.IndexFunc(all, func(o Object) bool {
		return o.Kind == kind && o.Name == name && (o.Namespace() == from.Namespace() || o.Namespace() == "" || from.Namespace() == "")
	})
	if at < 0 {
		return Object{}, false
	}
	return all[at], true
}

// serversOwn are the fields of metadata that an object has when it was saved from a cluster, and that a new one may not have.
var serversOwn = []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields", "ownerReferences", "finalizers", "selfLink"}

// JSON is the object as it is now, for the API server. It gets this namespace unless it names one.
func (o Object) JSON(namespace string) (string, error) {
	var fields map[string]any
	if err := o.Node.Decode(&fields); err != nil {
		return "", o.File.Errorf(o.Node.Line, "%s has a value that does not fit its YAML tag", o.Title())
	}
	delete(fields, "status")
	if metadata, is := fields["metadata"].(map[string]any); is {
		metadata["namespace"] = cmp.Or(o.Namespace(), namespace)
		for _, name := range serversOwn {
			delete(metadata, name)
		}
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return "", o.File.Errorf(o.Node.Line, "%s cannot be written as JSON: put its keys, and values such as .inf, in quotes", o.Title())
	}
	return string(text), nil
}
