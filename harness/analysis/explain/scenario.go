package explain

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v4"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/secret"
	"flinklab/harness/input/standin"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
	"flinklab/scenarios"
)

// submission is one that is being written as a scenario.
type submission struct{ *rules.Facts }

// document is a scenario as it is written.
type document struct {
	Name    string                              `yaml:"name"`
	About   string                              `yaml:"about"`
	Mode    experiment.Mode                     `yaml:"mode"`
	Action  string                              `yaml:"action,omitempty"`
	Job     experiment.TestJob                  `yaml:"job,omitempty"`
	YARN    map[string]any                      `yaml:"yarn,omitempty"`
	Files   []experiment.File                   `yaml:"files,omitempty"`
	Args    []string                            `yaml:"args,omitempty"`
	Layers  map[setting.Layer]map[string]string `yaml:"layers,omitempty"`
	Unknown []string                            `yaml:"unknown,omitempty"`
	Expect  map[string]string                   `yaml:"expect,omitempty"`
	Refused string                              `yaml:"refused,omitempty"`
}

// ErrNoScenario is the reason why an explanation of containers cannot be saved.
var ErrNoScenario = errors.New("a scenario cannot hold containers and manifests of your own, so --save does not go with them")

// Scenario writes what was observed as a scenario for `flinklab run`. A test job takes the place of the user's,
// and sets what that one set. Nothing is expected of the unexpected keys. Comments list what a scenario cannot hold.
func (e Explanation) Scenario(name string, unexpected ...string) ([]byte, error) {
	sub := submission{&e.Facts}
	if sub.Runs[0].Outcome != verdict.Observed {
		return nil, errors.New("there is no answer to save")
	}
	if sub.Setup.Deployment.Tool != "" {
		return nil, ErrNoScenario
	}
	if way := sub.Setup.Submitter(); way == experiment.REST || way == experiment.Gateway {
		return nil, fmt.Errorf("--save does not go with a job that comes through %s", way.Title)
	}
	d, err := sub.draft(name)
	if err != nil {
		return nil, err
	}
	var notes strings.Builder
	leaveOut := func(what, why string) { fmt.Fprintf(&notes, "# Left out: %q, %s.\n", what, why) }
	lost := map[string]bool{}
	d.Refused = "nothing yet" // a scenario has to check something
	for _, input := range sub.layerInputs() {
		subject := sub.Subject(input.Key)
		if _, taken := d.Layers[input.Layer][input.Key]; !taken && sub.addToLayer(d, input, subject) {
			continue
		}
		lost[subject.Name] = lost[subject.Name] || sub.isWinner(input)
		leaveOut(input.Key+" at "+input.Origin(), "which the test job cannot set like that")
	}
	if sub.Runs[0].Refusal != nil {
		lines := strings.Split(sub.Runs[0].Refusal.Message, "\n")
		_, message, _ := strings.Cut(lines[0], ": ")
		d.Refused = cmp.Or(message, lines[0])
	} else {
		d.Refused = ""
	}
	for _, s := range sub.Runs[0].Settings {
		if s.Outcome != verdict.Observed || !slices.Contains(append(slices.Clone(setting.Layers), setting.Default), s.Winner) {
			continue
		}
		// What the user's job read, a test job may not.
		replayable := s.Grade == verdict.Measured || sub.Setup.Job().Scripted || sub.Setup.Submitter().RunsSQL
		d.Expect[s.Key] = string(s.Winner)
		if lost[s.Name] || !replayable || slices.Contains(unexpected, s.Key) || sub.lostAValue(s) || sub.check(d) != nil {
			delete(d.Expect, s.Key)
			leaveOut(s.Key, "whose winner a scenario could not show")
		}
	}
	if err := sub.check(d); err != nil {
		return nil, fmt.Errorf("nothing that was observed can be expected by a scenario: %w", err)
	}
	text, err := encode(d)
	return append(text, notes.String()...), err
}

// draft holds the files and the arguments, just as Flink got them.
func (sub submission) draft(name string) (*document, error) {
	d := &document{
		Name: name, About: fmt.Sprintf("What flinklab explain observed on Flink %s. Free text and what points outside have stand-ins.", sub.Flink.Version),
		Mode: sub.Setup.Mode, Action: sub.Setup.Action, Job: sub.Setup.TestJob, Args: sub.scenarioArgs(),
		YARN: map[string]any{}, Layers: map[setting.Layer]map[string]string{}, Expect: map[string]string{},
	}
	if sub.Setup.Mode.Spec().Platform.HasSite {
		d.YARN["omit-target"] = true // the arguments name it
		if minimum := sub.Setup.Platform.Site["yarn.scheduler.minimum-allocation-mb"]; minimum != "" {
			d.YARN["minimum-allocation"] = minimum + "m"
		}
		if strings.Contains(sub.Setup.Platform.Site["yarn.scheduler.capacity.resource-calculator"], "Dominant") {
			d.YARN["calculator"] = "dominant"
		}
		if sub.Setup.Platform.Leftover {
			d.YARN["leftover-properties"] = true
		}
	}
	keys := []string{}
	for _, option := range cmdline.Options(d.Args) {
		keys = append(keys, option.Key)
	}
	for _, file := range sub.Setup.Files {
		if !slices.ContainsFunc(sub.Inputs, func(input given.Input) bool { return input.Layer == file.Layer }) {
			continue // the release's own
		}
		if file.Layer == setting.PodTemplate {
			d.Files = append(d.Files, file)
			continue
		}
		text, err := conffile.Edit([]byte(file.Text), conffile.SyntaxOf(file.Name), func(entry conffile.Entry) (string, bool) {
			keys = append(keys, entry.Key)
			return harmless(entry.Value), !sub.cannotHold(entry.Key, entry.Value)
		})
		if err != nil {
			return nil, err
		}
		file.Text = string(text)
		if strings.TrimSpace(file.Text) != "" {
			d.Files = append(d.Files, file)
		}
	}
	for _, input := range sub.layerInputs() {
		keys = append(keys, input.Key)
	}
	slices.Sort(keys)
	d.Unknown = slices.DeleteFunc(slices.Compact(keys), sub.Flink.Catalogue.Has)
	return d, nil
}

// scenarioArgs are the arguments less those that name the user's job.
func (sub submission) scenarioArgs() []string {
	program, action, ofJob := cmdline.Flink, []string{"run"}, []string{"c", "j", "py", "pym"}
	switch {
	case sub.Setup.Submitter().RunsSQL:
		program, action, ofJob = cmdline.SQLClient, nil, []string{"i", "f", "u"}
	case !sub.Setup.Mode.Spec().HasClient():
		program, action, ofJob = cmdline.StandaloneJob, []string{"start"}, []string{"j", "jars"}
	}
	args := slices.Concat(action, sub.Setup.Args)
	line, _ := cmdline.Skim(program, args) // the action is a right one
	for _, option := range slices.Backward(line.Options) {
		if slices.Contains(ofJob, option.Name) || slices.ContainsFunc(line.Settings, func(s cmdline.Setting) bool {
			return s.First == option.First && sub.cannotHold(s.Key, s.Value)
		}) {
			args = slices.Delete(args, option.First, option.Last+1)
		}
	}
	for i := range args {
		if key, value, found := strings.Cut(args[i], "="); found {
			args[i] = key + "=" + harmless(value)
		}
	}
	return args[len(action):]
}

// cannotHold reports a value that a shell would expand, one that needs the user's files, or a token that a plugin or a container would act on.
func (sub submission) cannotHold(key, value string) bool {
	_, expanded := sub.Setup.Mode.Spec().Platform.ShellActsOn(key, value)
	option, isOption := sub.Flink.Catalogue.Lookup(key)
	isHiddenWhole := option.Type == setting.Map && strings.HasPrefix(value, secret.TokenPrefix)
	return expanded || isHiddenWhole || standin.NeedsUsersSandbox(key, value) || secret.HasToken(value) && !isOption && sub.Flink.Catalogue.Has(key)
}

func (sub submission) lostAValue(s verdict.Setting) bool {
	return slices.ContainsFunc(s.Layers, func(l verdict.LayerValue) bool { return sub.cannotHold(l.Key, l.Value) })
}

var hiddenProperty = regexp.MustCompile(`(\s|^)-D([\w.-]+=` + secret.TokenPrefix + `)`)

// harmless renames the system properties among JVM options, since a JVM cannot use a token as, say, its java.io.tmpdir.
func harmless(options string) string {
	return hiddenProperty.ReplaceAllString(options, "$1-Dhidden.$2")
}

// layerInputs are the inputs that stand in no file and no argument, winners first.
func (sub submission) layerInputs() []given.Input {
	var winners, others []given.Input
	for _, input := range sub.Inputs {
		switch {
		case !input.IsJudged() || input.Layer.IsFile() || input.Layer == setting.PodTemplate || input.Layer == setting.CLI || input.Layer == setting.Flag || input.Has(given.TakenBack):
		case sub.isWinner(input):
			winners = append(winners, input)
		case input.Layer != setting.Operator: // a scenario measures at the one operator that is singled out
			others = append(others, input)
		}
	}
	return append(winners, others...)
}

func (sub submission) isWinner(input given.Input) bool {
	return slices.ContainsFunc(sub.Runs[0].Settings, func(s verdict.Setting) bool {
		return slices.Contains(s.Layers, verdict.LayerValue{Layer: input.Layer, Key: input.Key, Value: input.Text, Origin: input.Origin(), Won: true})
	})
}

func (sub submission) addToLayer(d *document, input given.Input, subject witness.Subject) bool {
	if d.Layers[input.Layer] == nil {
		d.Layers[input.Layer] = map[string]string{}
	}
	layer := d.Layers[input.Layer]
	layer[input.Key] = harmless(input.Text)
	if input.Layer == setting.Setter && input.Key == "state.backend.type" {
		layer[input.Key] = subject.Canonical(input.Text)
	}
	option, _ := sub.Flink.Catalogue.Lookup(input.Key)
	isTyped := option.Takes(layer[input.Key]) || sub.Runs[0].Refusal != nil // only a refused scenario may hold a value of the wrong type
	if isTyped && !sub.cannotHold(input.Key, input.Text) && sub.check(d) == nil {
		return true
	}
	delete(layer, input.Key)
	if len(layer) == 0 {
		delete(d.Layers, input.Layer)
	}
	return false
}

// check reads a document as `flinklab run` would, and refuses one that it would refuse or skip.
func (sub submission) check(d *document) error {
	text, err := encode(d)
	if err != nil {
		return err
	}
	parsed, err := scenarios.Parse(d.Name, text)
	if err != nil {
		return err
	}
	version, err := semver.NewVersion(sub.Flink.Version)
	if err != nil {
		return err
	}
	cases, err := scenarios.Expand(parsed, scenarios.Target{Label: sub.Flink.Flink, Release: release.Release{Version: version}, Catalogue: sub.Flink.Catalogue})
	if err == nil && cases[0].Skip != "" {
		return errors.New(cases[0].Skip)
	}
	return err
}

func encode(d *document) ([]byte, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(d), encoder.Close())
	return []byte(text.String()), err
}
