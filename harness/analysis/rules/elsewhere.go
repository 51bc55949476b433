package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// elsewhere lists the remedies of a value that does not count where it stands. A deletion comes last.
func (f *Facts) elsewhere(input given.Input, kind string) []Remedy {
	switch {
	case input.Key == "":
		return []Remedy{described("delete this argument")}
	case !f.Flink.Catalogue.Has(input.Key):
		return []Remedy{removal(input)}
	}
	return append(f.otherPlaces(input, kind), removal(input))
}

// otherPlaces lists the places that might count where the input's own does not. The one whose value was seen to win comes
// before those that are only worth a try.
func (f *Facts) otherPlaces(input given.Input, kind string) (remedies []Remedy) {
	spec := f.Setup.Mode.Spec()
	if stray := f.remediesOfStrayWord(); stray != nil && input.Is(given.NotPassedOn) {
		stray[0].Keys, stray[0].Value = []string{input.Key}, input.Text
		return stray
	}
	var respelt, elsewhere []Remedy
	switch {
	case kind != Dropped || !input.IsOption():
	case input.Layer == setting.Session:
		remedies = []Remedy{respell(input, "-D ")}
	case input.Spelling != "-D":
		respelt = []Remedy{respell(input, "-D")}
	// -yD counts only on a command line that another option has aimed at YARN.
	case spec.Platform.SessionFile != "" && (!spec.Session || slices.Contains(f.Setup.Args, "-yid")):
		respelt = []Remedy{respell(input, "-yD")}
	}
	// A session's processes have been started before the job's command runs.
	if !spec.Session || !f.SubjectOf(input).IsBeyondCode(spec) {
		remedies, respelt = append(remedies, respelt...), nil
	}
	if winner, found := f.rivalOf(input); found && winner.Key == input.Key && !isInCode(winner) && winner.Layer != input.Layer {
		elsewhere = append(elsewhere, intoPlaceOf(winner, input))
	}
	elsewhere = append(elsewhere, f.intoFiles(input)...)
	if input.Layer != setting.CLI && input.Layer != setting.Flag && !f.Setup.Submitter().InJobManager {
		give := patch.Edit{Op: patch.Add, Words: []string{"-D" + input.Key + "=" + input.Text}}
		respelt = append(respelt, move(input, "move this to the job's command line, as "+asOption(input, "-D"), give))
	}
	// A job can keep its value to itself, unless it is a session's processes that decide.
	subject := f.SubjectOf(input)
	jobDecides := !spec.Session || subject.IsMeasuredOnJob() || f.has(Run) && !subject.IsBeyondCode(spec) && !slices.ContainsFunc(f.trace.Lookups(subject.Keys...), onCluster)
	if jobDecides && !f.IsShared(input.Value) {
		own := only(elsewhere, func(r Remedy) bool { return len(f.sparingOthers(input, r).Edits) > 0 })
		return slices.Concat(remedies, own, respelt, elsewhere[len(own):])
	}
	return slices.Concat(remedies, elsewhere, respelt)
}

// intoPlaceOf gives the input's value where the winner stands. A JVM's options add up, so those are kept.
func intoPlaceOf(winner, input given.Input) Remedy {
	text, edit := fmt.Sprintf("write %s in place of %s", input.Text, winner.Text), patch.Edit{Op: patch.Rewrite, At: winner.Value, Text: input.Text}
	if jvmKeys.MatchString(input.Key) && strings.Contains(input.Key, "opts") {
		text, edit.Text = fmt.Sprintf("add %s to the options there", input.Text), winner.Text+" "+input.Text
	}
	r := move(input, fmt.Sprintf("move this to %s: %s", winner.Span.Place(), text), edit)
	r.Value = edit.Text
	return r
}

// intoFiles moves the input into each other configuration file, the cluster's first.
func (f *Facts) intoFiles(input given.Input) (remedies []Remedy) {
	for _, layer := range []setting.Layer{setting.ClusterFile, setting.File, setting.ClientFile} {
		at := slices.IndexFunc(f.Inputs, func(other given.Input) bool { return other.Layer == layer && !other.Is(given.FileNotRead) })
		if at < 0 || layer == input.Layer {
			continue
		}
		file := f.Inputs[at].Span.Whole()
		put := patch.Edit{Op: patch.Put, At: given.Value{Layer: layer, Span: file}, Keys: []string{input.Key}, Text: input.Text}
		remedies = append(remedies, move(input, fmt.Sprintf("move this to %s, as %s: %s", file, input.Key, input.Text), put))
	}
	if len(remedies) == 0 && !input.Layer.Is("P3") {
		return []Remedy{described(fmt.Sprintf("move this to the cluster's configuration file, as %s: %s", input.Key, input.Text))}
	}
	return remedies
}

// remediesOfStrayWord are those of the word at which Flink stopped reading a command's options, if there is one.
func (f *Facts) remediesOfStrayWord() []Remedy {
	for _, input := range f.Inputs {
		switch {
		case input.Has(given.CutInTwo):
			return []Remedy{quoting(input)}
		case input.Is(given.NoOption) && input.Key != "":
			return []Remedy{f.withoutOption(input)}
		}
	}
	return nil
}
