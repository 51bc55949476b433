// Package suite chooses the cases that scenarios stand for, and runs them in a lab.
package suite

import (
	"context"
	"errors"
	"slices"
	"strings"

	"flinklab/harness/badinput"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/scenarios"
)

// Selection is what the user asked to run.
type Selection struct {
	Scenarios []*scenarios.Scenario
	Flinks    []string          // as --flink takes them
	Modes     []experiment.Mode // all, if none is named
	// HeldDefaults adds, to each side of a diff, the cases that show the defaults in force. LearnAll first learns every option for them.
	HeldDefaults, LearnAll bool

	failed *failedCases // set by SelectFailed
}

// Select loads the scenarios in sources, or the default suite if there are none.
func Select(sources, flinks []string, modes []experiment.Mode) (Selection, error) {
	if len(sources) == 0 {
		sources = []string{scenarios.DefaultSuite}
	}
	all, err := scenarios.Load(sources...)
	return Selection{Scenarios: all, Flinks: flinks, Modes: modes}, err
}

func (s Selection) allows(mode experiment.Mode) bool {
	return len(s.Modes) == 0 || slices.Contains(s.Modes, mode)
}

// Preflight names all that the machine lacks for this selection, before any work starts.
func (s Selection) Preflight(ctx context.Context, l *lab.Lab) error {
	used := experiment.ModesWhere(func(spec experiment.ModeSpec) bool {
		needsIt := func(scenario *scenarios.Scenario) bool {
			maySkip := scenario.BuiltIn && spec.Platform.Optional && len(s.Modes) == 0
			return slices.Contains(scenario.Modes, spec.Mode) && !maySkip
		}
		return s.allows(spec.Mode) && slices.ContainsFunc(s.Scenarios, needsIt)
	})
	if err := l.Preflight(s.Flinks, used...); err != nil {
		return err
	}
	// A built-in scenario is skipped for want of an image or an operator. A user's own was written to be run.
	for _, scenario := range s.Scenarios {
		isImage := func(spec string) bool { return strings.HasPrefix(spec, "image:") }
		switch {
		case scenario.BuiltIn || !slices.ContainsFunc(scenario.Modes, s.allows):
		case scenario.NeedsImage() && (!slices.ContainsFunc(s.Flinks, isImage) || !l.Images(ctx).CanRun()):
			return badinput.Errorf("the scenario %s: %w", scenario.Name, lab.ErrNoImage)
		case scenario.NeedsOperator():
			if err := l.RequireOperator(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// Cases gets each Flink, and expands the scenarios for it.
func (s Selection) Cases(ctx context.Context, l *lab.Lab) ([]experiment.Case, error) {
	var cases []experiment.Case
	var problems scenarios.Problems
	seen := map[string]bool{}
	for _, spec := range s.Flinks {
		k, err := l.Open(ctx, spec)
		if err != nil {
			return nil, err
		}
		if seen[k.Flink.Label] {
			continue
		}
		seen[k.Flink.Label] = true
		expanded, err := scenarios.Expand(s.Scenarios, lab.Target(k, s.Modes...))
		found, _ := errors.AsType[scenarios.Problems](err)
		cases, problems = append(cases, expanded...), append(problems, found...)
	}
	switch {
	case len(problems) > 0:
		return nil, problems
	case s.failed != nil:
		return s.keepFailed(l, cases)
	}
	return cases, nil
}

// Check finds the mistakes that show without a cluster.
func (s Selection) Check(ctx context.Context, l *lab.Lab) error {
	cases, err := s.Cases(ctx, l)
	if err != nil {
		return err
	}
	return l.Check(cases)
}

// Run runs cases and judges them. The results have a root whenever there is something to show, even with an error.
func Run(ctx context.Context, l *lab.Lab, cases []experiment.Case) (verdict.Results, error) {
	runErr := l.Run(ctx, cases)
	if l.Folder() == "" {
		return verdict.Results{}, runErr
	}
	results, err := l.Results()
	return results, errors.Join(runErr, err, l.WriteRepros(results))
}
