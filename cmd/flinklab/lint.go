package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"flinklab/harness/flow/suite"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

func lintCommand() *cobra.Command {
	var f labFlags
	var withoutFlink bool
	c := &cobra.Command{
		Use:   "lint [SUITE | FILE | DIR]...",
		Short: "Check scenarios without starting a cluster",
		Long:  "Check scenarios without starting a cluster.\nKeys and defaults are checked against Flink's own options, so the first call fetches that Flink.",
		RunE: func(c *cobra.Command, sources []string) error {
			selection, err := suite.Select(sources, f.specs(), f.modes)
			if err != nil {
				return err
			}
			checked := "; keys were not checked against a Flink"
			if !withoutFlink {
				checked = ""
				err = f.with(c.Context(), func(l *lab.Lab) error { return selection.Check(c.Context(), l) })
			}
			if err == nil {
				_, err = fmt.Fprintf(c.OutOrStdout(), "%s, no problems%s\n", reports.Plural(len(selection.Scenarios), "scenario"), checked)
			}
			return err
		},
	}
	f.addFlink(c)
	f.addMode(c, "check only this mode")
	f.addSandbox(c)
	c.Flags().BoolVar(&withoutFlink, "no-flink", false, "make only the checks that need no Flink")
	return c
}
