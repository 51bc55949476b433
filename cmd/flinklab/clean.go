package main

import (
	"errors"

	"flinklab/harness/flow/machine"

	"github.com/spf13/cobra"
)

func cleanCommand() *cobra.Command {
	var emptyCache bool
	c := &cobra.Command{
		Use:   "clean",
		Short: "Remove what killed runs left behind and, when asked, the cache",
		Long:  "Remove what killed runs left behind and, when asked, the cache.\nA live run, saved evidence and anything that is not flinklab's are left alone.",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			removed, err := machine.Clean(c.Context(), emptyCache)
			if len(removed) == 0 && err == nil {
				return printLines(c, "", "nothing to remove")
			}
			return errors.Join(err, printLines(c, "removed ", removed...))
		},
	}
	c.Flags().BoolVar(&emptyCache, "cache", false, "also empty the cache, and remove the images made from it")
	return c
}
