package explain

import (
	"regexp"
	"slices"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
)

// Evidence of format 1 has origins in place of spans, and sentences in place of reasons. This file alone reads those.

// Format1Input is an input as format 1 saved it.
type Format1Input struct {
	experiment.Value
	Spelling, Typed, Kind, Reason, Advice, Ignored, Stray string

	ResetAt      string `json:"reset_at"`
	StandIn      string `json:"stand_in"`
	MayBeTheJobs bool   `json:"may_be_the_jobs"`

	Inferred, Partial bool
	To                []experiment.Role
}

func readInputs(folder evidence.Folder) (inputs given.UserInputs, isFormat1 bool, err error) {
	var saved struct {
		Saved
		Format1Inputs      []Format1Input    `json:"inputs"`
		Format1Assumptions []string          `json:"assumptions"`
		Format1Objects     map[string]string `json:"objects"`
		Format1JobNotRun   string            `json:"job_not_run"`
		Format1ImageNotRun string            `json:"image_not_run"`
	}
	if err := folder.ReadJSON(evidence.ExplainFile, &saved); err != nil || saved.Format > 1 {
		return saved.UserInputs, false, err
	}
	inputs = FromFormat1(saved.Format1Inputs, saved.Format1Assumptions)
	inputs.JobNotRun.Text, inputs.ImageNotRun.Text, inputs.Objects = saved.Format1JobNotRun, saved.Format1ImageNotRun, map[string]given.Span{}
	for title, origin := range saved.Format1Objects {
		inputs.Objects[title] = given.SpanOf(origin)
	}
	return inputs, true, nil
}

var (
	format1Effects = map[string]given.Effect{
		verdict.NotTested: given.Untested, verdict.Refused: given.WillRefuse, "ignored-line": given.NoSetting, "ignored-file": given.FileNotRead,
		"unknown-key": given.NoOption, "dropped": given.NotPassedOn, "after-jar": given.AfterJar, "too-late": given.AfterLastJob, "wrong-side": given.OtherCluster,
	}
	// format1Reasons are the sentences whose kind a remedy depends on. A group is an argument.
	format1Reasons = map[given.Code]*regexp.Regexp{
		given.NotYAML:    regexp.MustCompile(`for a setting: it is not YAML: (.*)`),
		given.NoValue:    regexp.MustCompile(`for a setting: the key has no value$`),
		given.MarkInKey:  regexp.MustCompile(`for a setting: a byte-order mark is glued`),
		given.MarkInSQL:  regexp.MustCompile(`^Flink's parser refuses the byte-order mark`),
		given.NameTarget: regexp.MustCompile(`^name the target with -t (\S+)$`),
	}
	format1Caveats = regexp.MustCompile(`is used; --flink|; --mode names|release's own is used|\bimage\b|is not run|is left out|cannot load|is taken to run`)
)

// FromFormat1 converts inputs and assumptions.
func FromFormat1(inputs []Format1Input, assumptions []string) (converted given.UserInputs) {
	for _, old := range inputs {
		converted.Inputs = append(converted.Inputs, old.converted())
	}
	for _, text := range assumptions {
		assumption := given.Reason{Text: text}
		if format1Caveats.MatchString(text) {
			assumption = given.RecordedCaveat.Of(text)
		}
		converted.Assumptions = append(converted.Assumptions, assumption)
	}
	return converted
}

func (old Format1Input) converted() given.Input {
	input := given.Input{Value: given.Value{
		Layer: old.Layer, Key: old.Key, Text: old.Text, Spelling: old.Spelling, Typed: old.Typed, To: old.To, Span: given.SpanOf(old.Origin),
	}}
	if form := given.Form(old.Spelling); form == given.Argument || form == given.Field {
		input.Form, input.Spelling = form, ""
	}
	remark := given.Remark{Effect: format1Effects[old.Kind], Reason: reasonOf(old.Reason), Advice: reasonOf(old.Advice), Inferred: old.Inferred}
	if remark.LeftOut = old.StandIn == leftOut; !remark.LeftOut {
		remark.StandIn = old.StandIn
	}
	switch {
	case old.MayBeTheJobs:
		remark.Effect = given.MayBeTheJobs
	case old.Partial:
		remark.Effect = given.SetAside
	case old.Kind == "" && old.Advice != "":
		remark.Effect = given.TemplateReplaced
	}
	if remark.Effect != "" {
		input = input.With(remark)
	}
	for effect, text := range map[given.Effect]string{given.ClientIgnores: old.Ignored, given.CutInTwo: old.Stray, given.TakenBack: old.ResetAt} {
		if text != "" {
			input = input.With(given.Remark{Effect: effect, Reason: given.Reason{Text: text}})
		}
	}
	return input
}

func reasonOf(sentence string) given.Reason {
	for code, pattern := range format1Reasons {
		if match := pattern.FindStringSubmatch(sentence); len(match) > 1 {
			return code.Of(match[1])
		} else if match != nil {
			return code.Of()
		}
	}
	return given.Reason{Text: sentence}
}

// guessUnparsable stands in for the answer of Flink's classes, which format 1 does not hold.
func guessUnparsable(f *rules.Facts) {
	for i, input := range f.Inputs {
		option, isOption := f.Flink.Catalogue.Lookup(input.Key)
		_, parses := option.Type.Canonical(input.Text)
		wasRead := slices.ContainsFunc(f.Trace().Lookups(input.Key), func(e witness.Event) bool { return e.Is(input.Text) })
		if isOption && !parses && !wasRead && !option.List && input.Text != "" && input.IsJudged() && input.HasKnownText() {
			f.Inputs[i] = input.With(given.Remark{Effect: given.Unparsable, Inferred: true})
		}
	}
}
