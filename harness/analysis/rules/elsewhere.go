package rules

import (
	"fmt"
	"slices"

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
	var respelt []Remedy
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
		text := fmt.Sprintf("move this to %s: write %s in place of %s", winner.Span.Place(), input.Text, winner.Text)
		remedies = append(remedies, move(input, text, patch.Edit{Op: patch.Rewrite, At: winner.Value, Text: input.Text}))
	}
	remedies = slices.Concat(remedies, f.intoFiles(input), respelt)
	if word := asOption(input, "-D"); input.Layer != setting.CLI && input.Layer != setting.Flag {
		remedies = append(remedies, move(input, "move this to the job's command line, as "+word, patch.Edit{Op: patch.Add, Words: []string{word}}))
	}
	return remedies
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
			return []Remedy{withoutOption(input)}
		}
	}
	return nil
}
