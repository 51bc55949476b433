package main

import (
	"errors"

	"github.com/spf13/cobra"

	"flinklab/harness/flow/machine"
	"flinklab/harness/run/lab"
)

func fetchCommand() *cobra.Command {
	var f labFlags
	var learnAll bool
	c := &cobra.Command{
		Use:   "fetch [VERSION]...",
		Short: "Fill the cache with Flink, Hadoop, Kubernetes and the compiled jobs, for runs without a network",
		Example: `  flinklab fetch --flink 1.19.3 --flink 2.3.0
  FLINKLAB_CACHE=./cache flinklab fetch --mode standalone`,
		RunE: func(c *cobra.Command, versions []string) error {
			f.flinks = append(f.flinks, versions...)
			var fetched []string
			err := f.with(c.Context(), func(l *lab.Lab) (err error) {
				fetched, err = machine.Fetch(c.Context(), l, f.specs(), f.modes)
				if err == nil && learnAll {
					var learnt []string
					learnt, err = machine.Learn(c.Context(), l, f.specs())
					fetched = append(fetched, learnt...)
				}
				return err
			})
			return errors.Join(err, printLines(c, "", fetched...))
		},
	}
	f.addFlink(c)
	f.addMode(c, "fetch only what this mode needs")
	f.addSandbox(c)
	c.Flags().BoolVar(&f.Stock, "stock", false, "make no class-data archives, which only tuned runs use")
	c.Flags().BoolVar(&learnAll, "learn", false, "also learn which fields hold each option; it takes minutes, and goes on where it was interrupted")
	return c
}
