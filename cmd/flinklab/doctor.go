package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"flinklab/harness/flow/machine"
	"flinklab/harness/text/progress"
	"flinklab/reports"
)

func doctorCommand() *cobra.Command {
	var f labFlags
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Check each prerequisite, start a sandbox, and name each fix",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			reporter, stop := progress.New(os.Stderr)
			f.Sandbox.Offline, f.Sandbox.Progress = f.Offline, reporter
			var text strings.Builder
			var code exitCode
			for _, check := range machine.Checks(f.Options) {
				found, err := check.Run(c.Context())
				mark := "ok"
				if err != nil {
					mark, found = "--", strings.ReplaceAll(printable(err), "\n", "\n                ")
				}
				if err != nil && !check.Optional {
					mark, code = "FIX", reports.ExitUndecided
				}
				fmt.Fprintf(&text, "%-4s %-10s %s\n", mark, check.Name, found)
			}
			stop()
			if err := c.Context().Err(); err != nil {
				return err
			}
			_, err := fmt.Fprint(c.OutOrStdout(), text.String())
			return cmp.Or[error](err, code)
		},
	}
	f.addSandbox(c)
	return c
}
