// Package explain gathers the facts on a user's own submission from its saved evidence, and has the rules say what became of each setting.
package explain

import (
	"fmt"
	"os"
	"regexp"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
)

// Explanation is what became of a user's settings.
type Explanation struct {
	verdict.Results
	Facts    rules.Facts
	Findings []rules.Finding
	Patch    *verdict.Patch
}

// Saved is the user's inputs, as the evidence holds them.
type Saved struct {
	Format int `json:"format"`
	given.UserInputs
}

// IsIn reports whether a run's folder holds an explanation.
func IsIn(folder evidence.Folder) bool {
	_, err := os.Stat(folder.Path(evidence.ExplainFile))
	return err == nil
}

// Load explains the run in a folder. Paths are relative to root.
func Load(root string, folder evidence.Folder, word given.Wording) (Explanation, error) {
	inputs, isFormat1, err := readInputs(folder)
	if err != nil {
		return Explanation{}, err
	}
	judge, err := verdict.Open(folder, root)
	if err != nil {
		return Explanation{}, err
	}
	if len(judge.Cases()) == 0 || judge.Cases()[0].Setup.Job().Composed {
		return Explanation{}, fmt.Errorf("%s has an %s, but not the run that goes with it", folder, evidence.ExplainFile)
	}
	c := judge.Cases()[0]
	submitted, _ := judge.Evidence(c.ID, "")
	e := Explanation{Facts: rules.Facts{
		Has: rules.Release | rules.Run, UserInputs: inputs, Word: word, Flink: judge.Artefact(c.Flink), Setup: c.Setup, Evidence: submitted.Evidence,
	}}
	f := &e.Facts
	// Without a catalogue, the judge leaves every setting undecided.
	if f.Flink.Catalogue != nil {
		addCodeInputs(f, judge.CodeValues(c, submitted))
		if isFormat1 {
			guessUnparsable(f)
		}
		markRivalsOfUntested(f)
		c.Watches, c.StandIns = Watches(f), standIns(f.Inputs)
	}
	f.Runs = judge.Runs(c)
	if f.Flink.Catalogue != nil {
		placeCode(f, f.Runs)
		for _, probe := range judge.Cases() {
			if probe.Combination == verdict.WithoutSuspects && len(probe.Watches) > 0 {
				f.Probe = rules.Probe{Without: probe.Without, Settings: judge.Runs(probe)[0].Settings}
			}
		}
		f.Judge = func(keys []string) []verdict.Run {
			watching := c
			watching.Watches = nil
			for _, key := range keys {
				watching.Watches = append(watching.Watches, experiment.Watch{Key: key})
			}
			runs := judge.Runs(watching)
			placeCode(f, runs)
			hideDigests(runs[0].Settings)
			return runs
		}
		e.Findings = f.Apply()
		hideUntestedMemory(f)
		e.hideDigests()
	}
	e.Results = judge.Results(root, f.Runs)
	return e, e.addReview(folder)
}

// RunsUsersJob reports whether a jar or a Python job of the user's was submitted, for which a test job could stand in.
func (e Explanation) RunsUsersJob() bool {
	return !e.Facts.Setup.Job().Scripted && !e.Facts.Setup.Submitter().RunsSQL
}

var digest = regexp.MustCompile(witness.Masked + `[0-9a-f-]{36}`)

// hideDigests leaves the tracer's digests of secrets in the trace. They would tell a reader nothing.
func (e Explanation) hideDigests() {
	for i := range e.Findings {
		hide(&e.Findings[i].Value, &e.Findings[i].Message)
		if fix := e.Findings[i].Fix; fix != nil {
			hide(&fix.Text)
		}
	}
	hideDigests(e.Facts.Runs[0].Settings)
}

func hide(texts ...*string) {
	for _, text := range texts {
		*text = digest.ReplaceAllString(*text, "(hidden)")
	}
}

func hideDigests(settings []verdict.Setting) {
	for i := range settings {
		s := &settings[i]
		if digest.MatchString(s.Observed) {
			s.Declared = nil // an echo cannot be compared with a digest
		}
		hide(&s.Observed, &s.Value, &s.Reason)
		for n := range s.Layers {
			hide(&s.Layers[n].Value)
		}
		for n := range s.Parts {
			hide(&s.Parts[n].Observed)
		}
	}
}
