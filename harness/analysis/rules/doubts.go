package rules

import (
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
)

// Doubt is a key whose value Flink read and did not keep, with the user's other keys that may be why.
type Doubt struct {
	Key      string
	Suspects []string
}

// Doubts lists what one further run, without the suspects, can settle.
func (f Facts) Doubts() (doubts []Doubt) {
	f.prepare()
	for _, input := range f.Inputs {
		if v := f.valueOf(input); v.hasLost() && v.wasAdjusted() {
			if suspects := v.suspects(); suspects != nil {
				doubts = append(doubts, Doubt{input.Key, suspects})
			}
		}
	}
	// With the suspects of two doubts gone, the run would not show which of them was behind which.
	return only(doubts, func(d Doubt) bool { return slices.Equal(d.Suspects, doubts[0].Suspects) })
}

// suspects has the key that is known to make this one idle, or that was read beside it: one with the value that came out, or else the nearest.
func (v value) suspects() []string {
	if v.subject.Entry != nil && v.subject.Entry.Physical || len(v.reads) == 0 {
		return nil // Every size shapes every other.
	}
	if _, other, found := v.idler(); found && other.Key != "" {
		return []string{other.Key}
	}
	var keys, alike []string
	for _, other := range v.Inputs {
		if other.IsJudged() && !isInCode(other) && !slices.Contains(v.subject.Keys, other.Key) {
			if keys = append(keys, other.Key); v.setting.Unit != "" && v.subject.Equal(other.Text, v.setting.Observed) {
				alike = append(alike, other.Key)
			}
		}
	}
	for _, candidates := range [][]string{alike, keys} {
		for _, read := range slices.Backward(v.reads) {
			if near := v.trace.ReadBeside(read, candidates); len(near) > 0 {
				return near[:1]
			}
		}
	}
	return nil
}

// confirmedCause is the user's other setting without which a further run had this value in force.
func (v value) confirmedCause() (cause given.Input, evidence []string, found bool) {
	for _, s := range only(v.Probe.Settings, func(s verdict.Setting) bool { return s.Name == v.subject.Name && s.Grade == v.setting.Grade }) {
		for _, other := range slices.Backward(v.Inputs) {
			wasRead := slices.ContainsFunc(v.trace.Lookups(other.Key), func(e witness.Event) bool { return v.SubjectOf(other).Saw(e, other.Text) })
			if v.subject.Equal(s.Observed, v.input.Text) && slices.Contains(v.Probe.Without, other.Key) && wasRead {
				return other, s.Evidence, true
			}
		}
	}
	return cause, nil, false
}
