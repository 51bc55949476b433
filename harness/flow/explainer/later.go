package explainer

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
)

const afterFixes = "once the other fixes are made: "

// addLater takes up the problems of a trial that no earlier run showed, as when Flink had refused those.
func (f *fixer) addLater(trial *Result, draft patch.Draft) (found bool) {
	for i, finding := range trial.Findings {
		if input, remedies := trial.Cause(i); remedies != nil && f.isOwn(trial.Explanation, i) {
			if finding.Kind != verdict.Refused { // Its message is Flink's own, by which it is known.
				finding.Message = afterFixes + finding.Message
			}
			found = f.adopt(finding, input, remedies, draft, trial) != nil || found
		}
	}
	return found
}

var anyOrigin = regexp.MustCompile(`[\w./-]+:\d+`)

// adopt takes up a finding on the edited inputs, at its place in the user's own. It gives nil for one that is known,
// or that is about what an edit wrote. run is nil for a finding that comes from no run.
func (f *fixer) adopt(finding verdict.Finding, input explain.Input, remedies []explain.Remedy, draft patch.Draft, run *Result) *problem {
	origin, touched := draft.Before(finding.Origin)
	isKnown := slices.ContainsFunc(f.problems, func(p *problem) bool {
		// A second finding on an input is taken up only if it asks for no edit of its own.
		samePlace := p.finding.Origin == origin && p.finding.Key == finding.Key && (p.finding.Kind == finding.Kind || len(remedies[0].Edits) > 0 && !p.settled)
		sameRemedy := finding.Kind == verdict.Refused && p.finding.Kind == verdict.Refused && p.remedies[0].Text == remedies[0].Text && finding.Key == ""
		return samePlace && (finding.Key != "" || strings.HasSuffix(finding.Message, strings.TrimPrefix(p.finding.Message, afterFixes))) || sameRemedy || touched && slices.Contains(p.remedies[0].Keys, finding.Key)
	})
	if isKnown || touched && !strings.Contains(origin, ":") {
		return nil
	}
	before := func(text string) string {
		return anyOrigin.ReplaceAllStringFunc(text, func(origin string) string { before, _ := draft.Before(origin); return before })
	}
	remedies = slices.Clone(remedies)
	for n := range remedies {
		r := &remedies[n]
		r.Text, r.Edits = before(r.Text), slices.Clone(r.Edits)
		for i := range r.Edits {
			r.Edits[i].At.Origin = before(r.Edits[i].At.Origin)
		}
	}
	finding.Origin, finding.Message, finding.Fix = origin, before(finding.Message), &verdict.Fix{Text: remedies[0].Text, Detail: untried}
	if run != nil {
		finding.Evidence = run.evidenceFrom(f.folder, finding.Evidence)
	}
	f.placeOne(&finding, input, f.draft())
	p := &problem{finding: &finding, remedies: remedies}
	f.later, f.problems = append(f.later, p.finding), append(f.problems, p)
	return p
}

// evidenceFrom gives paths of the result's evidence as seen from another folder.
func (r *Result) evidenceFrom(folder evidence.Folder, files []string) []string {
	way, _ := r.Folder.Relative(string(folder)) // Both have been written to, so there is a working folder.
	moved := make([]string, len(files))
	for i, file := range files {
		moved[i] = path.Join(way, file)
	}
	return moved
}
