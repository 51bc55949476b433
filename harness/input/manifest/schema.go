package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/model/given"
)

// Misfit is a field that the schema of its resource does not allow.
type Misfit struct {
	Path, Text string
	Span       given.Span
	// Type is the one that the field must have, and is empty if the schema has no such field.
	// Choices are then the fields that it has there, and otherwise the values that it allows.
	Type    string
	Choices []string
}

// tags gives the kinds of YAML value that each type of a schema takes.
var tags = map[string][]string{
	"string": {"!!str", "!!timestamp"}, "integer": {"!!int"}, "number": {"!!int", "!!float"}, "boolean": {"!!bool"}, "object": {"!!map"}, "array": {"!!seq"},
}

// Misfits holds a resource's spec against its CustomResourceDefinition, which is among some in JSON.
func (o Object) Misfits(definitions [][]byte) []Misfit {
	for _, definition := range definitions {
		if spec := yamlnode.Child(o.Node, "spec"); spec != nil && gjson.GetBytes(definition, "spec.names.kind").Str == o.Kind {
			return o.misfits("spec", o.Span(), spec, gjson.GetBytes(definition, "spec.versions.0.schema.openAPIV3Schema.properties.spec"))
		}
	}
	return nil
}

func (o Object) misfits(path string, span given.Span, node *yaml.Node, schema gjson.Result) (found []Misfit) {
	if node.Alias != nil {
		node = node.Alias
	}
	misfit := Misfit{Path: path, Text: node.Value, Span: span, Type: schema.Get("type").Str, Choices: textsOf(schema.Get("enum"))}
	// kubectl reads these words as switches, and a variable is filled in before it reads the file.
	isOpen := strings.Contains(node.Value, "$") || misfit.Type == "boolean" && slices.Contains([]string{"yes", "no", "on", "off"}, strings.ToLower(node.Value))
	switch tag := node.ShortTag(); {
	case tag == "!!null" || misfit.Type == "" || isOpen:
		return nil
	case !slices.Contains(tags[misfit.Type], tag), misfit.Choices != nil && !slices.Contains(misfit.Choices, node.Value):
		return []Misfit{misfit}
	case node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			found = append(found, o.misfits(fmt.Sprintf("%s[%d]", path, i), o.File.Line(item.Line), item, schema.Get("items"))...)
		}
		return found
	}
	fields := schema.Get("properties")
	for key, child := range yamlnode.Pairs(node) {
		path, span, field := path+"."+key.Value, o.File.Line(key.Line), fields.Get(gjson.Escape(key.Value))
		switch {
		case field.Exists():
			found = append(found, o.misfits(path, span, child, field)...)
		case !fields.Exists():
			found = append(found, o.misfits(path, span, child, schema.Get("additionalProperties"))...)
		case !schema.Get("x-kubernetes-preserve-unknown-fields").Bool():
			found = append(found, Misfit{Path: path, Span: span, Choices: textsOf(fields.Get("@keys"))})
		}
	}
	return found
}

func textsOf(list gjson.Result) (texts []string) {
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}
