package lab

import (
	"fmt"
	"slices"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/run/repro"
)

// WriteRepros gives each mismatch a folder that shows it without flinklab, and links it in the results' runs.
func (l *Lab) WriteRepros(results verdict.Results) error {
	mismatches := map[string]*verdict.Run{}
	for i, run := range results.Runs {
		if repro.IsMismatch(run.Outcome) && run.Repro == "" {
			mismatches[run.ID] = &results.Runs[i]
		}
	}
	for _, given := range l.manifest.Cases {
		run := mismatches[given.ID]
		// A user's own submission is its own reproduction. A folder has no way to bring an image or an operator with it.
		if run == nil || !given.Setup.Job().Composed || given.Setup.Deployment.IsUsed() {
			continue
		}
		// The folder is for a public bug report. Tokens tell the layers apart as well as the secrets did.
		c := secret.Shown(l.secrets, given)
		artefact := slices.IndexFunc(results.Artefacts, func(a verdict.Artefact) bool { return a.Flink == c.Flink })
		name := evidence.ReproFolder(c)
		mismatch := repro.Mismatch{Kit: l.Kit(c.Flink), Case: c, Run: *run, Artefact: results.Artefacts[artefact]}
		if err := repro.Write(evidence.Folder(l.folder.Path(name)), mismatch); err != nil {
			return fmt.Errorf("write %s: %w", l.folder.Path(name), err)
		}
		run.Repro = name
	}
	return nil
}
