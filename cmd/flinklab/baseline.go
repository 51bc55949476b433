package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"flinklab/harness/analysis/baseline"
	"flinklab/harness/badinput"
	"flinklab/harness/flow/repository"
	"flinklab/reports"
)

// baselineFlags name the problems that a team has accepted.
type baselineFlags struct {
	baselineFile  string
	writeBaseline bool
	accepted      baseline.Baseline
}

func (f *baselineFlags) addBaseline(c *cobra.Command) {
	c.Flags().StringVar(&f.baselineFile, "baseline", "", "a `file` of accepted problems, which then fail nothing")
	c.Flags().BoolVar(&f.writeBaseline, "write-baseline", false, "accept the problems of this run, and write them to the file of --baseline")
}

// readBaseline also reads a file that is to be written, so that no other file is overwritten by mistake.
func (f *baselineFlags) readBaseline() (err error) {
	if f.baselineFile == "" {
		if f.writeBaseline {
			return badinput.Errorf("--write-baseline needs --baseline FILE")
		}
		return nil
	}
	f.accepted, err = baseline.Read(f.baselineFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.writeBaseline:
		_, err = os.Stat(filepath.Dir(f.baselineFile))
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("there is no baseline %s; --write-baseline makes it", f.baselineFile)
	}
	if err != nil {
		return badinput.Wrap(err)
	}
	return nil
}

func (f *baselineFlags) applyBaseline(c *cobra.Command, report *reports.Report, jobs repository.Jobs) error {
	// A run without an answer would drop the entries that it could not confirm.
	if f.writeBaseline && report.Jobs == nil && report.ExitCode() == reports.ExitUndecided {
		c.PrintErrf("%s is not written, since this run has no answer.\n", f.baselineFile)
	} else if f.writeBaseline {
		f.accepted = f.accepted.Updated(report.Findings, jobs.Scope(*report))
		if err := renameio.WriteFile(f.baselineFile, f.accepted.Text(), 0o644, renameio.WithTempDir(filepath.Dir(f.baselineFile))); err != nil {
			return err
		}
		c.PrintErrf("%s now accepts %s.\n", f.baselineFile, reports.Plural(f.accepted.Problems(), "problem"))
	}
	report.Findings = f.accepted.Apply(report.Findings)
	return nil
}
