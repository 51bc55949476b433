package main

import (
	"errors"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/flow/explainer"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

type explainFlags struct {
	inputFlags
	baselineFlags
	fix, apply bool
	output     outputFlags
	strict     bool
	save       string
}

const applyUsage = "try the fixes, and make the verified ones in your own files"

func explainCommand() *cobra.Command {
	var f explainFlags
	c := &cobra.Command{
		Use:   "explain [JOB]... | [--conf DIR] [--script FILE | -f FILE | -- ARGS]",
		Short: "Run your own submission in a sandbox, and say what became of each setting",
		Long: "Run your own submission in a sandbox, and say which value took effect for each key, and why the others did not.\n" +
			"ARGS are those of bin/flink, or start with sql-client.sh or standalone-job.sh. A script is read, never run.\n" +
			"Free text is hidden in all output, and whatever points outside gets a stand-in.",
		Example: `  flinklab explain --conf conf/ --script submit.sh
  flinklab explain -f compose.yaml
  flinklab explain --conf /opt/flink/conf -- run-application -t yarn-application -p 4 -c Main job.jar
  flinklab explain --conf conf/ --session '-tm 8g -s 6' -- run -Dparallelism.default=5 job.jar
  flinklab explain --conf conf/ -- sql-client.sh -i init.sql -f job.sql`,
		RunE: f.run,
	}
	f.addRunning(c)
	f.output.add(c)
	f.addInputs(c)
	f.addEnv(c)
	flags := c.Flags()
	f.addBaseline(c)
	flags.BoolVar(&f.fix, "fix", false, "also try the fixes on copies of your files, and write them as fix.patch")
	flags.BoolVar(&f.apply, "apply", false, applyUsage)
	flags.BoolVar(&f.strict, "strict", false, "exit with 1 if a setting was seen to have no effect, and that is a problem")
	flags.StringVar(&f.save, "save", "", "write what was observed to this `file`, as a scenario")
	return c
}

func (f *explainFlags) run(c *cobra.Command, args []string) error {
	jobs, err := f.selected(c, args)
	if err := errors.Join(err, f.readBaseline()); err != nil {
		return err
	}
	jobs.Options.Save, jobs.Options.Fix, jobs.Options.Apply = f.save, f.fix || f.apply, f.apply
	if len(jobs.Jobs) > 1 && (jobs.Options.Fix || f.save != "") {
		return badinput.Errorf("--fix, --apply and --save are for one job, and here are %d; name one", len(jobs.Jobs))
	}
	var saveErr error
	report, runErr := f.answer(c, reports.KindExplain, jobs, func(flow *explainer.Explainer, l *lab.Lab) (reports.Report, error) {
		result, err := flow.Run(c.Context(), l)
		if result == nil {
			return reports.Report{}, err
		}
		saveErr = flow.Save(result)
		return reports.Of(reports.KindExplain, result.Explanation), err
	})
	if report.Kind == "" {
		return runErr
	}
	runErr = errors.Join(runErr, f.applyBaseline(c, &report, jobs))
	if err := errors.Join(runErr, f.output.show(c, report, report.Root), saveErr); err != nil {
		return err
	}
	if f.strict && report.FailsStrictly() {
		return exitCode(1)
	}
	return exitCode(report.ExitCode())
}
