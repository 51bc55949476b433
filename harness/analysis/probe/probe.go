// Package probe plans the runs that give two releases the same markers, and compares what each did with them:
// which names it looked up, which values it passed on, and which its witnesses hold.
package probe

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

//go:embed scenes.yaml
var scenesFile []byte

// scene is one entry of scenes.yaml, which explains the fields.
type scene struct {
	Name, Like, Markers string
	Mode                experiment.Mode
	Exercise            experiment.Exercise
	History             bool
	Needs               map[string]string
	Values              map[string][]string
}

var scenes = sync.OnceValue(func() (all []scene) {
	if err := yaml.Unmarshal(scenesFile, &all); err != nil {
		panic(err) // It is part of the source.
	}
	return all
})

// Given is one option's value in a probe. Its key and type are those of the older release.
type Given struct {
	Key  string       `json:"key"`
	Type setting.Type `json:"type"`
	// Name is the key, or the oldest of its old names, so that Flink has to look up all of them.
	Name string `json:"name"`
	Text string `json:"text"`
	// Needed means that the scene cannot do without it.
	Needed bool `json:"needed,omitempty"`
}

// Probe is one run of a test job, with many options at values that they do not have by default.
type Probe struct {
	Name     string              `json:"name"`
	Mode     experiment.Mode     `json:"mode"`
	Job      experiment.TestJob  `json:"job"`
	Exercise experiment.Exercise `json:"exercise"`
	// History means that the release's history server runs beside the cluster.
	History bool    `json:"history,omitempty"`
	Given   []Given `json:"given"`
	// Unset lists the keys that even the release's file is not to set.
	Unset []string `json:"unset,omitempty"`
}

// Plan makes the probes for a release. Learnt tells which markers are known to break a job.
func Plan(catalogue *setting.Catalogue, learnt map[string]evidence.Learnt) (probes []Probe) {
	for _, s := range scenes() {
		base, runs := learn.Scene{Job: experiment.StreamJob}, 1
		if at := slices.IndexFunc(learn.Scenes, func(other learn.Scene) bool { return other.Name == s.Like }); at >= 0 {
			base, runs = learn.Scenes[at], 2 // A switch has each of its values once.
		}
		trials := s.trials(catalogue, learnt)
		for run := 0; run < runs && len(trials) > 0; run++ {
			p := Probe{
				Name: fmt.Sprintf("%s-%d", s.Name, run+1), Mode: cmp.Or(s.Mode, learn.Mode), Job: base.Job,
				Exercise: cmp.Or(s.Exercise, base.Exercise), History: s.History,
			}
			p.fill(catalogue, s, base, trials, run, runs)
			probes = append(probes, p)
		}
	}
	return probes
}

func (s scene) trials(catalogue *setting.Catalogue, learnt map[string]evidence.Learnt) (trials []learn.Trial) {
	further := regexp.MustCompile(cmp.Or(s.Markers, `^$`))
	for _, option := range catalogue.Options {
		trial, isLearnt := learn.NewTrial(option)
		isOwn := isLearnt && trial.Scene.Name == s.Name
		if further.MatchString(option.Key) {
			trial, isOwn = learn.AnyTrial(option)
		}
		if current, _ := catalogue.Lookup(option.Key); isOwn && current.Key == option.Key && learnt[option.Key].Broke == "" {
			trials = append(trials, trial)
		}
	}
	return trials
}

func (p *Probe) fill(catalogue *setting.Catalogue, s scene, base learn.Scene, trials []learn.Trial, run, runs int) {
	given := map[string]Given{}
	give := func(option setting.Option, kind setting.Type, texts []string, needed bool) {
		g := Given{Key: option.Key, Type: kind, Name: option.Key, Text: texts[run], Needed: needed}
		// The old name goes with the last value that would be missed.
		isLast := !slices.ContainsFunc(texts[run+1:], func(text string) bool { return text != "" && !g.isDefault(option, text) })
		// YARN and Kubernetes get the file as nested YAML, which cannot have a key that is the start of another.
		oldest := oldestName(catalogue, option)
		fits := p.Mode == learn.Mode || !slices.ContainsFunc(catalogue.Options, func(o setting.Option) bool { return strings.HasPrefix(o.Key, oldest+".") })
		if oldest != "" && fits && isLast && !g.isDefault(option, g.Text) {
			g.Name = oldest
		}
		given[option.Key] = g
	}
	for _, fixed := range []map[string]string{base.Fixed, s.Needs} {
		for key, text := range fixed {
			if option, known := catalogue.Lookup(key); known {
				give(option, option.Type, slices.Repeat([]string{text}, runs), true)
			}
		}
	}
	for _, trial := range trials {
		option, _ := catalogue.Lookup(trial.Key)
		texts := []string{trial.Value(0), trial.Value(1)}
		if runs == 1 && (Given{Type: trial.Type}).isDefault(option, texts[0]) {
			texts[0] = texts[1]
		}
		give(option, trial.Type, texts[:runs], false)
	}
	for key, texts := range s.Values {
		if option, known := catalogue.Lookup(key); known {
			give(option, option.Type, texts, false)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if g := given[key]; g.Text != "" {
			p.Given = append(p.Given, g)
		}
		if given[key].Name != key || given[key].Text == "" {
			p.Unset = append(p.Unset, key)
		}
	}
}

// oldestName is the last name that Flink tries for an option, if that sets no other option.
func oldestName(catalogue *setting.Catalogue, option setting.Option) string {
	if len(option.Old) == 0 {
		return ""
	}
	name := option.Old[len(option.Old)-1]
	if owner, _ := catalogue.Lookup(name); owner.Key != option.Key || len(catalogue.Successors(name)) != 1 {
		return ""
	}
	return name
}

// canonical spells a value of the option so that equal ones have equal text.
func (g Given) canonical(option setting.Option, text string) string {
	if option.List {
		return option.Canonical(text)
	}
	return witness.HeldCanonical(g.Type, text)
}

func (g Given) isDefault(option setting.Option, text string) bool {
	return option.Default != nil && g.canonical(option, text) == g.canonical(option, *option.Default)
}

// Without gives the probe with some options left to their defaults. One that is needed only loses its old name.
func (p Probe) Without(keys ...string) Probe {
	p.Given = slices.DeleteFunc(slices.Clone(p.Given), func(g Given) bool { return !g.Needed && slices.Contains(keys, g.Key) })
	for i, g := range p.Given {
		if slices.Contains(keys, g.Key) {
			p.Given[i].Name = g.Key
		}
	}
	p.Unset = slices.DeleteFunc(slices.Clone(p.Unset), func(key string) bool { return slices.Contains(keys, key) })
	return p
}

// Setup gives the probe to a release, under the names that it knows. A name that it has lost is for the catalogues to show.
func (p Probe) Setup(catalogue *setting.Catalogue) experiment.Setup {
	setup := experiment.Setup{Mode: p.Mode, TestJob: p.Job, Exercise: p.Exercise, Trace: true, Named: p.Unset}
	for _, g := range p.Given {
		option, known := catalogue.Lookup(g.Key)
		name := option.Key
		if g.Name != g.Key && slices.Contains(option.Old, g.Name) {
			name = g.Name
		}
		if known && !slices.ContainsFunc(setup.Values, func(v experiment.Value) bool { return v.Key == name }) {
			setup.Values = append(setup.Values, experiment.Value{Layer: setting.File, Key: name, Text: g.Text})
		}
	}
	return setup
}
