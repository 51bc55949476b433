package main

import (
	"slices"

	"github.com/spf13/cobra"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/badinput"
	"flinklab/harness/flow/explainer"
	"flinklab/harness/flow/saved"
	"flinklab/harness/flow/suite"
	"flinklab/harness/run/lab"
	"flinklab/scenarios"
)

type diffFlags struct {
	labFlags
	output outputFlags
	conf   string
	learn  bool
}

func diffCommand() *cobra.Command {
	var f diffFlags
	c := &cobra.Command{
		Use:   "diff A B [SUITE | FILE | DIR]...",
		Short: "Show what behaves differently between two Flinks, or two saved runs",
		Long: "Show what behaves differently between two Flinks, or two saved runs.\n" +
			"A and B are saved runs, or anything that --flink takes. A Flink is run first, with the suites\n" +
			"report and regressions, or with the scenarios named after B.",
		Example: `  flinklab diff 1.19.3 2.3.0
  flinklab diff 1.20 latest --conf /opt/flink/conf
  flinklab diff baseline/ tonight/`,
		Args: cobra.MinimumNArgs(2),
		RunE: f.run,
	}
	f.addMode(c, "keep to this mode")
	f.addRunning(c)
	f.output.add(c)
	c.Flags().StringVar(&f.SHA512, "sha512", "", "the `checksum` that a .tgz or URL must have")
	c.Flags().StringVar(&f.conf, "conf", "", "your configuration `folder` or file: compare what it puts in force, keep to the changed options that it sets, and fail on them")
	c.Flags().BoolVar(&f.learn, "learn", false, "first learn the fields of every option, so that all defaults in force are compared; it takes minutes, once")
	return c
}

func (f *diffFlags) run(c *cobra.Command, args []string) error {
	keys, err := diff.UserKeys(f.conf)
	if err != nil {
		return badinput.Wrap(err)
	}
	comparison := saved.Comparison{Sides: [2]string(args), Keys: keys, Modes: f.modes, Command: commandLine()}
	flinks, sources, out := slices.DeleteFunc(slices.Clone(args[:2]), saved.IsRun), args[2:], f.Out
	if len(flinks) == 0 && len(sources) > 0 {
		return badinput.Errorf("both sides are saved runs, so there is nothing to run %s on", sources[0])
	}
	if len(flinks) > 0 {
		if len(sources) == 0 {
			sources = []string{scenarios.DefaultSuite, "regressions"}
		}
		selection, err := suite.Select(sources, flinks, f.modes)
		if err != nil {
			return err
		}
		selection.HeldDefaults, selection.LearnAll = len(args) == 2 || f.learn, f.learn
		err = f.withOptions(func(options lab.Options) (err error) {
			comparison.Sides, out, err = selection.RunSides(c.Context(), options, comparison.Sides)
			return err
		})
		if err == nil && f.conf != "" && len(flinks) == 2 {
			err = f.withOptions(func(options lab.Options) error {
				// An explanation would hide the two Flinks' names as a job's arguments. diff.json has the command.
				options.Command = nil
				l, err := lab.New(c.Context(), options)
				if err == nil {
					comparison.Conf, err = explainer.ConfOnBoth(c.Context(), l, f.conf, [2]string(args), out)
				}
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return f.output.showSaved(c, comparison, out, out)
}
