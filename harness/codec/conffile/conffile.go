// Package conffile reads and edits a Flink configuration file as Flink reads it, keeping its bytes and line numbers.
package conffile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// Syntax is one of Flink's two file formats.
type Syntax int

const (
	// Legacy is flink-conf.yaml: each line is cut at '#' and split at ": ".
	Legacy Syntax = iota
	// Standard is config.yaml: YAML 1.2, with nested or dotted keys.
	Standard
)

// The names under which Flink looks for the two formats.
const (
	LegacyName   = "flink-conf.yaml"
	StandardName = "config.yaml"
)

// Limits on a file. Past one, it is refused.
const (
	MaxSize        = 1 << 20  // bytes
	MaxDepth       = 64       // levels of nesting
	MaxExpanded    = 16 << 20 // bytes of keys and values, once aliases are expanded
	MaxBrokenLines = 30       // lines of a Standard file that are not YAML
)

const byteOrderMark = "\uFEFF"

// SyntaxOf tells the syntax from a file's name or path. Copies such as flink-conf-prod.yml count as Legacy.
func SyntaxOf(fileName string) Syntax {
	if strings.Contains(strings.ToLower(filepath.Base(fileName)), "flink-conf") {
		return Legacy
	}
	return Standard
}

// File is what a configuration file holds, in the order of its lines.
type File struct {
	Entries []Entry // a key that is set twice is listed twice
	Ignored []Ignored
}

// Entry is one setting.
type Entry struct {
	Key   string // flattened, with dots
	Value string // as typed, less YAML's quotes; a list is spelt [a, b]
	Line  int    // of the key
}

// Ignored is a line that Flink does not take for a setting.
// Flink skips such a line in a Legacy file. In a Standard file it may refuse the whole file for it.
type Ignored struct {
	Line  int
	Text  string // the line as typed; it may hold a secret
	Fault Fault
	// Detail says what is wrong with a line that is Malformed or NotYAML.
	Detail string
}

// Fault is why a line is no setting.
type Fault int

// The faults.
const (
	Malformed Fault = iota
	NotYAML
	NoValue
	MarkInKey
)

// Parse reads a file. What Flink itself would refuse is no error here, since its refusal is there to be observed:
// the errors are the limits, and text that is not UTF-8.
func Parse(content []byte, syntax Syntax) (File, error) {
	if err := checkText(content); err != nil {
		return File{}, err
	}
	if syntax == Legacy {
		file, _ := parseLegacy(string(content))
		return file, nil
	}
	tree, err := parseStandard(string(content))
	if err != nil {
		return File{}, err
	}
	return tree.File, nil
}

func checkText(content []byte) error {
	if len(content) > MaxSize {
		return fmt.Errorf("the file has %d bytes, and the limit for a configuration file is %d", len(content), MaxSize)
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return errors.New("the file is UTF-16 or binary: save it as UTF-8")
	}
	return nil
}

// span is a range of bytes in a file.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

var lineBreak = regexp.MustCompile("\r\n|\r|\n")

// linesOf gives each line without its line break.
func linesOf(text string) []span {
	var lines []span
	start := 0
	for at := 0; at < len(text); at++ {
		if text[at] != '\r' && text[at] != '\n' {
			continue
		}
		lines = append(lines, span{start, at})
		if strings.HasPrefix(text[at:], "\r\n") {
			at++
		}
		start = at + 1
	}
	return append(lines, span{start, len(text)})
}

// mistakeIn names the usual slip in a line that was meant as "key: value". It is empty if there is none.
func mistakeIn(line string) string {
	at := strings.IndexAny(line, ":=：")
	if at < 0 {
		return `there is no ": " between a key and a value`
	}
	switch rest := strings.TrimRight(line[at:], " \t"); {
	case rest[0] == '=':
		return `"=" does not separate a key from its value: write "key: value"`
	case rest[0] != ':':
		return `the colon is a full-width one (：): write "key: value"`
	case rest == ":" || rest[1] == ' ':
		return ""
	default:
		return `the colon needs a plain space after it: write "key: value"`
	}
}
