package script

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"flinklab/harness/model/given"
)

// Cut is a line at which bash ends a command before its author meant it to end.
type Cut struct {
	Place          Place
	Reason, Advice given.Reason
}

func (r *reader) cut(place Place, reason, advice given.Reason) {
	if !slices.ContainsFunc(r.found.Cuts, func(c Cut) bool { return c.Place == place }) {
		r.found.Cuts = append(r.found.Cuts, Cut{place, reason, advice})
	}
}

// findCarriageReturn finds the first line whose Windows line end matters, as that of a comment does not.
func (r *reader) findCarriageReturn(file *given.Source) {
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(file.Content, []byte(byteOrderMark))) {
		number++
		text := string(bytes.TrimSpace(line))
		if bytes.HasSuffix(line, []byte("\r\n")) && text != "" && (text[0] != '#' || number == 1 && strings.HasPrefix(text, "#!")) {
			r.cut(file.Line(number), given.WindowsLineEnds.Of(), given.SaveAsUnix.Of())
			return
		}
	}
}

// argumentLike matches a word that names no program, but an option or a jar.
var argumentLike = regexp.MustCompile(`^--?[A-Za-z]|\.jar$`)

// lastCall is the simple command that was read last, if it called Flink or started a container.
type lastCall struct {
	source *source
	call   *syntax.CallExpr
}

// findCut looks at how the last call of Flink's ended, once the command after it is known.
func (r *reader) findCut(next *syntax.CallExpr, name Word) {
	s := r.source
	if r.lastCall.source != s || s.evaluated != nil {
		return
	}
	last := int(r.lastCall.call.End().Line())
	typed := s.typed(r.lastCall.call.Args[len(r.lastCall.call.Args)-1])
	switch {
	case strings.TrimSpace(typed) == `\` || strings.HasSuffix(typed, `\ `):
		r.cut(s.file.Line(last), given.BlankAfterSlash.Of(), given.EndWithSlash.Of())
	case argumentLike.MatchString(name.Text()):
		r.cut(s.file.Line(last), given.EndsEarly.Of(next.Pos().Line()), given.EndWithSlash.Of())
	}
}
