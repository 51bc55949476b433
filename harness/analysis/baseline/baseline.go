// Package baseline holds the problems that a team has accepted. It knows them by kind, key and file, so that lines may move.
package baseline

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/verdict"
)

// MaxSize is the limit for a baseline, in bytes.
const MaxSize = 1 << 20

const (
	headingStart = "# Problems that flinklab accepts: "
	heading      = headingStart + "a kind, a key and a file on each line. Comments are kept.\n"
	// inFile stands before an entry's file. An entry without one holds in every file.
	inFile = " @ "
)

// Baseline gives, for the entry of each accepted problem, the comment on its line. Comments on lines of their own are under the empty key.
type Baseline map[string]string

var entryLine = regexp.MustCompile(`^([a-z]+(?:-[a-z]+)*)[ \t]+([^\s:=#][^#]*?)\s*(#.*)?$`)

// Read reads a baseline. An error names a line and never quotes it, since the file may be another than was meant.
func Read(path string) (Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) > MaxSize:
		return nil, fmt.Errorf("%s is larger than the limit for a baseline, %d bytes", path, MaxSize)
	case slices.Contains(content, 0):
		return nil, fmt.Errorf("%s is UTF-16 or binary: save it as UTF-8", path)
	}
	accepted := Baseline{}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(content), "\uFEFF"))
	for i, line := range strings.Split(lines, "\n") {
		line = strings.TrimSpace(line)
		match := entryLine.FindStringSubmatch(line)
		switch {
		case line == "" || strings.HasPrefix(line, headingStart):
		case line[0] == '#':
			accepted[""] += line + "\n"
		case match == nil || !mayBeProblem(match[1]):
			return nil, fmt.Errorf("%s:%d: a line of a baseline is a kind of problem, a key and a file, as in \"dropped taskmanager.numberOfTaskSlots @ submit.sh\"", path, i+1)
		default:
			accepted[match[1]+" "+match[2]] = match[3]
		}
	}
	return accepted, nil
}

func mayBeProblem(kind string) bool {
	return slices.ContainsFunc(rules.Kinds(), func(k rules.Kind) bool { return k.Name == kind && k.MayBeProblem })
}

// entryOf names a finding. A hidden key is left out.
func entryOf(f verdict.Finding) string {
	if secret.HasToken(f.Key) {
		f.Key = ""
	}
	return strings.TrimSpace(f.Kind+" "+plain(f.Key)) + inFile + cmp.Or(plain(f.Span.Path), "submission")
}

// plain is a name as a line can hold it.
func plain(name string) string {
	return strings.Trim(strings.Join(strings.Fields(strings.ReplaceAll(name, "#", " ")), " "), ":= ")
}

// find gives the entry that accepts a finding. One without a file has the key, or else the end of the file's path.
func (b Baseline) find(f verdict.Finding) (entry string, accepted bool) {
	entries := []string{entryOf(f), f.Kind + " " + plain(f.Key)}
	for end, more := f.Span.Path, f.Key == "" || secret.HasToken(f.Key); more; _, end, more = strings.Cut(end, "/") {
		entries = append(entries, f.Kind+" "+cmp.Or(plain(end), "submission"))
	}
	for _, entry := range entries {
		if _, accepted := b[entry]; accepted {
			return entry, true
		}
	}
	return entries[0], false
}

// Scope is what a run has looked at.
type Scope struct {
	// All means every job of the repository.
	All bool
	// Own are the files that its jobs have to themselves, and Read all that they read.
	Own, Read []string
}

// sameForAll are the kinds of problem that a line of YAML or SQL has whichever job reads it.
var sameForAll = []string{"unknown-key", "bad-value", "removed", "ignored-line", "ignored-file", "wrong-file"}

// covers reports whether the run would have found the problem of an entry, were it still there.
func (s Scope) covers(entry string) bool {
	kind, _, _ := strings.Cut(entry, " ")
	_, file, hasFile := strings.Cut(entry, inFile)
	isRead := slices.Contains(s.Read, file) && slices.Contains([]string{".yaml", ".yml", ".sql"}, path.Ext(file))
	return s.All || hasFile && (slices.Contains(s.Own, file) || isRead && slices.Contains(sameForAll, kind))
}

// Updated accepts the findings that fail a check, and keeps the entries that the run does not cover. Comments stay with their entries.
func (b Baseline) Updated(findings []verdict.Finding, scope Scope) Baseline {
	updated := Baseline{}
	for entry, comment := range b {
		if entry == "" || !scope.covers(entry) {
			updated[entry] = comment
		}
	}
	for _, f := range findings {
		earlier, _ := b.find(f)
		if _, isKept := updated[earlier]; f.Fails() && !isKept {
			updated[entryOf(f)] = b[earlier]
		}
	}
	return updated
}

// Problems counts the entries.
func (b Baseline) Problems() int {
	if b[""] != "" {
		return len(b) - 1
	}
	return len(b)
}

// Text is the baseline as a file.
func (b Baseline) Text() []byte {
	text := []byte(heading)
	for _, entry := range slices.Sorted(maps.Keys(b)) {
		text = append(text, strings.TrimSpace(entry+"  "+b[entry])+"\n"...)
	}
	return text
}

// Apply gives the findings with each accepted problem as a note.
func (b Baseline) Apply(findings []verdict.Finding) []verdict.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if _, accepted := b.find(f); accepted && f.Severity == verdict.Problem {
			findings[i].Severity, findings[i].Accepted = verdict.Note, true
		}
	}
	return findings
}
