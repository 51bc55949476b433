package suite

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/flow/saved"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

// RunSides runs each side of a diff that is among the selection's Flinks, into before/ or after/ of the folder out.
// It returns the folders of both sides. Both are checked before either is run.
func (s Selection) RunSides(ctx context.Context, options lab.Options, sides [2]string) (dirs [2]string, out string, err error) {
	l, err := lab.New(ctx, options)
	if err == nil {
		err = s.Preflight(ctx, l)
	}
	if err == nil {
		err = s.Check(ctx, l)
	}
	if err == nil {
		out, err = evidence.Create(options.Out)
	}
	if err != nil {
		return sides, "", err
	}
	options.Sandbox.Runtime = l.RuntimeName() // If auto chose again, the sides might get different JDKs.
	for i, name := range []string{"before", "after"} {
		if !slices.Contains(s.Flinks, sides[i]) {
			continue
		}
		options.Out = filepath.Join(out, name)
		side := Selection{Scenarios: s.Scenarios, Flinks: []string{sides[i]}, Modes: s.Modes, HeldDefaults: s.HeldDefaults, LearnAll: s.LearnAll}
		if _, _, err := side.RunAlone(ctx, options); err != nil {
			return sides, out, err
		}
		sides[i] = options.Out
	}
	return sides, out, nil
}

// RunAlone runs the selection in a lab of its own, and writes the reports into that lab's folder.
func (s Selection) RunAlone(ctx context.Context, options lab.Options) (l *lab.Lab, results verdict.Results, err error) {
	l, err = lab.New(ctx, options)
	if err != nil {
		return nil, results, err
	}
	cases, err := s.Cases(ctx, l)
	if err != nil {
		return l, results, err
	}
	if s.HeldDefaults && s.allows(learn.Mode) {
		defaults, err := s.heldDefaults(ctx, l)
		if err != nil {
			return l, results, err
		}
		cases = append(cases, defaults...)
	}
	results, err = Run(ctx, l, cases)
	if results.Root == "" {
		return l, results, err
	}
	return l, results, errors.Join(err, saved.Write(results.Root, nil, reports.Report{Kind: reports.KindRun, Results: results}))
}
