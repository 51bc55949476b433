// Package reports draws one model, the Report, in several formats.
package reports

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/input/project"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/text/progress"
)

// Kind names the question that a report answers.
type Kind string

// The kinds of report.
const (
	KindRun      Kind = "run"
	KindDiff     Kind = "diff"
	KindExplain  Kind = "explain"
	KindSurvey   Kind = "survey"
	KindCheck    Kind = "check"
	KindInspect  Kind = "inspect"
	KindUpgrade  Kind = "upgrade"
	KindPlan     Kind = "plan"
	KindValidate Kind = "validate"
)

// comparesFlinks reports whether the changes between two sides are the answer.
func (k Kind) comparesFlinks() bool { return k == KindDiff || k == KindValidate }

// failsOnProblems reports whether the findings are the answer, so that a problem among them fails the command.
func (k Kind) failsOnProblems() bool {
	return k == KindCheck || k == KindInspect || k == KindUpgrade || k == KindPlan
}

// isUsersOwn reports whether the report is about a user's own submission or cluster, and not about scenarios.
func (k Kind) isUsersOwn() bool { return k == KindExplain || k.failsOnProblems() }

// Report is everything that a command has to show.
type Report struct {
	Kind Kind `json:"kind"`
	verdict.Results
	Changes     []diff.Change     `json:"changes,omitzero"`
	Findings    []verdict.Finding `json:"findings,omitzero"`
	Assumptions []string          `json:"assumptions,omitzero"`
	Caveats     []string          `json:"-"`                       // the assumptions under which the whole answer could be another
	Closing     string            `json:"-"`                       // the assumption that follows the verdict
	JobNotRun   string            `json:"job_not_run,omitempty"`   // why a test job stood in for the user's
	ImageNotRun string            `json:"image_not_run,omitempty"` // what stood in for the user's image
	Patch       *verdict.Patch    `json:"patch,omitempty"`
	Survey      *verdict.Survey   `json:"survey,omitempty"`
	Jobs        []Job             `json:"jobs,omitempty"`
	NotRead     []project.Unread  `json:"not_read,omitempty"`
	Validation  *Validation       `json:"validation,omitempty"`
	Sides       *Sides            `json:"sides,omitempty"`
	*Bisection
}

// Style is how a report is laid out for people.
type Style struct {
	Color   bool
	Width   int  // in columns; 0 means 100
	Verbose bool // nothing is summarised
}

// StyleFor is the style that suits w: a terminal's width, and colour unless NO_COLOR is set.
func StyleFor(w io.Writer, verbose bool) Style {
	return Style{Color: progress.Colored(w), Width: progress.Columns(w), Verbose: verbose}
}

// format is one renderer, and the file that WriteAll gives it, if any.
// A renderer may ignore write errors: a bufio.Writer keeps the first for Flush.
type format struct {
	name, file string
	render     func(*bufio.Writer, Report, Style) error
}

var formats = []format{
	{"text", "", renderText},
	{"json", "report.json", renderJSON},
	{"junit", "junit.xml", renderJUnit},
	{"markdown", "summary.md", renderMarkdown},
	{"html", "report.html", renderHTML},
	{"sarif", "", renderSARIF},
}

// Formats lists what Render takes.
var Formats = each(formats, func(f format) string { return f.name })

// Render writes the report to w in one of Formats.
func Render(w io.Writer, format string, r Report, style Style) error {
	i := slices.Index(Formats, format)
	if i < 0 {
		return fmt.Errorf("unknown format %q: choose one of %s", format, strings.Join(Formats, ", "))
	}
	return formats[i].write(w, r, style)
}

func (f format) write(w io.Writer, r Report, style Style) error {
	out := bufio.NewWriter(w)
	if err := f.render(out, r, style); err != nil {
		return err
	}
	return out.Flush()
}

// WriteAll writes report.html, report.json, junit.xml and summary.md into dir, and vote.txt for a validation, each whole or not at all.
// The paths in them are relative to dir.
func WriteAll(dir string, r Report) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("write the reports: %w", err)
	}
	r = r.movedTo(dir)
	var failures []error
	for _, f := range append(slices.Clip(formats), format{"vote", ifElse(r.Validation != nil, "vote.txt", ""), renderVote}) {
		if f.file == "" {
			continue
		}
		name := filepath.Join(dir, f.file)
		if err := writeFile(name, f, r); err != nil {
			failures = append(failures, fmt.Errorf("write %s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

func writeFile(name string, f format, r Report) error {
	file, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := f.write(file, r, Style{}); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// The exit codes that results can call for.
const (
	ExitFailed    = 1
	ExitUndecided = 3
)

// ExitCode is 1 for a fail, a failing difference or a problem, else 3 if anything is undecided or missing, else 0.
// In a diff the outcomes of the runs count only through the changes.
func (r Report) ExitCode() int {
	var failed, undecided bool
	switch {
	case r.Kind.failsOnProblems():
		failed = slices.ContainsFunc(r.Findings, verdict.Finding.Fails) || r.Kind == KindPlan && slices.ContainsFunc(r.Changes, func(c diff.Change) bool { return c.Fails })
	case r.Kind.comparesFlinks():
		failed = slices.ContainsFunc(r.Changes, func(c diff.Change) bool { return c.Fails })
		undecided = slices.ContainsFunc(r.Changes, func(c diff.Change) bool { return c.Kind.Unsettled() })
	default:
		counts := countCells(r.cells())
		failed = counts[verdict.Fail] > 0
		// A refusal is an explanation's answer, though it leaves every setting skipped.
		answered := r.Kind == KindExplain && len(r.ran()) > 0
		undecided = counts[verdict.Error]+counts[verdict.Inconclusive] > 0 || (counts.nothingRan() && !answered)
	}
	switch {
	case failed:
		return ExitFailed
	case undecided || len(r.Incomplete) > 0:
		return ExitUndecided
	default:
		return 0
	}
}

// FailsStrictly reports whether some setting was seen to have no effect, in a way that is a problem.
func (r Report) FailsStrictly() bool {
	return slices.ContainsFunc(r.Findings, func(f verdict.Finding) bool { return f.NoEffect && f.Fails() })
}
