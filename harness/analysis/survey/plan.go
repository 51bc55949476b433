// Package survey finds out which layers count for each option, and in what order: it sets all layers, sees the winner,
// takes it away, and repeats. Many options share each cluster. The result is a pure function of the saved evidence.
package survey

import (
	"errors"
	"fmt"
	"slices"

	"flinklab/harness/analysis/harmless"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Plan is what a survey sets out to do.
type Plan struct {
	Places []Place `json:"places"`
}

// Place is one mode of one Flink.
type Place struct {
	Flink   string          `json:"flink"`
	Mode    experiment.Mode `json:"mode"`
	Layers  []setting.Layer `json:"layers"`
	Options []Option        `json:"options"`
	// NoTarget means that jobs are submitted without -t, so that the client finds the session by the file that it left.
	NoTarget bool `json:"no_target,omitempty"`
	// By names the submitter, where that is not Flink's script.
	By string `json:"by,omitempty"`
}

// Ways gives the place once for each way of submitting a job there that can change which layers count.
func (p Place) Ways() []Place {
	if spec := p.Mode.Spec(); !spec.Session || spec.Platform.SessionFile == "" || p.By != "" {
		return []Place{p}
	}
	withoutTarget := p
	withoutTarget.NoTarget = true
	return []Place{p, withoutTarget}
}

// Unmeasured lists the keys of the place's options that nothing measures.
func (p Place) Unmeasured() (keys []string) {
	for _, option := range p.Options {
		if witness.Resolve(option.Key, nil, p.Mode).Entry == nil && !option.Measured {
			keys = append(keys, option.Key)
		}
	}
	return keys
}

func (p Place) submitter() *experiment.Submitter { return experiment.Setup{By: p.By}.Submitter() }

// layersFor leaves out the layer request for a key that no field stands for.
func (p Place) layersFor(key string) []setting.Layer {
	return only(p.Layers, func(layer setting.Layer) bool { return layer != setting.Request || experiment.RequestField(key) != "" })
}

func (p Place) submitted() string {
	switch {
	case p.By != "":
		return "through " + p.submitter().Title
	case p.NoTarget:
		return "without -t"
	case p.Mode.Spec().Platform.Scheduled:
		return "with -t " + p.Mode.Spec().Target
	}
	return ""
}

// Option is how one option is tried.
type Option struct {
	Key      string   `json:"key"`
	Asked    string   `json:"asked,omitempty"`    // the old name by which the user asked for it
	Excluded string   `json:"excluded,omitempty"` // why it is not tried
	Variants []string `json:"variants,omitempty"`
	// Values has one text for each layer or, for a measured option that has no more, just two.
	Values   []string          `json:"values,omitempty"`
	Beside   map[string]string `json:"beside,omitempty"`
	Measured bool              `json:"measured,omitempty"`
	Required bool              `json:"required,omitempty"` // it has no default that Flink runs with
	// Fields is tried first. The rest says what is done if the fields do not decide.
	Fields *ByFields `json:"fields,omitempty"`
}

// Target is what a Place is planned for.
type Target struct {
	Flink     string
	Mode      experiment.Mode
	By        string
	Catalogue *setting.Catalogue
	// Usual is what the release's file and the harness set.
	Usual []experiment.Value
	// Learnt has the witnesses of the options, by their keys.
	Learnt map[string]evidence.Learnt
}

// NewPlace plans the survey of some keys, or with none of the whole catalogue. An error names the keys that are no options.
func NewPlace(target Target, keys []string) (Place, error) {
	place := Place{Flink: target.Flink, Mode: target.Mode, Layers: layersOf(target.Mode), By: target.By}
	if target.By != "" {
		place.Layers = place.submitter().Surveyed
	}
	var problems []error
	for _, key := range keys {
		option, known := target.Catalogue.Lookup(key)
		if !known {
			option = setting.Option{Key: key, Type: setting.Text}
		}
		if !target.Catalogue.Has(key) {
			problems = append(problems, unknownKey(key, target))
		} else if !slices.ContainsFunc(place.Options, func(o Option) bool { return o.Key == option.Key }) {
			planned := place.plan(option, target, true)
			if key != option.Key {
				planned.Asked = key
			}
			place.Options = append(place.Options, planned)
		}
	}
	if len(keys) == 0 {
		for _, option := range target.Catalogue.Options {
			place.Options = append(place.Options, place.plan(option, target, false))
		}
	}
	return place, errors.Join(problems...)
}

func unknownKey(key string, target Target) error {
	if nearest := target.Catalogue.Nearest(key); nearest != "" {
		return fmt.Errorf("%q is not an option of Flink %s; the nearest is %s", key, target.Flink, nearest)
	}
	return fmt.Errorf("%q is not an option of Flink %s", key, target.Flink)
}

// layersOf lists the layers of a mode that take any key. The two files are apart where the mode has both.
func layersOf(mode experiment.Mode) []setting.Layer {
	lacks := func(layer setting.Layer) bool {
		return experiment.Setup{Mode: mode, Values: []experiment.Value{{Layer: layer}}}.Lacks() != ""
	}
	files := []setting.Layer{setting.ClientFile, setting.ClusterFile}
	if slices.ContainsFunc(files, lacks) {
		files = []setting.Layer{setting.File}
	}
	return append(slices.DeleteFunc([]setting.Layer{setting.CLI, setting.Session, setting.Code}, lacks), files...)
}

func (p Place) plan(option setting.Option, target Target, byName bool) Option {
	exclude := func(why string) Option { return Option{Key: option.Key, Excluded: why} }
	p.Layers = p.layersFor(option.Key)
	onlySQL := p.submitter().RunsSQL
	if successor, known := target.Catalogue.Lookup(option.Key); known && successor.Key != option.Key {
		return exclude("it is an old name of " + successor.Key)
	}
	if sample, entry := witness.SampleFor(option.Key, p.Mode); entry != nil {
		if option.Key == "env.java.opts.client" && (!p.Mode.Spec().HasClient() || p.By != "") {
			return exclude("no client of Flink's submits the job")
		}
		if onlySQL && entry.Job == experiment.StreamJob {
			return exclude("only a jar shows it")
		}
		return Option{
			Key: option.Key, Variants: []string{sample.Variant}, Values: sample.Values[:min(len(sample.Values), len(p.Layers))],
			Beside: sample.Beside, Measured: true, Required: entry.Required,
		}
	}
	if spec := p.Mode.Spec(); spec.Platform.HasPods {
		if rival := witness.Resolve(option.Key, target.Catalogue, p.Mode).Entry; rival != nil && spec.IsForeign(option.Key) {
			return exclude("it is for another platform")
		}
		if neededByPods.MatchString(option.Key) {
			return exclude("the harness needs it to reach the cluster")
		}
	}
	planned := p.planTraced(option, target, byName)
	if onlySQL { // It runs one job, with no exercise.
		planned.Variants = only(planned.Variants, func(name string) bool { return name == checkpoints || name == sql || name == plain })
		return planned
	}
	planned.Fields = p.planByFields(option, target.Learnt[option.Key])
	return planned
}

func (p Place) planTraced(option setting.Option, target Target, byName bool) Option {
	exclude := func(why string) Option { return Option{Key: option.Key, Excluded: why} }
	if why := harmless.WhyNot(option); why != "" {
		return exclude(why)
	}
	usual := ""
	if at := slices.IndexFunc(target.Usual, func(v experiment.Value) bool { return v.Key == option.Key }); at >= 0 {
		usual = target.Usual[at].Text
	}
	values := harmlessValues(option, usual, p.Layers)
	if values == nil && !byName {
		return exclude("no harmless values are known that tell its layers apart; name it to have it tried all the same")
	}
	if values == nil {
		values = boldValues(option, p.Layers)
	}
	if values == nil {
		return exclude("its values have too few spellings to tell the layers apart")
	}
	return Option{Key: option.Key, Variants: variantsFor(option), Values: values}
}
