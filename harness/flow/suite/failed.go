package suite

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/badinput"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/scenarios"
)

// failedCases is what an earlier run left to be run again.
type failedCases struct {
	ids        map[string]bool
	saved      []experiment.Case // empty if the user named scenarios
	sameFlinks bool              // the user named no Flink
}

// SelectFailed chooses the cases that failed or stayed undecided in dir.
// They run as they were saved or, if sources are named, as those scenarios now stand.
func SelectFailed(dir string, sources, flinks []string, modes []experiment.Mode) (Selection, error) {
	failed := &failedCases{ids: map[string]bool{}, sameFlinks: len(flinks) == 0}
	s := Selection{Flinks: flinks, Modes: modes, failed: failed}
	earlier, err := verdict.Load(dir, dir)
	if err != nil {
		return s, badinput.Wrap(err)
	}
	labels := map[string]bool{}
	for _, run := range earlier.Runs {
		if slices.Contains([]verdict.Outcome{verdict.Fail, verdict.Error, verdict.Inconclusive}, run.Outcome) {
			failed.ids[run.ID], labels[run.Flink] = true, true
		}
	}
	if len(failed.ids) == 0 {
		return s, fmt.Errorf("nothing failed or stayed undecided in %s, so nothing ran", dir)
	}
	for _, artefact := range earlier.Artefacts {
		if failed.sameFlinks && labels[artefact.Flink] {
			s.Flinks = append(s.Flinks, specOf(artefact))
		}
	}
	if len(sources) > 0 {
		s.Scenarios, err = scenarios.Load(sources...)
	} else {
		failed.saved, err = savedCases(dir)
	}
	return s, err
}

func (s Selection) keepFailed(l *lab.Lab, expanded []experiment.Case) (kept []experiment.Case, err error) {
	for _, c := range slices.Concat(s.failed.saved, expanded) {
		if !s.failed.ids[c.ID] || !s.allows(c.Setup.Mode) {
			continue
		}
		if s.failed.sameFlinks && l.Kit(c.Flink) == nil {
			return nil, badinput.Errorf("the Flink %s has changed since that run; name it with --flink", c.Flink)
		}
		kept = append(kept, c)
	}
	return kept, nil
}

// specOf is what --flink takes to get an artefact again. Only a published release is labelled by its version alone.
func specOf(artefact verdict.Artefact) string {
	if !strings.Contains(artefact.Flink, "+") {
		return artefact.Version
	}
	return artefact.Source
}

// savedCases gives each case as the latest run in dir has it.
func savedCases(dir string) ([]experiment.Case, error) {
	folders, err := evidence.Find(dir)
	if err != nil {
		return nil, badinput.Wrap(err)
	}
	var cases []experiment.Case
	seen := map[string]bool{}
	for _, folder := range slices.Backward(folders) {
		run, err := evidence.Open(folder)
		if err != nil {
			return nil, badinput.Wrap(err)
		}
		for _, c := range run.Manifest.Cases {
			// A user's own job is left out: it names files of this machine, and a saved run may come from anywhere.
			if !c.Control && c.Setup.Job().Composed && !seen[c.ID] {
				cases, seen[c.ID] = append(cases, c), true
			}
		}
	}
	return cases, nil
}
