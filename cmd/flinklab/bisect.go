package main

import (
	"github.com/spf13/cobra"

	"flinklab/harness/flow/bisector"
	"flinklab/harness/flow/saved"
	"flinklab/harness/flow/suite"
	"flinklab/harness/run/lab"
)

type bisectFlags struct {
	labFlags
	output outputFlags
}

func bisectCommand() *cobra.Command {
	var f bisectFlags
	c := &cobra.Command{
		Use:   "bisect OLD NEW SCENARIO...",
		Short: "Find the first release in which a scenario's result differs",
		Long: "Find the first release in which a scenario's result differs from that of OLD, by halving the releases up to NEW.\n" +
			"A release that cannot be had, or leaves the scenario undecided, is passed over.\n" +
			"It ends with the diff of the two releases around the change, and a folder that shows it without flinklab.",
		Example: `  flinklab bisect 1.19.3 2.3.0 FLINK-38770
  flinklab bisect 1.20 latest my-scenario.yaml`,
		Args: cobra.MinimumNArgs(3),
		RunE: f.run,
	}
	f.addMode(c, "keep to this mode")
	f.addRunning(c)
	f.output.add(c)
	c.Flags().StringVar(&f.SHA512, "sha512", "", "the `checksum` that a .tgz or URL must have")
	return c
}

func (f *bisectFlags) run(c *cobra.Command, args []string) error {
	selection, err := suite.Select(args[2:], args[:2], f.modes)
	if err != nil {
		return err
	}
	var pair saved.Comparison
	var out string
	err = f.withOptions(func(options lab.Options) (err error) {
		pair, out, err = bisector.Run(c.Context(), options, selection)
		return err
	})
	if err != nil {
		return err
	}
	return f.output.showSaved(c, pair, out, out)
}
