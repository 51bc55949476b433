package manifest

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
)

// Field is a field of the spec of an operator's resource that competes with an option of Flink's. Whether it wins is measured.
type Field struct {
	Path []string
	Key  string
	// Literal means that its value is a number or a switch, and no text.
	Literal bool
}

// Fields lists them. The first for a key is the one that a scenario fills.
var Fields = slices.Concat([]Field{
	{Path: []string{"job", "parallelism"}, Key: "parallelism.default", Literal: true},
	{Path: []string{"job", "allowNonRestoredState"}, Key: "execution.savepoint.ignore-unclaimed-state", Literal: true},
	{Path: []string{"job", "initialSavepointPath"}, Key: "execution.savepoint.path"},
	{Path: []string{"jobManager", "replicas"}, Key: "kubernetes.jobmanager.replicas", Literal: true},
	{Path: []string{"image"}, Key: podtemplate.Place{Kind: podtemplate.Image}.Key()},
	{Path: []string{"imagePullPolicy"}, Key: podtemplate.Place{Kind: podtemplate.PullPolicy}.Key()},
	{Path: []string{"serviceAccount"}, Key: "kubernetes.service-account"},
}, resourceFields(experiment.JobManager), resourceFields(experiment.TaskManager))

func resourceFields(role experiment.Role) []Field {
	field := func(place podtemplate.Place, path string) Field {
		place.Role = role
		return Field{Path: strings.Split(SpecOf(role)+"."+path, "."), Key: place.Key(), Literal: path == "resource.cpu"}
	}
	memory, cpu, storage := podtemplate.Place{Kind: podtemplate.Memory}, podtemplate.Place{Kind: podtemplate.CPU}, podtemplate.Place{Kind: podtemplate.Request, Name: "ephemeral-storage"}
	return []Field{
		field(memory, "resource.memory"), field(cpu, "resource.cpu"), field(storage, "resource.ephemeralStorage"),
		// Operators after 1.15.0 have these too.
		field(memory, "resources.requests.memory"), field(cpu, "resources.requests.cpu"), field(storage, "resources.requests.ephemeral-storage"),
	}
}

// IsOfLaterOperators reports whether a field of a spec came after the release 1.15.0.
func IsOfLaterOperators(path string) bool { return strings.HasSuffix(path, "Manager.resources") }

// SpecOf is the field that describes a role's pods.
func SpecOf(role experiment.Role) string {
	return strings.Replace(string(role), "manager", "Manager", 1)
}

// FieldFor finds the field that competes with a key.
func FieldFor(key string) (Field, bool) {
	at := slices.IndexFunc(Fields, func(field Field) bool { return field.Key == key })
	if at < 0 {
		return Field{}, false
	}
	return Fields[at], true
}

// Typed is a value as the field takes it in JSON.
func (f Field) Typed(text string) any {
	if number, err := strconv.ParseFloat(text, 64); f.Literal && err == nil {
		return number
	}
	if truth, err := strconv.ParseBool(text); f.Literal && err == nil {
		return truth
	}
	return text
}

// Normalise spells a value as Flink would, since a size may be written as for Kubernetes.
func (f Field) Normalise(text string) string {
	place, isOfPod := podtemplate.PlaceOf(f.Key)
	if !isOfPod {
		return text
	}
	if place.Kind == podtemplate.Request {
		return place.FromQuantity(text)
	}
	return place.Normalise(text)
}

// Spec is all that a FlinkDeployment or a FlinkSessionJob gives.
type Spec struct {
	// Values compete with options of Flink's. Config is flinkConfiguration, with its nested keys joined by dots.
	Values, Config []Value
	// Templates are the pod templates, by the names that podtemplate has for them.
	Templates map[string]*yaml.Node
	// Others are the remaining fields.
	Others []Value
}

// Value is one value of a spec.
type Value struct {
	// Path starts at the resource, as in spec.job.parallelism. Key is Flink's, if there is one.
	Path, Key string
	Text      workload.Text
	Span      given.Span
	// Remove takes it out of the resource.
	Remove func()
}

// Spec lists what the resource gives, in the order of its lines.
func (o Object) Spec() Spec {
	spec := Spec{Templates: map[string]*yaml.Node{}}
	var walk func(path []string, mapping *yaml.Node)
	walk = func(path []string, mapping *yaml.Node) {
		for key, node := range yamlnode.Pairs(mapping) {
			path := append(slices.Clip(path), key.Value)
			value := Value{Path: "spec." + strings.Join(path, "."), Text: o.textOf(node), Span: o.File.Line(key.Line), Remove: func() { yamlnode.Remove(mapping, key) }}
			at := slices.IndexFunc(Fields, func(field Field) bool { return slices.Equal(field.Path, path) })
			switch isConfig := path[0] == "flinkConfiguration"; {
			case node.Tag == "!!null" && isConfig && len(path) > 1:
				spec.Others = append(spec.Others, value)
			case node.Tag == "!!null":
			case !isConfig && key.Value == "podTemplate" && len(path) == 1:
				spec.Templates[podtemplate.SharedName] = node
			case !isConfig && key.Value == "podTemplate" && len(path) == 2 && slices.Contains([]string{"jobManager", "taskManager"}, path[0]):
				spec.Templates[podtemplate.NameFor(experiment.Role(strings.ToLower(path[0])))] = node
			case node.Kind == yaml.MappingNode && (isConfig || path[0] != "logConfiguration" && path[0] != "ingress"):
				walk(path, node)
			case isConfig && node.Kind == yaml.ScalarNode && len(path) > 1:
				value.Key = strings.Join(path[1:], ".")
				spec.Config = append(spec.Config, value)
			case at >= 0 && node.Kind == yaml.ScalarNode:
				value.Key = Fields[at].Key
				spec.Values = append(spec.Values, value)
			default:
				spec.Others = append(spec.Others, value)
			}
		}
	}
	walk(nil, yamlnode.Child(o.Node, "spec"))
	return spec
}
