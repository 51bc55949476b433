package patch

import (
	"slices"

	"flinklab/harness/model/given"
)

// cut replaces some bytes of a line with others.
type cut struct{ at, removed, added int }

// replace puts a text in the place of a range of the line.
func (l *line) replace(start, end int, text string) {
	l.text, l.cuts = l.text[:start]+text+l.text[end:], append(slices.Clip(l.cuts), cut{start, end - start, len(text)})
}

// shift takes a column across the cut. What was added at a range's end is no part of that range.
func (c cut) shift(column int, isEnd bool) int {
	if column < c.at || column == c.at && (isEnd || c.removed > 0) {
		return column
	}
	return max(column-c.removed, c.at) + c.added
}

// token is a word of a script that lies on one line, as that line is now.
type token struct {
	line, start, end int
	raw              string
}

// tokenAt finds what has become of a span of the user's own text.
func (d *document) tokenAt(source *given.Source, span given.Span) (token, error) {
	number := source.LineOf(span.Start)
	t := token{line: d.indexOf(number), start: span.Start - source.LineStart(number), end: span.End - source.LineStart(number)}
	if span.Whole() != source.Whole() || t.line < 0 || t.end > len(source.LineText(number)) {
		return t, errNotPlain
	}
	for _, c := range d.lines[t.line].cuts {
		t.start, t.end = c.shift(t.start, false), c.shift(t.end, true)
	}
	if t.start >= t.end || t.end > len(d.lines[t.line].text) {
		return t, errNotPlain
	}
	t.raw = d.lines[t.line].text[t.start:t.end]
	return t, nil
}

// originalSpans gives the function that takes a span of the edited text back to the user's own.
func (d *document) originalSpans(original, edited *given.Source) func(given.Span) given.Span {
	return func(span given.Span) given.Span {
		if span.Line < 1 || span.Line > len(d.lines) {
			return span
		}
		l, before := d.lines[span.Line-1], span.Whole()
		if before.Edited = !d.isUnchanged(l); l.number == 0 {
			return before
		}
		start, end := span.Start-edited.LineStart(span.Line), span.End-edited.LineStart(span.Line)
		for _, c := range slices.Backward(l.cuts) {
			undone := cut{c.at, c.added, c.removed}
			start, end = undone.shift(start, false), undone.shift(end, true)
		}
		before.Line, before.Start, before.End = l.number, original.LineStart(l.number)+start, original.LineStart(l.number)+end
		return before
	}
}
