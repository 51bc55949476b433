package script

import (
	"slices"
	"strings"

	"flinklab/harness/model/given"
)

// Place is a range of a file. It is zero for text that no file holds, such as a supplied value.
type Place = given.Span

// Word is one argument, or the value of a variable.
type Word struct {
	Used  Place // where it stands in the command
	Parts []Part
}

// Part is a piece of a word that was written in one place.
type Part struct {
	Text     string // if unknown, what the script says instead, such as "$(date)"
	Written  Place  // for a variable's value, the assignment
	Variable string // the variable that it was first assigned to, if any
	Unknown  string // why only a run could tell; empty if it is known
	Name     string // the name under which --var supplies an unknown part

	typed    typedAt
	many     bool // this unknown part may make any number of words, as an unquoted $X or "$@" does
	optional bool // this space is there only if the unknown part after it is not empty
}

// Text is the word as the program would get it. Unknown parts appear as the script writes them.
func (w Word) Text() string {
	var text strings.Builder
	for _, part := range w.Parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

// Unknown lists the parts that only a run could tell.
func (w Word) Unknown() []Part {
	return slices.DeleteFunc(slices.Clone(w.Parts), func(p Part) bool { return p.Unknown == "" })
}

// Known reports whether Text is all that the program would get.
func (w Word) Known() bool {
	return !slices.ContainsFunc(w.Parts, func(p Part) bool { return p.Unknown != "" })
}

// Written is where the word's end was written, which for -Dkey=$VALUE is the assignment of VALUE.
func (w Word) Written() Place {
	for _, part := range slices.Backward(w.Parts) {
		if part.Text != "" && part.Written.Path != "" {
			return part.Written
		}
	}
	return w.Used
}

// Pieces lists where the word's parts were written, if that is in several places.
func (w Word) Pieces() (places []Place) {
	for _, part := range w.Parts {
		if part.Text != "" && part.Written.Path != "" {
			places = append(places, part.Written)
		}
	}
	if places = slices.Compact(places); len(places) < 2 {
		return nil
	}
	return places
}

// Lines splits the word at the line ends in its known parts.
func (w Word) Lines() []Word {
	lines := []Word{{Used: w.Used}}
	for _, part := range w.Parts {
		texts := []string{part.Text}
		if part.Unknown == "" {
			texts = strings.Split(part.Text, "\n")
		}
		for i, text := range texts {
			if i > 0 {
				lines = append(lines, Word{Used: w.Used})
			}
			last := &lines[len(lines)-1]
			last.Parts = append(last.Parts, part.withText(text))
		}
	}
	return lines
}

// cut splits the word at an offset of its text.
func (w Word) cut(offset int) (before, after Word) {
	before.Used, after.Used = w.Used, w.Used
	for _, part := range w.Parts {
		at := min(max(offset, 0), len(part.Text))
		offset -= len(part.Text)
		if head := part.withText(part.Text[:at]); head.Text != "" {
			before.Parts = append(before.Parts, head)
		}
		if tail := part.from(at); tail.Text != "" {
			after.Parts = append(after.Parts, tail)
		}
	}
	return before, after
}

func (w Word) whollyUnknown() bool {
	return !w.Known() && !slices.ContainsFunc(w.Parts, func(p Part) bool { return p.Unknown == "" && p.Text != "" && !p.optional })
}

// many reports whether the word may turn out to be several words, or none.
func (w Word) many() bool { return slices.ContainsFunc(w.Parts, func(p Part) bool { return p.many }) }

// mayVanish reports whether the word may turn out to be no word at all.
func (w Word) mayVanish() bool { return w.many() && w.whollyUnknown() }

// anyWords is an unknown part that stands for any number of words.
func anyWords(p Part) Word {
	p.many = p.Unknown != ""
	return Word{Parts: []Part{p}}
}

// itemAt gives a list's item, or none if the list is shorter. It is unknown if the items before it cannot be counted.
func itemAt(items []Word, at int) []Word {
	if i := slices.IndexFunc(items, Word.many); i >= 0 && i <= at {
		return []Word{anyWords(items[i].Unknown()[0])}
	}
	if at < 0 || at >= len(items) {
		return nil
	}
	return items[at : at+1]
}

// single is the part as it stands in quotes, where it makes one word.
func (p Part) single() Part {
	p.many = false
	return p
}

func (p Part) withText(text string) Part {
	p.Text = text
	return p
}

func wordOf(text string, written Place) Word {
	return Word{Parts: []Part{{Text: text, Written: written}}}
}

func wordsOf(text string) []Word {
	var words []Word
	for field := range strings.FieldsSeq(text) {
		words = append(words, wordOf(field, Place{}))
	}
	return words
}

func join(words []Word, separator string) Word {
	var joined Word
	for i, word := range words {
		if i > 0 {
			joined.Parts = append(joined.Parts, Part{Text: separator})
		}
		joined.Parts = append(joined.Parts, word.Parts...)
	}
	return joined
}

func sameText(a, b Word) bool {
	return a.Text() == b.Text() && len(a.Unknown()) == len(b.Unknown()) && a.many() == b.many()
}
