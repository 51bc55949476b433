package given

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The names of the texts that are typed on flinklab's own command line.
const (
	CommandLine = "command line"
	Session     = "--session"
	CodeFlag    = "--code"
)

// Span is a range of bytes in one of a user's texts. It is zero for what no text holds, such as the value of a --var.
type Span struct {
	// Path leads from the working folder to the file. With NoFile it names a text such as the command line.
	Path   string `json:"path,omitempty"`
	NoFile bool   `json:"no_file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Start  int    `json:"start,omitempty"`
	End    int    `json:"end,omitempty"`
	// In names the object and the field, in a text that was piped in, whose lines its user has never seen.
	In string `json:"in,omitempty"`
	// Edited means that a fix on trial wrote the line. A line that it added has no number.
	Edited bool `json:"edited,omitempty"`
}

// Named is the span of a text that is no file.
func Named(name string) Span { return Span{Path: name, NoFile: true} }

// String is the origin that reports show, such as conf/config.yaml:14.
func (s Span) String() string {
	if s.Line == 0 {
		return s.Path
	}
	return fmt.Sprintf("%s:%d", s.Path, s.Line)
}

// Place is the origin as a sentence names it.
func (s Span) Place() string {
	switch {
	case s.In != "":
		return fmt.Sprintf("%s (%s)", s.In, s)
	case s.Path == CommandLine:
		return "the " + s.Path
	}
	return s.String()
}

// File is the path of the span's file. It is empty if there is none.
func (s Span) File() string {
	if s.NoFile {
		return ""
	}
	return s.Path
}

// Whole is the span's text as a whole.
func (s Span) Whole() Span { return Span{Path: s.Path, NoFile: s.NoFile} }

// SpanOf reads an origin that comes with no file: from a stack trace, or from evidence that has no spans.
func SpanOf(origin string) Span {
	if at := strings.LastIndex(origin, ":"); at >= 0 {
		if line, err := strconv.Atoi(origin[at+1:]); err == nil {
			return Span{Path: origin[:at], NoFile: true, Line: line}
		}
	}
	return Span{Path: origin, NoFile: origin != ""}
}

// Source is a text of the user's. It makes every span that points into it.
type Source struct {
	Content []byte
	// Absolute is empty for a text that is no file.
	Absolute string
	// Original takes a span of a text that a fix has edited back to the user's own.
	Original func(Span) Span
	// Fields gives the In of each line.
	Fields map[int]string

	whole  Span
	starts []int // of the lines
}

// File is the source for the content of a file.
func File(path string, content []byte) *Source {
	s := Text(FromHere(path), content)
	s.Absolute, _ = filepath.Abs(path) // It has been read by this path.
	s.whole.NoFile = false
	return s
}

// Text is the source for a text that is no file.
func Text(name string, content []byte) *Source {
	s := &Source{Content: content, whole: Named(name), starts: []int{0}}
	for line := range bytes.Lines(content) {
		if bytes.HasSuffix(line, []byte("\n")) {
			s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
		}
	}
	return s
}

// Whole is the source as a whole.
func (s *Source) Whole() Span { return s.whole }

// Range is the span of some bytes.
func (s *Source) Range(start, end int) Span { return s.span(s.LineOf(start), start, end) }

// LineOf is the number of the line that holds an offset.
func (s *Source) LineOf(offset int) int {
	number, _ := slices.BinarySearch(s.starts, offset+1)
	return number
}

// Line is the span of a line, less the blanks around it.
func (s *Source) Line(number int) Span {
	text := s.LineText(number)
	start := s.LineStart(number) + len(text) - len(strings.TrimLeft(text, " \t"))
	return s.span(number, start, start+len(strings.TrimSpace(text)))
}

// LineStart is the offset of a line's first byte.
func (s *Source) LineStart(number int) int {
	if number < 1 || number > len(s.starts) {
		return len(s.Content)
	}
	return s.starts[number-1]
}

// LineText is a line without its end. It is empty if there is no such line.
func (s *Source) LineText(number int) string {
	text, _, _ := bytes.Cut(s.Content[s.LineStart(number):], []byte("\n"))
	return strings.TrimSuffix(string(text), "\r")
}

func (s *Source) span(line, start, end int) Span {
	span := s.whole
	span.Line, span.Start, span.End, span.In = line, start, end, s.Fields[line]
	if s.Original != nil {
		span = s.Original(span)
	}
	if span.Path == CommandLine || span.Path == Session {
		span.Line = 0
	}
	return span
}

// FromHere is a path as seen from the working folder. One that has only the root in common with it stays absolute.
func FromHere(path string) string {
	here, _ := os.Getwd() // Without one, the path stays as it is.
	absolute, _ := filepath.Abs(path)
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(here), "/"), "/")
	relative, err := filepath.Rel(here, absolute)
	if err != nil || filepath.IsAbs(path) && !filepath.IsLocal(relative) && !strings.HasPrefix(absolute, "/"+top+"/") {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(relative)
}
