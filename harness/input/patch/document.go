package patch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// line is one line of a document.
type line struct {
	text, end string
	number    int // in the user's file; 0 for one that was added
	// cuts are the edits within the line, in their order. They take a column of the user's line to this one.
	cuts []cut
}

// document is a text whose lines remember where they came from.
type document struct {
	before, lines []line
	newName       string
}

func newDocument(content string) document {
	var lines []line
	for whole := range strings.Lines(content) {
		text, ended := strings.CutSuffix(whole, "\n")
		if ended {
			text = strings.TrimSuffix(text, "\r")
		}
		lines = append(lines, line{text: text, end: whole[len(text):], number: len(lines) + 1})
	}
	return document{before: lines, lines: lines}
}

func (d *document) content() string {
	var text strings.Builder
	for _, l := range d.lines {
		text.WriteString(l.text + l.end)
	}
	return text.String()
}

func (d *document) hasLoneReturn() bool {
	return slices.ContainsFunc(d.lines, func(l line) bool { return strings.Contains(l.text, "\r") })
}

func (d *document) indexOf(number int) int {
	return slices.IndexFunc(d.lines, func(l line) bool { return l.number == number && number > 0 })
}

func (d *document) isUnchanged(l line) bool {
	return l.number > 0 && d.before[l.number-1].text == l.text && d.before[l.number-1].end == l.end
}

func (d *document) delete(at int) { d.lines = slices.Delete(d.lines, at, at+1) }

// insert adds a line before another, with the line end that the file uses.
func (d *document) insert(at int, text string) {
	end := "\n"
	if len(d.before) > 0 && d.before[0].end != "" {
		end = d.before[0].end
	}
	d.lines = slices.Insert(d.lines, at, line{text: text, end: end})
}

// hunk is a run of changed lines. Its starts count the lines before it.
type hunk struct {
	oldStart, newStart int
	removed, added     []line
}

func (d *document) hunks() (hunks []hunk) {
	var h hunk
	closeAt := func(oldEnd, newEnd int) {
		h.removed, h.added = d.before[h.oldStart:oldEnd], d.lines[h.newStart:newEnd]
		if len(h.removed)+len(h.added) > 0 {
			hunks = append(hunks, h)
		}
		h = hunk{oldStart: oldEnd + 1, newStart: newEnd + 1}
	}
	for i, l := range d.lines {
		if d.isUnchanged(l) {
			closeAt(l.number-1, i)
		}
	}
	closeAt(len(d.before), len(d.lines))
	return hunks
}

// files gives the documents of the files that have been edited, by their absolute paths.
func (d Draft) files() map[string]document {
	files := map[string]document{}
	for path := range d.Edited() {
		if absolute := d.sources.Texts[path].Absolute; absolute != "" {
			files[resolved(absolute)] = d.documents[path]
		}
	}
	return files
}

// resolved follows links, which patch refuses and a new file would replace.
func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// diffHeader is text that both tools pass over.
const diffHeader = "Apply this with `patch -p1`, or at the top of a repository with `git apply --unidiff-zero`: it has no lines of context.\n\n"

// Quoted lists the lines that the diff holds.
func (d Draft) Quoted() (texts []string) {
	for _, doc := range d.files() {
		for _, h := range doc.hunks() {
			for _, l := range slices.Concat(h.removed, h.added) {
				texts = append(texts, l.text)
			}
		}
	}
	return texts
}

// Diff writes the edits of the files for `patch -p1`, with no line of context. It is to be applied in the folder that it
// returns: dir if that holds all the edited files, and else the nearest one that does.
func (d Draft) Diff(dir string) (diff, in string) {
	files, dir := d.files(), resolved(dir)
	paths := slices.Sorted(maps.Keys(files))
	isOutside := func(path string) bool {
		relative, err := filepath.Rel(dir, path)
		return err != nil || !filepath.IsLocal(relative)
	}
	if slices.ContainsFunc(paths, isOutside) {
		for dir = filepath.Dir(paths[0]); slices.ContainsFunc(paths, isOutside); {
			dir = filepath.Dir(dir)
		}
	}
	var out strings.Builder
	for i, path := range paths {
		if i == 0 {
			out.WriteString(diffHeader)
		}
		doc := files[path]
		from, _ := filepath.Rel(dir, path) // It lies in the folder.
		to := from
		if doc.newName != "" {
			to = filepath.Join(filepath.Dir(from), doc.newName)
		}
		fmt.Fprintf(&out, "diff --git %s %s\n", quoteName("a/"+from), quoteName("b/"+to))
		if to != from {
			fmt.Fprintf(&out, "rename from %s\nrename to %s\n", quoteName(from), quoteName(to))
		}
		for i, h := range doc.hunks() {
			if i == 0 {
				fmt.Fprintf(&out, "--- %s\n+++ %s\n", quoteName("a/"+from), quoteName("b/"+to))
			}
			fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(h.oldStart, len(h.removed)), lineRange(h.newStart, len(h.added)))
			writeLines(&out, "-", h.removed)
			writeLines(&out, "+", h.added)
		}
	}
	return out.String(), dir
}

func quoteName(name string) string {
	if strings.ContainsAny(name, " \t\n\"\\") {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`).Replace(name) + `"`
	}
	return name
}

// lineRange spells a range as a unified diff does: an empty one names the line before it.
func lineRange(before, count int) string { return fmt.Sprintf("%d,%d", before+min(count, 1), count) }

func writeLines(out *strings.Builder, sign string, lines []line) {
	for _, l := range lines {
		out.WriteString(sign + l.text + l.end)
		if l.end == "" {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
