package conffile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	errTooDeep  = fmt.Errorf("the file nests deeper than the limit of %d levels, or an alias holds itself", MaxDepth)
	errTooLarge = fmt.Errorf("the file's keys and aliases expand to more than the limit of %d bytes", MaxExpanded)
)

// nodeCost is what a node counts towards MaxExpanded beside its text, so that empty ones count too.
const nodeCost = 8

// tree is a Standard file, flattened as Flink flattens it.
type tree struct {
	File
	*source
	documents []*yaml.Node
	places    []standardPlace // one for each entry
	expanded  int
}

// standardPlace is where a Standard entry stands.
type standardPlace struct {
	key   *yaml.Node
	alias *yaml.Node // the outermost alias of a mapping that the entry is reached through, if any
}

func parseStandard(text string) (*tree, error) {
	source, documents, broken, err := load(text)
	if err != nil {
		return nil, err
	}
	t := &tree{File: File{Ignored: broken}, source: source, documents: documents}
	for i, document := range documents {
		if i > 0 {
			t.ignore(document.Line, "it starts a second YAML document, and Flink reads only files of one")
		}
		root := document.Content[0]
		if root.Kind == yaml.MappingNode {
			if err := t.flatten(root, "", nil, 0); err != nil {
				return nil, err
			}
		} else if !isNull(root) {
			t.ignoreLinesOf(root)
		}
	}
	slices.SortStableFunc(t.Ignored, func(a, b Ignored) int { return a.Line - b.Line })
	return t, nil
}

func (t *tree) ignore(line int, reason string) {
	t.Ignored = append(t.Ignored, t.ignored(line, Malformed, reason))
}

// ignoreLinesOf lists a document that is no mapping. To YAML, a file of key=value lines is one long text.
func (t *tree) ignoreLinesOf(root *yaml.Node) {
	end := t.end(root)
	for number := root.Line; number <= len(t.lines) && t.lines[number-1].start < end; number++ {
		if line := strings.TrimSpace(t.lines[number-1].of(t.text)); line != "" && line[0] != '#' {
			t.ignore(number, cmp.Or(mistakeIn(line), "it is part of a list or a text, where keys are expected"))
		}
	}
}

// flatten takes "<<" for a key like any other, since Flink's parser knows no merge keys.
func (t *tree) flatten(mapping *yaml.Node, prefix string, alias *yaml.Node, depth int) error {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		name, line := prefix+t.valueOf(key), cmp.Or(alias, pair[0]).Line
		if err := t.spend(name, depth); err != nil {
			return err
		}
		switch {
		case key.Kind != yaml.ScalarNode:
			t.ignore(line, "the key is a list or a mapping, as in a template that was not filled in")
		case isNull(value):
			t.Ignored = append(t.Ignored, t.ignored(line, NoValue, ""))
		case value.Kind == yaml.MappingNode:
			through := alias
			if through == nil && value != pair[1] {
				through = pair[1]
			}
			if err := t.flatten(value, name+".", through, depth+1); err != nil {
				return err
			}
		default:
			text, err := t.textOf(value, depth)
			if err != nil {
				return err
			}
			t.Entries = append(t.Entries, Entry{name, text, line})
			t.places = append(t.places, standardPlace{pair[0], alias})
		}
	}
	return nil
}

func (t *tree) textOf(value *yaml.Node, depth int) (string, error) {
	if value.Kind == yaml.ScalarNode {
		return t.valueOf(value), t.spend(value.Value, depth)
	}
	return t.oneLine(value, depth)
}

// oneLine spells a node in flow style, with its aliases expanded, as Flink spells a list.
func (t *tree) oneLine(node *yaml.Node, depth int) (string, error) {
	node = resolve(node)
	if err := t.spend(node.Value, depth); err != nil {
		return "", err
	}
	switch {
	case isNull(node):
		return "null", nil
	case node.Kind == yaml.ScalarNode && node.Style == 0 && notText.MatchString(node.Value):
		return node.Value, nil
	case node.Kind == yaml.ScalarNode:
		return spellText(t.valueOf(node), true), nil
	}
	var items []string
	for i, child := range node.Content {
		item, err := t.oneLine(child, depth+1)
		if err != nil {
			return "", err
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			items[len(items)-1] += ": " + item
		} else {
			items = append(items, item)
		}
	}
	if node.Kind == yaml.MappingNode {
		return "{" + strings.Join(items, ", ") + "}", nil
	}
	return "[" + strings.Join(items, ", ") + "]", nil
}

func (t *tree) spend(text string, depth int) error {
	if depth >= MaxDepth {
		return errTooDeep
	}
	t.expanded += len(text) + nodeCost
	if t.expanded > MaxExpanded {
		return errTooLarge
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, node.Value)
}
