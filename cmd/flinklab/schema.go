package main

import (
	"github.com/spf13/cobra"

	"flinklab/harness/input/project"
	"flinklab/scenarios"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [project]",
		Short: "Print the JSON Schema of a scenario or of flinklab.yaml, for editors",
		Args:  cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"project"},
		RunE: func(c *cobra.Command, args []string) error {
			schema, err := scenarios.Schema()
			if len(args) > 0 {
				schema, err = project.Schema()
			}
			if err == nil {
				_, err = c.OutOrStdout().Write(schema)
			}
			return err
		},
	}
}
