// Package bisector runs scenarios on the releases that a bisection asks for, each into a folder of its own.
package bisector

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/analysis/bisect"
	"flinklab/harness/analysis/diff"
	"flinklab/harness/badinput"
	"flinklab/harness/flow/saved"
	"flinklab/harness/flow/suite"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/run/lab"
)

// release is one Flink on which the scenarios have run.
type release struct {
	lab     *lab.Lab
	results verdict.Results
}

func compare(before, after release) []diff.Change {
	return diff.Compare(diff.Side{Results: before.results}, diff.Side{Results: after.results}, diff.Options{})
}

type bisector struct {
	selection suite.Selection
	options   lab.Options
	out       string
	ran       map[string]release // by label
}

// Run searches between the selection's two Flinks. It returns the diff of the pair that it ends with, and the folder of all runs.
func Run(ctx context.Context, options lab.Options, selection suite.Selection) (saved.Comparison, string, error) {
	b := &bisector{selection: selection, options: options, ran: map[string]release{}}
	result, newEnd, err := b.search(ctx)
	if err != nil {
		return saved.Comparison{}, b.out, err
	}
	before, after := b.ran[result.Steps[0].Flink], b.ran[newEnd]
	if result.FirstChanged != "" {
		before, after = b.ran[result.LastSame], b.ran[result.FirstChanged]
		err = after.lab.WriteRepros(bisect.AsMismatches(after.results, compare(before, after)))
	}
	sides := [2]string{before.results.Root, after.results.Root}
	return saved.Comparison{Sides: sides, Modes: selection.Modes, Command: options.Command, Bisection: &result}, b.out, err
}

func (b *bisector) search(ctx context.Context) (result bisect.Result, newEnd string, err error) {
	ends, between, whyCacheOnly, err := b.prepare(ctx)
	if err != nil {
		return result, "", err
	}
	for i, spec := range b.selection.Flinks {
		if err := b.run(ctx, spec, ends[i]); err != nil {
			return result, "", err
		}
	}
	old := b.ran[ends[0]]
	sought := compare(old, b.ran[ends[1]])
	result, err = bisect.Search(ends[0], between, b.tell(bisect.StepOf(ends[1], sought, nil), ends[0]), func(label string) (bisect.Step, error) {
		if err := b.run(ctx, label, label); err != nil {
			return b.tell(bisect.Step{Flink: label, Answer: bisect.PassedOver, Reason: firstLine(err)}, ends[0]), ctx.Err()
		}
		return b.tell(bisect.StepOf(label, compare(old, b.ran[label]), sought), ends[0]), nil
	})
	result.CacheOnly = whyCacheOnly
	return result, ends[1], err
}

// prepare checks both ends before either is run, and gives their labels and the releases between them.
func (b *bisector) prepare(ctx context.Context) (ends [2]string, between []string, whyCacheOnly string, err error) {
	specs := b.selection.Flinks
	older, olderErr := semver.StrictNewVersion(specs[0])
	newer, newerErr := semver.StrictNewVersion(specs[1])
	if olderErr == nil && newerErr == nil && !older.LessThan(newer) {
		return ends, nil, "", notOlder(specs[0], specs[1])
	}
	l, err := lab.New(ctx, b.options)
	if err != nil {
		return ends, nil, "", err
	}
	if err := b.selection.Preflight(ctx, l); err != nil {
		return ends, nil, "", err
	}
	first, err := l.Open(ctx, specs[0])
	if err != nil {
		return ends, nil, "", err
	}
	last, err := l.Open(ctx, specs[1])
	if err != nil {
		return ends, nil, "", err
	}
	ends = [2]string{first.Flink.Label, last.Flink.Label}
	if first == last || first.Flink.Version.GreaterThan(last.Flink.Version) {
		return ends, nil, "", notOlder(ends[0], ends[1])
	}
	if err := b.selection.Check(ctx, l); err != nil {
		return ends, nil, "", err
	}
	between, unlisted := l.ReleasesBetween(ctx, first, last)
	if unlisted != nil {
		whyCacheOnly = firstLine(unlisted)
	}
	b.options.Sandbox.Runtime = l.RuntimeName() // If auto chose again, the releases might get different JDKs.
	b.out, err = evidence.Create(b.options.Out)
	return ends, between, whyCacheOnly, err
}

// firstLine leaves out the output of a failed program, which follows a colon.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimSuffix(line, ":")
}

func notOlder(old, newer string) error {
	return badinput.Errorf("%s is not older than %s: name the older Flink first", old, newer)
}

func (b *bisector) run(ctx context.Context, spec, label string) error {
	options, selection := b.options, b.selection
	options.Out, selection.Flinks = filepath.Join(b.out, evidence.Slug(label)), []string{spec}
	l, results, err := selection.RunAlone(ctx, options)
	b.ran[label] = release{l, results}
	return cmp.Or(ctx.Err(), err)
}

// tell shows a step as progress.
func (b *bisector) tell(step bisect.Step, old string) bisect.Step {
	b.options.Progress.Note(fmt.Sprintf("Flink %s %s", step.Flink, step.InWords(old)))
	return step
}
