package main

import (
	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/flow/saved"
)

func reportCommand() *cobra.Command {
	var output outputFlags
	var out string
	var modes modeList
	c := &cobra.Command{
		Use:   "report DIR...",
		Short: "Judge saved evidence again, merge runs or shards, and render",
		Long: "Judge saved evidence again, with no cluster and no network.\n" +
			"Several folders are merged; where two hold the same case, the run that started later counts.",
		Example: `  flinklab report flinklab-runs/20260101-120000 --format markdown
  flinklab report shards/* --out merged`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, dirs []string) error {
			root := out
			if root == "" && len(dirs) == 1 {
				root = dirs[0]
			}
			source, err := saved.Open(dirs, modes)
			if err != nil {
				return badinput.Wrap(err)
			}
			return output.showSaved(c, source, root, out)
		},
	}
	output.add(c)
	c.Flags().Var(&modes, "mode", "keep to this mode; may be repeated")
	c.Flags().StringVar(&out, "out", "", "write every format into this `folder`, which then stands for the merged runs")
	return c
}
