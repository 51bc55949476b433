package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/input/project"
	"flinklab/harness/model/given"
	"flinklab/reports"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write flinklab.yaml from the jobs that are found",
		Long:  "Write flinklab.yaml from the jobs that are found. Add to it what cannot be found: the release, the environments' variables, jars, and paths to leave out.",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			path := given.FromHere(filepath.Join(project.Root("."), project.FileName))
			if _, err := os.Lstat(path); err == nil {
				return badinput.Errorf("%s exists, and flinklab overwrites no file of yours", path)
			}
			found, err := project.Find(nil, filepath.Dir(path))
			if err == nil {
				err = found.RequireJobs()
			}
			if err != nil {
				return badinput.Wrap(err)
			}
			text, err := found.Text()
			if err == nil {
				err = os.WriteFile(path, text, 0o644)
			}
			if err != nil {
				return err
			}
			for _, unread := range found.Unread {
				err = errors.Join(err, printLines(c, "Not read: ", unread.Path+": "+unread.Why))
			}
			return errors.Join(err, printLines(c, "", path+" has "+reports.Plural(len(found.Jobs), "job")+". Name your release in it, as in \"flink: 1.20\"."))
		},
	}
}
