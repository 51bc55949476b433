package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// IsShared reports whether other jobs may get the value too.
func (f *Facts) IsShared(v given.Value) bool {
	ofSession := f.Setup.Mode.Spec().Session && (v.Layer == setting.Session || v.Layer == setting.Properties || v.Layer == setting.Env && v.To != nil)
	return v.Layer.IsFile() || v.Layer == setting.OperatorDefaults || ofSession || v.Layer == setting.Set && v.Span.Path == f.Init.Path
}

// sparingOthers leaves a remedy to the user if it would change what other jobs get, in a way that their file's author did not mean.
func (f *Facts) sparingOthers(input given.Input, r Remedy) Remedy {
	for _, edit := range r.Edits {
		isOwnLine := edit.At.Candidate() == input.Candidate()
		getsJobsValue := !isOwnLine && edit.Text != "" && !f.IsShared(input.Value)
		// Another job may read even a key that is no option.
		losesKey := edit.Op == patch.Remove && !r.SuitsAll && !input.Is(given.NoSetting, given.NotPassedOn, given.NoOption)
		// A value may move from one shared place to another, since every job was meant to have it.
		staysShared := slices.ContainsFunc(r.Edits, func(other patch.Edit) bool { return other.Text != "" && f.IsShared(other.At) })
		if f.IsShared(edit.At) && (getsJobsValue || losesKey && !staysShared) {
			r.Edits, r.Untried = nil, "it is not in the patch"
			r.Text += "; that changes " + f.othersOf(edit.At.Span)
			break
		}
	}
	return r
}

func (f *Facts) othersOf(span given.Span) string {
	others := "every job that uses " + span.Whole().Place()
	if span.Path == given.Session {
		others = "every job of the session"
	}
	if len(f.Sharers) > 0 {
		others += fmt.Sprintf(" (%s)", strings.Join(f.Sharers, ", "))
	}
	return others
}
