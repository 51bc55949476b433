// Package patch edits copies of a user's files by the origin of a value, and writes the edits as a diff.
// What it cannot edit safely it refuses, so that the edit is described instead.
package patch

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"mvdan.cc/sh/v3/shell"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/experiment"
)

// The origins of what was typed on flinklab's own command line.
const (
	CommandLine = "command line"
	Session     = "--session"
)

// Op is a kind of edit.
type Op int

// The edits.
const (
	Remove  Op = iota
	Rewrite    // gives the setting other Keys, another Text or another Spelling
	Put        // sets Keys[0] to Text in the configuration file that the origin names
	Add        // gives Words to the job's command
	Hoist      // moves an option before the jar, or a SET to the top of its file
	Join       // joins a value and the stray word in Text that follows it
	Repair     // makes a setting of a line that was meant for one
	Convert    // turns flink-conf.yaml into config.yaml
	Action     // replaces the action of the job's command with Text
)

// Target is a setting as the user gave it.
type Target struct {
	experiment.Value
	Spelling string
	// Typed is the value as it was written, where Flink reads it with a unit added.
	Typed string
}

// Edit is one change. The fields that its Op does not name stay empty.
type Edit struct {
	Op       Op
	At       Target
	Keys     []string
	Text     string
	Spelling string
	Words    []string
}

// Sources is what a user gave.
type Sources struct {
	// Files holds each file's content, by its absolute path. Script is the one among them that is a shell script.
	Files  map[string][]byte
	Script string
	// Command is the origin of the job's command.
	Command string
	Args    []string
	Session string
}

// Draft is the sources, with the edits that have been applied so far.
type Draft struct {
	sources Sources
	// documents holds the files by their paths, and what was typed by its origin.
	documents map[string]document
}

// New makes a draft without edits.
func New(sources Sources) Draft {
	d := Draft{sources, map[string]document{
		CommandLine: newDocument(typedPrefix + shellescape.QuoteCommand(sources.Args)), Session: newDocument(typedPrefix + sources.Session),
	}}
	for path, content := range sources.Files {
		d.documents[path] = newDocument(string(content))
	}
	return d
}

// typedPrefix makes a command of bare arguments.
const typedPrefix = ": "

var errNotPlain = errors.New("it is not written in a form that can be edited safely")

// With is the draft after all of the edits. The receiver stays as it is.
func (d Draft) With(edits ...Edit) (Draft, error) {
	d.documents = maps.Clone(d.documents)
	moved := expressions{}
	for _, e := range edits {
		if moved[e.Text] != "" {
			return d, errors.New("your script works its value out, and the new place would keep today's")
		}
		origin := e.At.Origin
		if e.Op == Add || e.Op == Action {
			origin = d.sources.Command
		}
		name, number, found := d.find(origin)
		if !found {
			return d, errors.New("it stands in no file that flinklab can edit")
		}
		doc := d.documents[name]
		doc.lines = slices.Clone(doc.lines)
		at := doc.indexOf(number)
		var err error
		switch {
		case doc.hasLoneReturn(), number > 0 && at < 0:
			err = errNotPlain
		case name == d.sources.Script || name == CommandLine || name == Session:
			_, command, _ := d.find(d.sources.Command)
			err = doc.editShell(e, at, doc.indexOf(command), moved)
		case e.At.Layer.IsFile() && conffile.Foreign(d.sources.Files[name]) == "":
			err = doc.editConf(e, at, filepath.Base(name))
		default:
			err = doc.editLine(e, at)
		}
		if err != nil {
			return d, err
		}
		d.documents[name] = doc
	}
	return d, nil
}

// SplitOrigin takes an origin such as config.yaml:14 apart. The line is 0 if it has none.
func SplitOrigin(origin string) (label string, line int) {
	if at := strings.LastIndex(origin, ":"); at >= 0 {
		if line, err := strconv.Atoi(origin[at+1:]); err == nil {
			return origin[:at], line
		}
	}
	return origin, 0
}

// find names the one document that an origin can point into.
func (d Draft) find(origin string) (name string, line int, found bool) {
	label, line := SplitOrigin(origin)
	names := slices.DeleteFunc(slices.Collect(maps.Keys(d.documents)), func(name string) bool {
		return name != label && !strings.HasSuffix(filepath.ToSlash(name), "/"+label)
	})
	if len(names) != 1 {
		return "", 0, false
	}
	return names[0], line, true
}

// Locate gives the path of an origin's file, and its line before any edit. Both are empty where there is none.
func (d Draft) Locate(origin string) (path, line string) {
	name, number, found := d.find(origin)
	if !found || !filepath.IsAbs(name) {
		return "", ""
	}
	if before := d.documents[name].before; number > 0 && number <= len(before) {
		line = before[number-1].text
	}
	return name, line
}

// Before takes an origin in the edited files back to the user's own. touched means that an edit wrote the line.
func (d Draft) Before(origin string) (before string, touched bool) {
	label, _ := SplitOrigin(origin)
	name, number, found := d.find(origin)
	doc := d.documents[name]
	if !found || number == 0 || number > len(doc.lines) {
		return origin, false
	}
	if l := doc.lines[number-1]; l.number > 0 {
		return fmt.Sprintf("%s:%d", label, l.number), !doc.isUnchanged(l)
	}
	return label, true
}

// File is an edited file.
type File struct {
	Name    string // if it has a new one
	Content []byte
}

// Files gives the files that differ from the user's, by their paths.
func (d Draft) Files() map[string]File {
	files := map[string]File{}
	for path, content := range d.sources.Files {
		if doc := d.documents[path]; doc.newName != "" || doc.content() != string(content) {
			files[path] = File{doc.newName, []byte(doc.content())}
		}
	}
	return files
}

// Typed gives the edited arguments of the job, and those of the session.
func (d Draft) Typed() (args []string, session string, err error) {
	args = d.sources.Args
	if doc := d.documents[CommandLine]; len(doc.hunks()) > 0 {
		args, err = shell.Fields(strings.TrimPrefix(doc.content(), typedPrefix), func(string) string { return "" })
	}
	doc := d.documents[Session]
	return args, strings.TrimPrefix(doc.content(), typedPrefix), err
}
