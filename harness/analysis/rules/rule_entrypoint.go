package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var entrypoint = Rule{
	Name: "entrypoint", Needs: Run,
	Problems: Docs{
		Dropped:  "The image's entrypoint did not write it into the configuration.",
		Adjusted: "The image's entrypoint changed the value.",
	},
	Remedy: "Put it into a mounted configuration file.",
	onValue: func(v value) *Finding {
		input := v.input
		if v.standing == notJudged || input.Layer != setting.Properties && setting.ImageVariables[input.Spelling] == "" {
			return nil
		}
		containers := input.To
		if containers == nil {
			containers = []experiment.Role{experiment.JobManager, experiment.TaskManager}
		}
		var found *Finding
		for _, role := range slices.Backward(containers) {
			entries, file := v.Evidence.ContainerConf(role)
			entries = only(entries, func(entry conffile.Entry) bool { return entry.Key == input.Key })
			if slices.ContainsFunc(entries, func(entry conffile.Entry) bool { return v.subject.Equal(entry.Value, input.Text) }) {
				return nil
			}
			if file != "" {
				found = v.whatEntrypointDid(role, entries, v.file(file))
			}
		}
		if found != nil && found.Kind == Adjusted && !v.Flink.Catalogue.Has(input.Key) { // Whoever reads such a key may not mind.
			found.Severity, found.NoEffect = verdict.Note, false
		}
		return found
	},
}

// whatEntrypointDid is for a file that lacks the input's value. There is no finding where another input has replaced it.
func (v value) whatEntrypointDid(role experiment.Role, entries []conffile.Entry, file string) *Finding {
	instead := ""
	if v.hasWinner() && v.standing != won {
		instead = "; " + v.instead()
	}
	if complaint, log := v.Evidence.WriteError(role); complaint != "" {
		advice := "put it into the mounted configuration file, or mount that so that it can be written"
		if v.Setup.Deployment.Tool == experiment.KubernetesOperator {
			advice = "put it into spec.flinkConfiguration"
		} else if v.Setup.Mode.Spec().Platform.HasPods {
			advice = "give it by -D, or in the client's configuration file"
		}
		message := fmt.Sprintf("the image's entrypoint could not write it into the configuration: it printed %q, and went on", complaint)
		return v.loss(Dropped, message+instead, v.file(log), file).fixedBy(described(advice))
	}
	text := ""
	for _, entry := range entries {
		text = entry.Value
	}
	isAnothers := slices.ContainsFunc(v.Setup.Values, func(other experiment.Value) bool {
		return other.Key == v.input.Key && v.subject.Equal(other.Text, text)
	})
	switch hasBlank := func(text string) bool { return strings.ContainsFunc(text, unicode.IsSpace) }; {
	case text == "" || isAnothers && !v.hasRivalVariable():
		message := fmt.Sprintf("it is not in the configuration file that %s started with, so no entrypoint wrote it there", role.Title())
		return v.loss(Dropped, message+instead, file).fixedBy(described("let the container start through the image's entrypoint, or put it into the configuration file"))
	case isAnothers:
		return nil
	case hasBlank(v.input.Text) && !hasBlank(text):
		message := "the image's entrypoint deleted its blanks (FLINK-38587), so Flink got " + text
		return v.loss(Adjusted, message, file).fixedBy(described("write it without blanks, or put it into a mounted configuration file"))
	}
	return v.loss(Adjusted, "the image's entrypoint wrote "+text+" in its place", file).fixedBy(described("put it into a mounted configuration file"))
}

// hasRivalVariable reports whether the entrypoint was given another value for the same key.
func (v value) hasRivalVariable() bool {
	return slices.ContainsFunc(v.Inputs, func(other given.Input) bool {
		return other.Key == v.input.Key && other.Candidate() != v.input.Candidate() && (other.Layer == setting.Properties || other.Layer == setting.Env)
	})
}
