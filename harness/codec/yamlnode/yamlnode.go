// Package yamlnode finds and edits the nodes of YAML that is meant for another program than Flink.
package yamlnode

import (
	"cmp"
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"
)

// Pairs yields the keys and values of a mapping. Any other node has none.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping != nil && mapping.Alias != nil {
			mapping = mapping.Alias
		}
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], cmp.Or(pair[1].Alias, pair[1])) {
				return
			}
		}
	}
}

// Items lists those of a sequence. Any other node has none.
func Items(sequence *yaml.Node) []*yaml.Node {
	if sequence == nil || sequence.Kind != yaml.SequenceNode {
		return nil
	}
	return sequence.Content
}

// Child is the node at a path of keys, or nil.
func Child(node *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return node
	}
	for key, value := range Pairs(node) {
		if key.Value == path[0] {
			return Child(value, path[1:]...)
		}
	}
	return nil
}

// Text is that of the node at a path of keys. It is empty if there is none.
func Text(node *yaml.Node, path ...string) string {
	return cmp.Or(Child(node, path...), &yaml.Node{}).Value
}

// Named finds the item of a list that has this name.
func Named(sequence *yaml.Node, name string) *yaml.Node {
	for _, item := range Items(sequence) {
		if Text(item, "name") == name {
			return item
		}
	}
	return nil
}

// Remove takes an item out of a list, or a key and its value out of a mapping.
func Remove(parent, node *yaml.Node) {
	length := 1
	if parent.Kind == yaml.MappingNode {
		length = 2
	}
	if at := slices.Index(parent.Content, node); at >= 0 {
		parent.Content = slices.Delete(parent.Content, at, at+length)
	}
}

// Ensure gives the value under a key, after making it one of this kind.
func Ensure(mapping *yaml.Node, name string, kind yaml.Kind) *yaml.Node {
	value := Child(mapping, name)
	if value == nil {
		value = &yaml.Node{}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}, value)
	}
	if value.Kind != kind {
		*value = yaml.Node{Kind: kind}
	}
	return value
}

// EnsureItem gives the item with this name of the list under a key.
func EnsureItem(mapping *yaml.Node, list, name string) *yaml.Node {
	sequence := Ensure(mapping, list, yaml.SequenceNode)
	item := Named(sequence, name)
	if item == nil {
		item = &yaml.Node{Kind: yaml.MappingNode}
		Set(item, "name", name)
		sequence.Content = append(sequence.Content, item)
	}
	return item
}

// Set puts a text under a key.
func Set(mapping *yaml.Node, name, text string) {
	*Ensure(mapping, name, yaml.ScalarNode) = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
}
