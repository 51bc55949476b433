package conffile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// The YAML library breaks lines at three characters where Flink does not.
// While it reads, unassigned characters of the same length stand in for them.
var (
	hideBreaks    = strings.NewReplacer("\u0085", "\u07FB", "\u2028", "\uFDD0", "\u2029", "\uFDD1")
	restoreBreaks = strings.NewReplacer("\u07FB", "\u0085", "\uFDD0", "\u2028", "\uFDD1", "\u2029")
)

// source is a Standard file as the YAML library saw it. Every byte has the offset that it has in the file.
type source struct {
	original  string
	text      string // with the broken lines blanked
	lines     []span
	hidBreaks bool
	columns   map[int][]int // by line, the offset of each character
}

// load composes the file's documents. A line that is not YAML is listed as ignored, so that the rest can still be read.
func load(text string) (*source, []*yaml.Node, []Ignored, error) {
	s := &source{original: text, text: hideBreaks.Replace(text), lines: linesOf(text), columns: map[int][]int{}}
	s.hidBreaks = s.text != text
	if strings.HasPrefix(text, byteOrderMark) {
		s.lines[0].start = len(byteOrderMark)
	}
	for i, line := range s.lines {
		if !utf8.ValidString(line.of(text)) {
			return nil, nil, nil, fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", i+1)
		}
	}
	var broken []Ignored
	for {
		documents, err := compose(s.text)
		if err == nil {
			return s, documents, broken, nil
		}
		var problem *yaml.LoadError
		if !errors.As(err, &problem) {
			return nil, nil, nil, fmt.Errorf("the file is not YAML: %w", err)
		}
		if strings.Contains(problem.Message, "max depth") {
			return nil, nil, nil, errTooDeep
		}
		number := s.culprit(problem)
		if number == 0 {
			return nil, nil, nil, fmt.Errorf("the file is not YAML: %s", problem.Message)
		}
		if len(broken) == MaxBrokenLines {
			return nil, nil, nil, fmt.Errorf("more than %d lines are not YAML, such as line %d: %s", MaxBrokenLines, broken[0].Line, broken[0].Detail)
		}
		line := s.lines[number-1]
		broken = append(broken, s.ignored(number, NotYAML, cmp.Or(mistakeIn(line.of(text)), problem.Message)))
		s.text = s.text[:line.start] + strings.Repeat(" ", line.end-line.start) + s.text[line.end:]
	}
}

func compose(text string) ([]*yaml.Node, error) {
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	var documents []*yaml.Node
	for {
		document := new(yaml.Node)
		if err := loader.Load(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// culprit is the line to blame for a problem, which the parser often notices only further on. It is 0 if there is none.
func (s *source) culprit(problem *yaml.LoadError) int {
	noticed := problem.Mark.Line
	switch context := problem.ContextMsg; {
	case noticed == 0:
		// Characters that YAML forbids are found before lines are counted.
		noticed = len(linesOf(s.text[:min(problem.Mark.Index, len(s.text))]))
	case strings.Contains(context, "simple key"), strings.Contains(context, "quoted scalar"), strings.Contains(context, "flow"):
		noticed = problem.ContextMark.Line
	case strings.Contains(problem.Message, "mapping values"):
		if before := s.lastFilled(noticed - 1); before > 0 {
			if line := strings.TrimSpace(s.lines[before-1].of(s.text)); mistakeIn(line) != "" && line[0] != '-' {
				return before
			}
		}
	}
	if noticed >= 1 && noticed <= len(s.lines) && strings.Trim(s.lines[noticed-1].of(s.text), " ") != "" {
		return noticed
	}
	return s.lastFilled(noticed)
}

// lastFilled is the last line up to number that is neither blank nor a comment.
func (s *source) lastFilled(number int) int {
	for number = min(number, len(s.lines)); number > 0; number-- {
		if line := strings.TrimSpace(s.lines[number-1].of(s.text)); line != "" && line[0] != '#' {
			return number
		}
	}
	return 0
}

func (s *source) ignored(number int, fault Fault, detail string) Ignored {
	number = min(number, len(s.lines))
	return Ignored{number, s.lines[number-1].of(s.original), fault, detail}
}

func (s *source) valueOf(scalar *yaml.Node) string {
	if s.hidBreaks {
		return restoreBreaks.Replace(scalar.Value)
	}
	return scalar.Value
}
