package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

// Inspection has a run for each job, and one for each set of TaskManagers that are alike.
type Inspection = explain.Explanation

// IsIn reports whether a run's folder is that of an inspection.
func IsIn(folder evidence.Folder) bool { return folder.Has(evidence.InspectFile) }

// Load judges the saved replies in a folder. Paths in the result are relative to root.
func Load(root string, folder evidence.Folder, word given.Wording) (Inspection, error) {
	brief, err := readBrief(folder)
	if err != nil {
		return Inspection{}, err
	}
	judge, err := verdict.Open(folder, root)
	if err != nil {
		return Inspection{}, err
	}
	in := Inspection{Facts: rules.Facts{
		Has: rules.Cluster, UserInputs: brief.UserInputs, Word: word,
		Live: rules.Live{Declared: judge.Declared, HasUnread: len(brief.Unread) > 0, HasGaps: len(brief.Gaps) > 0},
	}}
	f := &in.Facts
	for _, c := range judge.Cases() {
		f.Runs = append(f.Runs, judge.Runs(c)...)
	}
	if in.Results = judge.Results(root, f.Runs); len(in.Artefacts) == 0 || in.Artefacts[0].Catalogue == nil {
		return Inspection{}, fmt.Errorf("%s has lost its catalogue", folder)
	}
	f.Flink, in.Incomplete = in.Artefacts[0], append(in.Incomplete, brief.Gaps...)
	if f.Live.HasUnread {
		f.Assumptions = append(f.Assumptions, given.UnreadInputs.Of(strings.Join(brief.Unread, " and ")))
	}
	for _, value := range brief.Expected {
		expected := given.Input{Value: given.Value{Key: value.Key, Text: value.Text, Span: given.Named(value.Origin)}}
		f.Live.Expected = append(f.Live.Expected, expected)
		for _, reason := range f.Unchecked(expected) {
			in.Incomplete = append(in.Incomplete, fmt.Sprintf("--expect %s could not be checked: %s", value.Key, reason))
		}
	}
	if len(in.Incomplete) == 0 {
		in.Incomplete = damageIn(f.Runs)
	}
	in.Findings = f.Apply()
	slices.SortStableFunc(in.Findings, func(a, b rules.Finding) int { return strings.Compare(string(b.Severity), string(a.Severity)) })
	return in, nil
}

func readBrief(folder evidence.Folder) (Brief, error) {
	var saved struct {
		Brief
		Format1Inputs      []explain.Format1Input `json:"inputs"`
		Format1Assumptions []string               `json:"assumptions"`
	}
	err := folder.ReadVersioned(evidence.InspectFile, &saved)
	if saved.Format == 1 {
		saved.UserInputs = explain.FromFormat1(saved.Format1Inputs, saved.Format1Assumptions)
		for _, input := range saved.Inputs {
			for i := range input.Remarks {
				input.Remarks[i].Inferred = true // No Flink was at hand.
			}
		}
	}
	return saved.Brief, err
}

// damageIn names the replies that came, and that a witness cannot read.
func damageIn(runs []verdict.Run) (gaps []string) {
	for _, run := range runs {
		if at := slices.IndexFunc(run.Settings, func(s verdict.Setting) bool { return s.Outcome == verdict.Inconclusive }); at >= 0 {
			gaps = append(gaps, run.ID+": "+cmp.Or(run.Settings[at].Reason, run.Reason))
		}
	}
	return gaps
}
