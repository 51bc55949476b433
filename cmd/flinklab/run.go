package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/flow/suite"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/harness/run/plan"
	"flinklab/reports"
)

type runFlags struct {
	labFlags
	output      outputFlags
	dryRun      bool
	shard       string
	rerunFailed string
}

func runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run [SUITE | FILE | DIR]...",
		Short: "Run scenarios on real clusters, and compare the winners with what they expect",
		Long:  "Run scenarios on real clusters, and compare the winners with what they expect.\nWith no argument it runs the suite report. `flinklab list` shows the others,\nwhose scenarios can be run by name too.",
		Example: `  flinklab run
  flinklab run precedence --mode standalone
  flinklab run my-scenario.yaml --flink 1.20 --flink 2.3.0`,
		RunE: f.run,
	}
	f.addFlink(c)
	f.addMode(c, "keep to this mode")
	f.addRunning(c)
	f.output.add(c)
	c.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the plan, as text or JSON, and start no cluster")
	c.Flags().BoolVar(&f.Isolate, "isolate", false, "give every cell its own cluster")
	c.Flags().StringVar(&f.shard, "shard", "", "run part `i/n` of the plan")
	c.Flags().StringVar(&f.rerunFailed, "rerun-failed", "", "run only what failed or stayed undecided in this saved run's `folder`")
	return c
}

func (f *runFlags) run(c *cobra.Command, sources []string) (err error) {
	ctx := c.Context()
	if f.shard != "" {
		f.Shard, err = plan.ParseShard(f.shard)
		if err != nil {
			return badinput.Wrap(err)
		}
	}
	selection, err := f.selection(sources)
	if err != nil {
		return err
	}
	var results verdict.Results
	var planned suite.Plan
	var emptyShard bool
	err = f.with(ctx, func(l *lab.Lab) error {
		if !f.dryRun {
			if err := selection.Preflight(c.Context(), l); err != nil {
				return err
			}
		}
		cases, err := selection.Cases(ctx, l)
		if err == nil {
			cases, err = l.Shard(ctx, cases)
		}
		switch {
		case err != nil:
		case f.dryRun:
			planned, err = suite.DryRun(ctx, l, cases)
		default:
			results, err = suite.Run(ctx, l, cases)
			emptyShard = f.Shard.Count > 1 && !slices.ContainsFunc(cases, func(c experiment.Case) bool { return c.Skip == "" })
		}
		return err
	})
	switch {
	case f.dryRun && err == nil:
		return f.printPlan(c, planned)
	case results.Root == "":
		return err
	}
	report := reports.Report{Kind: reports.KindRun, Results: results}
	err = errors.Join(err, f.output.show(c, report, results.Root))
	switch {
	case err != nil && report.ExitCode() != reports.ExitFailed:
		return err
	case err != nil:
		c.PrintErrln("flinklab:", printable(err)) // The mismatch decides the exit code.
	case emptyShard && len(results.Incomplete) == 0:
		return nil // The merged report says whether any shard ran something.
	}
	return exitCode(report.ExitCode())
}

func (f *runFlags) selection(sources []string) (suite.Selection, error) {
	if f.rerunFailed != "" {
		return suite.SelectFailed(f.rerunFailed, sources, f.flinks, f.modes)
	}
	return suite.Select(sources, f.specs(), f.modes)
}

func (f *runFlags) printPlan(c *cobra.Command, planned suite.Plan) error {
	if err := printAs(c, f.output.format, planned, planned.Text); err != nil {
		return err
	}
	if len(planned.Clusters) == 0 && f.Shard.Count <= 1 {
		return errors.New("nothing would run")
	}
	return nil
}
