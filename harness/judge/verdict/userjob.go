package verdict

import (
	"slices"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// A user's own submission is no designed experiment. Its layers may agree, its features may be off, it may hold several jobs,
// and what its code sets is known only once it has run.

// CodeValues lists what the trace shows a user's job to have set. A test job's values are in its setup already.
func (j *Judge) CodeValues(c experiment.Case, s SubmissionEvidence) []witness.CodeValue {
	if s.Evidence == nil || c.Setup.Job().Scripted {
		return nil
	}
	trace, err := s.Trace()
	if err != nil {
		return nil // decide then leaves every setting undecided.
	}
	return trace.CodeValues(j.artefacts[c.Flink].Catalogue)
}

// watchingCode adds a watch for each setting that only the job's own code gives.
func (j *Judge) watchingCode(c experiment.Case) experiment.Case {
	s, _ := j.Evidence(c.ID, "")
	for _, value := range j.CodeValues(c, s) {
		watch := experiment.Watch{Key: value.Key}
		name := j.subject(c, watch).Name
		if !slices.ContainsFunc(c.Watches, func(other experiment.Watch) bool { return j.subject(c, other).Name == name }) {
			c.Watches = append(slices.Clip(c.Watches), watch)
		}
	}
	return c
}

// forJob narrows a case to one job of its submission. Code that ran after a job was submitted competes only in later jobs,
// and a later job answers only for the settings that are measured on a job.
func (j *Judge) forJob(c experiment.Case, s SubmissionEvidence) experiment.Case {
	c.Setup.Values = slices.Clone(c.Setup.Values)
	for _, value := range j.CodeValues(c, s) {
		if !s.CameAfterJob(value.Event) || !j.subject(c, experiment.Watch{Key: value.Key}).IsMeasuredOnJob() {
			c.Setup.Values = append(c.Setup.Values, value.Value)
		}
	}
	if s.Job > 0 {
		c.Watches = slices.DeleteFunc(slices.Clone(c.Watches), func(watch experiment.Watch) bool { return !j.subject(c, watch).IsMeasuredOnJob() })
	}
	return c
}

// settleByTrace uses the trace where a designed experiment has distinct values and a control run. A user's layers may tie.
func (d *decision) settleByTrace(trace *witness.Trace, setup experiment.Setup, hasLaterJobs bool) error {
	d.Provisional, d.doubt = setup.Job().Scripted && !d.subject.IsBeyondCode(setup.Mode.Spec()), ""
	wasRead := func(candidate int) bool {
		return slices.ContainsFunc(trace.Lookups(d.subject.Keys...), func(e witness.Event) bool { return d.subject.Saw(e, d.candidates[candidate].Text) })
	}
	winners := d.winners()
	given := slices.DeleteFunc(slices.Clone(winners), func(i int) bool { return d.candidates[i].Layer == setting.Default })
	switch {
	case d.Grade != Measured && hasLaterJobs && d.changesBetweenJobs(wasRead):
		return witness.NotInUse("the submission's jobs were given different values, and a read does not show which job it was for")
	case d.Winner == setting.Split && !slices.ContainsFunc(d.Parts, func(p Part) bool { return !d.subject.Equal(p.Observed, d.Parts[0].Observed) }):
		d.Winner, d.Observed, d.Value = d.layerOf(winners), d.subject.Canonical(d.Parts[0].Observed), d.Parts[0].Observed
	case len(given) > 0 && len(given) < len(winners) && wasRead(given[0]):
		// Flink found a layer's value, so it did not fall back on the equal default.
		d.clearWinner()
		d.markWinner(given)
		d.Winner, d.Beside = d.layerOf(given), append(d.Beside, witness.Fact{Name: "the same as", Value: "the default"})
	case d.subject.Derived() && len(given) > 0 && d.Winner != Tie && !d.Winner.IsJobCode() && d.Winner != setting.Manifest && !wasRead(given[0]):
		// Nothing read the value, so Flink may have derived it, and the layer only happens to match. No trace shows what the operator reads of a spec.
		d.addCandidates(defaultOf(d.subject, d.Observed, "derived by Flink"))
		d.Winner, d.Layers[len(d.Layers)-1].Won = Tie, true
	}
	return nil
}

// changesBetweenJobs reports whether the job's code gave a value that was read, and that is not the one which was read last.
func (d *decision) changesBetweenJobs(wasRead func(candidate int) bool) bool {
	for i, candidate := range d.candidates {
		if candidate.Layer.IsJobCode() && !d.Layers[i].Won && wasRead(i) {
			return true
		}
	}
	return false
}
