package workload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/model/given"

	"go.yaml.in/yaml/v4"
)

// Limits on a file. Past one, it is refused.
const (
	MaxSize  = 4 << 20 // bytes
	MaxDepth = 64      // levels of nesting
	MaxNodes = 500_000 // once its aliases are expanded
	// MaxExpanded is for the bytes of its keys and values, once its aliases are expanded.
	MaxExpanded = 16 << 20
)

// File is a Compose file or a file of manifests.
type File struct {
	*given.Source
	// Text is the content without a byte-order mark.
	Text []byte
	// Documents have their aliases and merge keys expanded. Each node keeps the line that it was written on.
	Documents []*yaml.Node

	lines []string
}

// NewFile is a text whose lines spans can name. It need not be YAML.
func NewFile(source *given.Source) *File {
	text := bytes.TrimPrefix(source.Content, []byte("\uFEFF"))
	return &File{Source: source, Text: text, lines: strings.Split(string(text), "\n")}
}

// Errorf is a mistake on a line.
func (f *File) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.Line(line), fmt.Sprintf(format, args...))
}

// Find is the first line that matches, and is no comment. It is 0 if there is none.
func (f *File) Find(pattern *regexp.Regexp) int {
	return 1 + slices.IndexFunc(f.lines, func(line string) bool {
		return pattern.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "#")
	})
}

// FindFrom is the first of some lines that holds these words, or else the first of them.
func (f *File) FindFrom(first, count int, words string) int {
	some := f.lines[min(first-1, len(f.lines)):min(first-1+count, len(f.lines))]
	return first + max(0, slices.IndexFunc(some, func(line string) bool { return strings.Contains(line, words) }))
}

var (
	// The operator and Vault have braces of their own, so only Helm's words tell a template that is still valid YAML.
	helmAction     = regexp.MustCompile(`\{\{-?\s*(\$?\.(Values|Release|Chart)\b|include\s)`)
	templateAction = regexp.MustCompile(`\{\{|\{%`)
	// quoted matches a piece of the text in a parser's message. It may be a secret.
	quoted = regexp.MustCompile(" ['\"`][^'\"`]{3,}['\"`]")

	errComplexKey = errors.New("a key here is no plain text")
)

// Parse reads the file's documents.
func (f *File) Parse() error {
	switch {
	case len(f.Text) > MaxSize:
		return fmt.Errorf("%s is larger than the limit of %d bytes", f.Whole(), MaxSize)
	case !utf8.Valid(f.Text) || bytes.IndexByte(f.Text, 0) >= 0:
		return fmt.Errorf("%s is not UTF-8: save it as UTF-8", f.Whole())
	}
	err := f.parseDocuments()
	line := f.Find(helmAction)
	if _, isSyntax := errors.AsType[*yaml.LoadError](err); line == 0 && (isSyntax || errors.Is(err, errComplexKey)) {
		line = f.Find(templateAction)
	}
	if line > 0 {
		return f.Errorf(line, "this is a template that has not been rendered; give what comes out of it, as by piping helm template into -f -")
	}
	if syntax, is := errors.AsType[*yaml.LoadError](err); is {
		return f.Errorf(max(1, syntax.Mark.Line), "this is not valid YAML: %s", quoted.ReplaceAllString(syntax.Message, ""))
	}
	return err
}

func (f *File) parseDocuments() error {
	e := expander{file: f}
	for decoder := yaml.NewDecoder(bytes.NewReader(f.Text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
			continue
		}
		root, err := e.expand(document.Content[0], 0)
		if err != nil {
			return err
		}
		f.Documents = append(f.Documents, root)
		if f.Whole().NoFile {
			f.nameObject(root)
		}
	}
}

// nameObject names the field on each line of a document, and its object if that is one of Kubernetes.
func (f *File) nameObject(root *yaml.Node) {
	if f.Fields == nil {
		f.Fields = map[int]string{}
	}
	object := ""
	if kind, name := yamlnode.Child(root, "kind"), yamlnode.Child(root, "metadata", "name"); kind != nil && name != nil {
		object = kind.Value + "/" + name.Value + " "
	}
	var walk func(node *yaml.Node, path []string)
	walk = func(node *yaml.Node, path []string) {
		for line := range strings.Count(node.Value, "\n") + 1 {
			f.Fields[node.Line+line] = strings.TrimSpace(object + strings.Join(path, "."))
		}
		for i, child := range node.Content {
			// The keys of a free map are the user's own text.
			if node.Kind == yaml.MappingNode && !slices.ContainsFunc(path, freeMap.MatchString) {
				walk(child, append(slices.Clip(path), node.Content[i&^1].Value))
			} else {
				walk(child, path)
			}
		}
	}
	walk(root, nil)
}

var freeMap = regexp.MustCompile(`^(flinkConfiguration|environment|stringData|labels|annotations)$`)

// expander copies nodes, so that each can be edited by itself.
type expander struct {
	file         *File
	nodes, bytes int
}

func (e *expander) expand(node *yaml.Node, depth int) (*yaml.Node, error) {
	if node.Alias != nil {
		node = node.Alias
	}
	e.nodes, e.bytes = e.nodes+1, e.bytes+len(node.Value)
	switch {
	case depth > MaxDepth:
		return nil, e.file.Errorf(node.Line, "the file nests deeper than the limit of %d levels, or an alias holds itself", MaxDepth)
	case e.nodes > MaxNodes || e.bytes > MaxExpanded:
		return nil, e.file.Errorf(node.Line, "the file and its aliases expand to more than the limit of %d nodes or %d bytes", MaxNodes, MaxExpanded)
	}
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		child, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		copied.Content = append(copied.Content, child)
	}
	if copied.Kind != yaml.MappingNode {
		return copied, nil
	}
	return copied, e.merge(copied)
}

// merge replaces each merge key by the pairs that the mapping does not have itself. Of a key that stands twice, the last counts.
func (e *expander) merge(mapping *yaml.Node) error {
	var own, merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Kind != yaml.ScalarNode:
			return fmt.Errorf("%s: %w", e.file.Line(key.Line), errComplexKey)
		case key.Tag != "!!merge":
			own = append(own, pair...)
		case value.Kind == yaml.SequenceNode:
			for _, source := range slices.Backward(value.Content) {
				if source.Kind == yaml.MappingNode {
					merged = append(merged, source.Content...)
				}
			}
		default:
			merged = append(merged, value.Content...)
		}
	}
	mapping.Content = nil
	places := map[string]int{}
	for pair := range slices.Chunk(append(merged, own...), 2) {
		if at, seen := places[pair[0].Value]; seen {
			copy(mapping.Content[at:], pair)
		} else {
			places[pair[0].Value], mapping.Content = len(mapping.Content), append(mapping.Content, pair...)
		}
	}
	return nil
}
