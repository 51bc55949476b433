package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/suggest"
)

// noAction is how bin/flink refuses an action that it does not have.
const noAction = "is not a valid action"

func (sub *submission) remediesForRefusal(f verdict.Finding, input Input) []Remedy {
	if strings.Contains(f.Message, noAction) {
		return []Remedy{{Text: "replace run-application with run", Edits: []patch.Edit{{Op: patch.Action, Text: "run"}}}}
	}
	for i, other := range sub.findings {
		c := sub.causes[i]
		stopsFlink := c.input.Stray != "" || slices.Contains([]string{IgnoredFile, IgnoredLine, UnknownKey}, c.input.Kind)
		if other.Kind != verdict.Refused && c.remedies != nil && (c.input.Value == input.Value || input.Key == "" && stopsFlink) {
			remedies := slices.Clone(c.remedies)
			if other.Origin != f.Origin {
				remedies[0].Text = fmt.Sprintf("at %s, %s", placeName(other.Origin), remedies[0].Text)
			}
			return remedies
		}
	}
	option, _ := sub.catalogue.Lookup(input.Key)
	later := slices.IndexFunc(sub.inputs, func(other Input) bool {
		return other.Key == input.Key && other.Layer == input.Layer && other.Origin != input.Origin
	})
	switch {
	case input.Spelling == FieldSpelling:
		return described("change the resource so that the message no longer holds")
	case input.Layer == setting.Manifest:
		return described("change " + cmp.Or(input.Spelling, "this field") + " so that the message no longer holds")
	case input.Key == "":
		return described(cmp.Or(f.Advice, "correct what Flink's message names; no setting of yours was found behind it"))
	case input.Kind == IgnoredLine:
		return remediesForLine(input)
	case input.Kind == verdict.Refused:
		return sub.asApplication(input)
	case input.Key == cmdline.KeyTarget:
		return sub.remediesForTarget(input)
	case f.Advice == supplyClass && strings.HasSuffix(f.Message, ": "+input.Text) && !strings.Contains(input.Text, "."):
		return sub.remediesForShortName(input)
	case later >= 0 && strings.Contains(f.Message, "duplicate key"):
		first, last := input, sub.inputs[later]
		if lineOf(last) < lineOf(first) {
			first, last = last, first
		}
		r := removal(first)
		r.Text = fmt.Sprintf("delete %s, and keep %s", first.Origin, last.Origin)
		return []Remedy{r}
	case option.Type == setting.Memory && strings.Trim(input.Text, "0123456789") == "" && len(input.Text) < len("1048576"):
		return []Remedy{Revalue(input, input.Text+"m")}
	case f.Advice != "" && strings.HasPrefix(input.Key, "env.java."):
		return described("write each option without a blank in it; " + f.Advice)
	case f.Advice != "":
		return described(f.Advice)
	}
	return []Remedy{removalOr(input, "give it a value that fits Flink's message, or "+removal(input).Text)}
}

// remediesForShortName is for a word that Flink took for a class, as it does with a backend's name that it does not know.
func (sub *submission) remediesForShortName(input Input) []Remedy {
	var names []string
	if entry := sub.subjectOf(input).Entry; entry != nil {
		for _, sample := range entry.Survey {
			names = append(names, sample.Values...)
		}
	}
	if meant := suggest.Close(input.Text, names); meant != "" && meant != input.Text {
		return []Remedy{Revalue(input, meant)}
	}
	return described("write a name that this Flink knows, or the whole name of a class")
}

// asApplication replaces an option that asked for a cluster of the job's own with the platform's application mode.
func (sub *submission) asApplication(input Input) []Remedy {
	target := applicationMode(sub.setup.Mode.Spec().Platform).Target
	r := removal(input)
	r.Text = fmt.Sprintf("replace %s with -t %s", input.Written(), target)
	r.Edits = append(r.Edits, patch.Edit{Op: patch.Add, Words: []string{"-t", target}})
	return []Remedy{r}
}

func isApplication(spec experiment.ModeSpec) bool {
	return spec.HasClient() && spec.MainIn == experiment.JobManager
}

func applicationMode(platform *experiment.Platform) experiment.ModeSpec {
	return experiment.ModesWhere(func(spec experiment.ModeSpec) bool { return spec.Platform == platform && isApplication(spec) })[0].Spec()
}

func lineOf(input Input) int {
	_, line := patch.SplitOrigin(input.Origin)
	return line
}

// remediesForTarget corrects a mistyped target, offers the platform's application mode for one that is gone,
// and gives an application the action that deploys it.
func (sub *submission) remediesForTarget(input Input) []Remedy {
	version, err := semver.NewVersion(sub.flink.Version)
	target := suggest.Close(input.Text, knownTargets())
	if err != nil || target == "" {
		return described("name one of the targets " + strings.Join(knownTargets(), ", "))
	}
	flink := release.Release{Version: version}
	meant := experiment.ModesWhere(func(spec experiment.ModeSpec) bool { return spec.HasClient() && spec.Target == target })[0].Spec()
	if flink.LacksMode(meant.Mode) != "" {
		meant = applicationMode(meant.Platform)
	}
	var r Remedy
	var steps []string
	if meant.Target != input.Text {
		r.Edits, steps = Revalue(input, meant.Target).Edits, []string{Revalue(input, meant.Target).Text}
	}
	if action := flink.ApplicationAction(); isApplication(meant) && sub.setup.Action == "run" && action != "run" {
		r.Edits, steps = append(r.Edits, patch.Edit{Op: patch.Action, Text: action}), append(steps, "replace run with "+action)
	}
	r.Text = cmp.Or(strings.Join(steps, ", and "), "give the client the libraries of this target, as with HADOOP_CLASSPATH for YARN")
	return []Remedy{r}
}
