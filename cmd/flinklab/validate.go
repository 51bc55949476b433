package main

import (
	"errors"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/flow/saved"
	"flinklab/harness/flow/validate"
	"flinklab/harness/run/lab"
	"flinklab/harness/run/plan"
	"flinklab/reports"
)

type validateFlags struct {
	labFlags
	output  outputFlags
	request validate.Request
	shard   string
}

func validateCommand() *cobra.Command {
	var f validateFlags
	c := &cobra.Command{
		Use:   "validate CANDIDATE",
		Short: "Show what a release candidate does differently with its options, and write a text for the vote",
		Long: "Show what a release candidate does differently with its options, say what could not be seen, and write a text for the vote.\n" +
			"CANDIDATE is a version, folder, .tgz, URL or image:NAME. After an interrupt, the same command goes on from what was saved.",
		Example: `  flinklab validate flink-1.20.6-bin-scala_2.12.tgz
  flinklab validate build-target/ --against 2.3.0 --quick`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	f.addMode(c, "keep to this mode")
	f.addRunning(c)
	f.output.add(c)
	c.Flags().StringVar(&f.request.Against, "against", "", "the `Flink` to compare with (default: the release before the candidate)")
	c.Flags().BoolVar(&f.request.Quick, "quick", false, "leave out the suite precedence and the orders of layers")
	c.Flags().StringVar(&f.SHA512, "sha512", "", "the `checksum` that the candidate's .tgz or URL must have")
	c.Flags().StringVar(&f.shard, "shard", "", "run part `i/n` of the stages; the command report merges the parts")
	c.Flag("no-snapshots").Hidden = true
	return c
}

func (f *validateFlags) run(c *cobra.Command, args []string) (err error) {
	if f.shard != "" {
		if f.Shard, err = plan.ParseShard(f.shard); err != nil {
			return badinput.Wrap(err)
		}
	}
	if f.NoSnapshots && c.Flag("no-snapshots").Changed {
		return badinput.Errorf("validate cannot do without snapshots")
	}
	f.NoSnapshots, f.request.Candidate, f.request.Modes = false, args[0], f.modes
	var out string
	err = f.withOptions(func(options lab.Options) (err error) {
		out, err = validate.Run(c.Context(), options, f.request)
		return err
	})
	if out == "" {
		return err
	}
	report, loadErr := saved.Validations{out}.Report(out)
	if loadErr == nil {
		loadErr = f.output.show(c, report, out)
	}
	if err := errors.Join(err, loadErr); err != nil && report.ExitCode() != reports.ExitFailed {
		return err
	} else if err != nil {
		c.PrintErrln("flinklab:", printable(err)) // The change decides the exit code.
	} else if f.Shard.Count > 1 {
		report.Incomplete = nil // The merged report says whether a shard is missing.
	}
	return exitCode(report.ExitCode())
}
