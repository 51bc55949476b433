package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// decision is what the evidence shows of one setting. It has no outcome yet, and its files are named as in the submission's folder.
type decision struct {
	Setting
	subject    witness.Subject
	candidates []experiment.Value // in the order of Layers
	// doubt says why the winner is not certain enough for an expectation to pass.
	doubt string
}

// decide finds which of the candidates won, in each process or operator and as a whole.
// The winner is a layer, Tie where several give the value, none where none does, or split where processes differ.
// users is the setup, if that is a user's own and no designed experiment. Every command gets its winners here, and nothing changes them later.
func decide(subject witness.Subject, candidates []experiment.Value, seen *witness.Evidence, users *experiment.Setup) (decision, error) {
	d := undecided(subject, candidates)
	err := d.observe(seen)
	if users == nil {
		return d, err
	}
	trace, traceErr := seen.Trace()
	if err = cmp.Or(traceErr, err); err == nil {
		err = d.settleByTrace(trace, *users, len(seen.Record.LaterJobs) > 0)
	}
	return d, err
}

// observe takes the strongest grade that the evidence has.
func (d *decision) observe(seen *witness.Evidence) error {
	if d.subject.Entry != nil {
		if err := d.measure(seen); !errors.Is(err, witness.ErrOnlyReads) {
			return err
		}
		d.subject.Entry = nil
	}
	err := d.read(seen)
	if _, disagrees := errors.AsType[disagreement](err); (err == nil || disagrees) && !d.subject.BySpelling {
		if heldErr := d.hold(seen); heldErr != nil || d.Grade == Held {
			err = heldErr
		}
	}
	return err
}

func undecided(subject witness.Subject, candidates []experiment.Value) decision {
	d := decision{subject: subject, Setting: Setting{
		Name: subject.FullName(), Unit: subject.Option.Type.Unit(), Evidence: []string{}, Layers: []LayerValue{},
	}}
	d.addCandidates(slices.SortedStableFunc(slices.Values(candidates), func(a, b experiment.Value) int { return a.Layer.Row() - b.Layer.Row() })...)
	return d
}

func (d *decision) addCandidates(values ...experiment.Value) {
	for _, v := range values {
		d.candidates = append(d.candidates, v)
		d.Layers = append(d.Layers, LayerValue{Layer: v.Layer, Key: v.Key, Value: v.Text, Origin: v.Origin})
	}
}

func defaultOf(subject witness.Subject, text, origin string) experiment.Value {
	return experiment.Value{Layer: setting.Default, Key: subject.Option.Key, Text: text, Origin: origin}
}

const optionsDefault = "the option's default"

func (d *decision) measure(seen *witness.Evidence) error {
	measurement, err := d.subject.Measure(seen)
	d.Grade, d.Evidence = Measured, measurement.Evidence
	if err != nil {
		return err
	}
	d.Observed, d.Value, d.Beside = measurement.Value, setting.Humane(measurement.Value, d.Unit), measurement.Beside
	if text, has := d.subject.Default(); has {
		d.addCandidates(defaultOf(d.subject, text, optionsDefault))
	}
	sourcesOf := func(part witness.Part) []int {
		return d.matching(func(v experiment.Value) bool { return d.subject.Explains(v, part) })
	}
	for _, part := range measurement.Parts {
		sources := sourcesOf(part)
		decided := Part{Where: part.Name, Observed: part.Value, Winner: d.layerOf(sources), Origin: d.originOf(sources)}
		for _, i := range sources {
			decided.Sources = append(decided.Sources, d.Layers[i])
		}
		d.Parts = append(d.Parts, decided)
	}
	at := measurement.At
	at.Value = measurement.Value
	sources := sourcesOf(at)
	d.Winner = d.layerOf(sources)
	d.markWinner(sources)
	d.noteTie("", sources, d.Value)
	return nil
}

func (d *decision) matching(matches func(experiment.Value) bool) []int {
	var found []int
	for i, candidate := range d.candidates {
		if matches(candidate) {
			found = append(found, i)
		}
	}
	return found
}

func (d *decision) layersOf(candidates []int) []setting.Layer {
	var layers []setting.Layer
	for _, i := range candidates {
		if layer := d.candidates[i].Layer; !slices.Contains(layers, layer) {
			layers = append(layers, layer)
		}
	}
	return layers
}

// layerOf names the one layer behind some candidates.
func (d *decision) layerOf(candidates []int) setting.Layer {
	switch layers := d.layersOf(candidates); len(layers) {
	case 0:
		return setting.None
	case 1:
		return layers[0]
	}
	return Tie
}

func (d *decision) originOf(candidates []int) string {
	if len(candidates) != 1 || d.candidates[candidates[0]].Layer == setting.Default {
		return ""
	}
	return d.candidates[candidates[0]].Origin
}

func (d *decision) noteTie(where string, candidates []int, value string) {
	if layers := d.layersOf(candidates); len(layers) > 1 {
		d.doubt = fmt.Sprintf("%s%s give the same value, %s, so the winner cannot be told", where, setting.Join(layers, " and "), value)
	}
}

// markWinner marks the candidates that won, and takes the value in their spelling.
func (d *decision) markWinner(candidates []int) {
	for _, i := range candidates {
		winner := d.candidates[i]
		d.Layers[i].Won, d.WinningKey = true, winner.Key
		if winner.Key != witness.OverridesKey && (winner.Layer != setting.Default || !d.subject.Derived()) {
			d.Value = cmp.Or(winner.Text, d.Value)
		}
	}
}

// winners lists the candidates that are marked.
func (d *decision) winners() []int {
	var won []int
	for i, layer := range d.Layers {
		if layer.Won {
			won = append(won, i)
		}
	}
	return won
}

func (d *decision) clearWinner() {
	d.Winner, d.WinningKey = "", ""
	for i := range d.Layers {
		d.Layers[i].Won = false
	}
}
