package saved

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"flinklab/harness/analysis/bisect"
	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/reports"
)

// Comparison is what a diff compares. It is saved beside the reports, so that the diff can be drawn again.
type Comparison struct {
	Format  int               `json:"format"`
	Command []string          `json:"command"`
	Sides   [2]string         `json:"sides"` // saved relative to the folder that holds the file
	Keys    []string          `json:"keys"`  // of --conf
	Modes   []experiment.Mode `json:"modes"`
	// Bisection is the search that ended with these sides, if there was one.
	Bisection *bisect.Result `json:"bisection,omitempty"`
}

// IsRun tells a side that is saved evidence from one that is a Flink, which may be a folder too.
func IsRun(side string) bool {
	info, err := os.Stat(side)
	return err == nil && info.IsDir() && !evidence.Folder(side).Has("bin/flink")
}

func openComparison(folder evidence.Folder, modes []experiment.Mode) (c Comparison, err error) {
	if folder.Has(evidence.MergedFile) {
		return c, fmt.Errorf("%s holds both %s and %s; delete the one that is out of date", folder, evidence.DiffFile, evidence.MergedFile)
	}
	if err := folder.ReadVersioned(evidence.DiffFile, &c); err != nil {
		return c, err
	}
	c.Sides = [2]string{folder.Path(c.Sides[0]), folder.Path(c.Sides[1])}
	for _, mode := range modes {
		if len(c.Modes) > 0 && !slices.Contains(c.Modes, mode) {
			return c, fmt.Errorf("the diff in %s left out the mode %s", folder, mode)
		}
	}
	if len(modes) > 0 {
		c.Modes = modes
	}
	return c, nil
}

// Report implements Source.
func (c Comparison) Report(root string) (reports.Report, error) {
	report := reports.Report{Kind: reports.KindDiff, Bisection: c.Bisection}
	report.Root, report.Command = filepath.Clean(root), c.Command
	var sides [2]diff.Side
	for i, dir := range c.Sides {
		side, err := Runs{Dirs: []string{dir}, Modes: c.Modes}.Report(root)
		if err != nil {
			return report, err
		}
		sides[i] = diff.Side{Results: side.Results, Survey: side.Survey}
		report.Artefacts = append(report.Artefacts, side.Artefacts...)
		report.Incomplete = append(report.Incomplete, side.Incomplete...)
		report.Runs = append(report.Runs, side.Runs...)
		report.Seconds, report.Started = report.Seconds+side.Seconds, side.Started
	}
	report.Changes = diff.Compare(sides[0], sides[1], diff.Options{UserKeys: c.Keys})
	return report, nil
}

func (c Comparison) pointer(out evidence.Folder) (string, any, error) {
	c.Format = evidence.Format
	for i, side := range c.Sides {
		relative, err := evidence.Folder(side).Relative(string(out))
		if err != nil {
			return "", nil, err
		}
		if relative == "." {
			return "", nil, fmt.Errorf("%s is a side of the diff, and %w", out, evidence.ErrOccupied)
		}
		c.Sides[i] = relative
	}
	return evidence.DiffFile, c, nil
}
