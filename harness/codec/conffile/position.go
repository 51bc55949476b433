package conffile

import (
	"regexp"

	"go.yaml.in/yaml/v4"
)

// The YAML library tells where a node starts. This file finds where it ends.

var (
	properties   = regexp.MustCompile(`^(?:(?:\s|#[^\r\n]*)*(?:&[^\s,\[\]{}]+|!<[^>]*>|![^\s,\[\]{}]*))*`)
	gap          = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
	doubleQuoted = regexp.MustCompile(`^(?s)"(?:[^"\\]|\\.)*"`)
	blockHeader  = regexp.MustCompile(`^[|>][-+0-9]*`)
	restOfLine   = regexp.MustCompile(`^[^\r\n]*`)
	nextColon    = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*:`)
	nextComma    = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*,`)
	flowClosing  = regexp.MustCompile(`^(?:[\s,:]|#[^\r\n]*)*[\]}]`)
)

// skip moves past what the pattern matches at the offset, if it matches.
func (s *source) skip(at int, pattern *regexp.Regexp) int {
	return at + len(pattern.FindString(s.text[at:]))
}

// start is the offset of a node's anchor or tag, or else of its content.
func (s *source) start(node *yaml.Node) int {
	if node.Line > len(s.lines) {
		return len(s.text)
	}
	line := s.lines[node.Line-1]
	if s.columns[node.Line] == nil {
		for at := range line.of(s.text) {
			s.columns[node.Line] = append(s.columns[node.Line], line.start+at)
		}
	}
	if columns := s.columns[node.Line]; node.Column <= len(columns) {
		return columns[node.Column-1]
	}
	return line.end
}

// content is the offset of a node's text, past its anchor and tag.
func (s *source) content(node *yaml.Node) int {
	return s.skip(s.skip(s.start(node), properties), gap)
}

func (s *source) end(node *yaml.Node) int {
	switch {
	case node.Kind == yaml.AliasNode:
		return s.start(node) + len("*") + len(node.Value)
	case node.Kind != yaml.ScalarNode:
		return s.collectionEnd(node)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return s.skip(s.content(node), singleQuoted)
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return s.skip(s.content(node), doubleQuoted)
	case isBlockScalar(node):
		return s.skipVisible(s.skip(s.content(node), restOfLine), node.Value)
	case node.Value != "":
		return s.skipVisible(s.content(node), node.Value)
	case node.Anchor != "" || node.Style&yaml.TaggedStyle != 0:
		return s.skip(s.start(node), properties)
	default:
		return s.start(node)
	}
}

func (s *source) collectionEnd(node *yaml.Node) int {
	if len(node.Content) == 0 {
		return s.skip(min(s.content(node)+1, len(s.text)), flowClosing)
	}
	last := s.end(node.Content[len(node.Content)-1])
	// A single pair in a flow list, [a: b], is a mapping without braces.
	if isFlow(node) && s.start(node) != s.start(node.Content[0]) {
		return s.skip(last, flowClosing)
	}
	return last
}

// skipVisible moves past an unquoted value. Folding and indentation change its white space and nothing else.
func (s *source) skipVisible(at int, value string) int {
	for i := range len(value) {
		if value[i] <= ' ' {
			continue
		}
		for at < len(s.text) && s.text[at] <= ' ' {
			at++
		}
		at++
	}
	return min(at, len(s.text))
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func isBlockScalar(node *yaml.Node) bool {
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}
