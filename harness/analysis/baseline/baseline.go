// Package baseline holds the problems that a team has accepted. It knows them by kind and key, so that lines may move.
package baseline

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/verdict"
)

// MaxSize is the limit for a baseline, in bytes.
const MaxSize = 1 << 20

const heading = "# Problems that flinklab accepts: a kind and a key on each line. Comments are kept.\n"

// Baseline gives, for the kind and key of each accepted problem, the comment on its line. Comments on lines of their own are under the empty key.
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
		case line == "" || line+"\n" == heading:
		case line[0] == '#':
			accepted[""] += line + "\n"
		case match == nil || !mayBeProblem(match[1]):
			return nil, fmt.Errorf("%s:%d: a line of a baseline is a kind of problem and a key, as in \"dropped taskmanager.numberOfTaskSlots\"", path, i+1)
		default:
			accepted[match[1]+" "+match[2]] = match[3]
		}
	}
	return accepted, nil
}

func mayBeProblem(kind string) bool {
	return slices.ContainsFunc(rules.Kinds(), func(k rules.Kind) bool { return k.Name == kind && k.MayBeProblem })
}

// entryOf names a finding. One that has no key, or a hidden one, is known by its file.
func entryOf(f verdict.Finding) string {
	name := f.Key
	if name == "" || secret.HasToken(name) {
		name = f.Span.Path
	}
	return f.Kind + " " + cmp.Or(strings.Trim(strings.Join(strings.Fields(strings.ReplaceAll(name, "#", " ")), " "), ":= "), "submission")
}

// find gives the comment of a finding's entry. An entry may name a file by the end of its path.
func (b Baseline) find(f verdict.Finding) (comment string, accepted bool) {
	for more := true; more && !accepted; _, f.Span.Path, more = strings.Cut(f.Span.Path, "/") {
		comment, accepted = b[entryOf(f)]
	}
	return comment, accepted
}

// Updated accepts just the findings that fail a check. Those that were accepted before keep their comments.
func (b Baseline) Updated(findings []verdict.Finding) Baseline {
	updated := Baseline{}
	if b[""] != "" {
		updated[""] = b[""]
	}
	for _, f := range findings {
		if f.Fails() {
			updated[entryOf(f)], _ = b.find(f)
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
