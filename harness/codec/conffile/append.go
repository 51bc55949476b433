package conffile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Append adds flat keys after the file's last setting. The entries' Line is not used.
// In a Standard file, a key that already stands at the top level is an error: Flink would refuse the file.
func Append(content []byte, syntax Syntax, entries []Entry) ([]byte, error) {
	if err := checkText(content); err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return content, nil
	}
	text := string(content)
	if syntax == Standard {
		return appendStandard(text, entries)
	}
	var lines []string
	for _, entry := range entries {
		line, err := Render(entry.Key, entry.Value, Legacy)
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	if text == byteOrderMark {
		text += "\n" // or the mark would be glued to the first key
	}
	return []byte(withLines(text, lines)), nil
}

func newlineOf(text string) string { return cmp.Or(lineBreak.FindString(text), "\n") }

func withLines(text string, lines []string) string {
	newline := newlineOf(text)
	if all := linesOf(text); strings.TrimPrefix(all[len(all)-1].of(text), byteOrderMark) != "" {
		text += newline
	}
	return text + strings.Join(lines, newline) + newline
}

var documentEnd = regexp.MustCompile(`^\.\.\.(\s|$)`)

func appendStandard(text string, entries []Entry) ([]byte, error) {
	t, err := parseStandard(text)
	if err != nil {
		return nil, err
	}
	root := &yaml.Node{}
	if n := len(t.documents); n > 0 && t.documents[n-1].Content[0].Kind == yaml.MappingNode {
		root = t.documents[n-1].Content[0]
	}
	taken := map[string]bool{}
	indent := ""
	for pair := range slices.Chunk(root.Content, 2) {
		taken[pair[0].Value] = true
		indent = strings.Repeat(" ", root.Content[0].Column-1)
	}
	var lines []string
	for _, entry := range entries {
		if taken[entry.Key] {
			return nil, fmt.Errorf("%q would stand twice at the top level of %s, which Flink refuses", entry.Key, StandardName)
		}
		taken[entry.Key] = true
		line, err := renderStandard(entry.Key, entry.Value, isFlow(root))
		if err != nil {
			return nil, err
		}
		lines = append(lines, indent+line)
	}
	extended := t.withPairs(root, lines)
	after, err := parseStandard(extended)
	if err != nil || len(after.Entries) != len(t.Entries)+len(entries) {
		return nil, errCannotEdit
	}
	return []byte(extended), nil
}

func (t *tree) withPairs(root *yaml.Node, lines []string) string {
	text := t.original
	if isFlow(root) {
		at, separator := t.content(root)+len("{"), ","+newlineOf(text)
		added := strings.Join(lines, separator)
		if n := len(root.Content); n > 0 {
			at, added = t.end(root.Content[n-1]), separator+added
		}
		return text[:at] + added + text[at:]
	}
	at := len(text)
	if last := t.lastFilled(len(t.lines)); last > 0 && documentEnd.MatchString(t.lines[last-1].of(text)) {
		at = t.lines[last-1].start
	}
	return withLines(text[:at], lines) + text[at:]
}
