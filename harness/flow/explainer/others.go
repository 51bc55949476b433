package explainer

import (
	"context"
	"slices"

	"flinklab/harness/analysis/inforce"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/intake"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// spareOthers tries the edits of a shared file on a job that sets nothing of its own, and takes them out if they harm that.
// The trial itself has shown as much, unless this job sets something that bears on them.
func (f *fixer) spareOthers(ctx context.Context, trial *Result, had []*problem) (isAnyOut bool, err error) {
	facts := &trial.Facts
	masked := only(had, func(p *problem) bool {
		return !p.sparesOthers && p.Input.Layer.IsFile() && slices.ContainsFunc(facts.Inputs, func(own given.Input) bool {
			return own.IsJudged() && !facts.IsShared(own.Value) && slices.ContainsFunc(p.Remedies[0].Keys, func(key string) bool { return facts.MayBearOn(own.Key, key) })
		})
	})
	if len(masked) == 0 {
		return false, nil
	}
	bare := *f
	bare.Explainer, bare.title = f.bare(facts), "Trying the fixes on a job that sets nothing"
	run := func(wanted func(*problem) bool) (*Result, error) {
		draft, _, _ := f.apply(wanted)
		result, err := bare.run(ctx, draft)
		f.trials = bare.trials
		return result, err
	}
	after, err := run(func(*problem) bool { return true })
	if err != nil {
		return false, err
	}
	harm := ""
	// If all that the files set counts as it is written, the run without the edits has nothing to add.
	if after.Facts.Refusal() != "" || slices.ContainsFunc(after.Findings, func(found rules.Finding) bool { return found.NoEffect || found.Kind == rules.Adjusted }) {
		before, err := run(func(p *problem) bool { return !slices.Contains(masked, p) })
		if err != nil {
			return false, err
		}
		harm = harmTo(before, after, masked)
	}
	for _, p := range masked {
		if p.sparesOthers = harm == ""; harm != "" {
			p.settle("it is not in the patch, since for a job that sets nothing of its own " + harm)
		}
	}
	return harm != "", nil
}

func harmTo(before, after *Result, fixed []*problem) string {
	if refusal := after.Facts.Refusal(); refusal != "" && before.Facts.Refusal() == "" {
		return "Flink then says: " + refusal
	}
	harm := only(inforce.Compare(before.Facts.Side(""), after.Facts.Side("")).Changes, func(change inforce.Change) bool {
		return !change.IsDerived() && !slices.ContainsFunc(fixed, func(p *problem) bool { return change.IsOf(p.Remedies[0].Keys...) })
	})
	if len(harm) == 0 {
		return ""
	}
	return "it also changes " + listed(harm)
}

// bare is an explainer of a test job with nothing but the configuration files.
func (e *Explainer) bare(facts *rules.Facts) *Explainer {
	bare := *e
	bare.options = Options{Request: intake.Request{Flink: e.flink(), NoImage: true, Libs: e.options.Libs, Within: e.options.Within}, Command: e.options.Command, skipBlame: true}
	for _, input := range facts.Inputs {
		if input.Layer == setting.ClusterFile {
			bare.options.ClusterConf = input.Span.Path
		} else if input.Layer.IsFile() && !input.Is(given.FileNotRead) {
			bare.options.Conf = input.Span.Path
		}
	}
	return &bare
}
