package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// checkEntrypoint compares a variable of the image's entrypoint with the files that it wrote. It reports whether that says all.
func (sub *submission) checkEntrypoint(input Input) (explained bool) {
	if input.Layer != setting.Properties && setting.ImageVariables[input.Spelling] == "" {
		return false
	}
	r := sub.resultOf(input)
	roles := input.To
	if roles == nil {
		roles = []experiment.Role{experiment.JobManager, experiment.TaskManager}
	}
	var why loss
	for _, role := range slices.Backward(roles) {
		entries, file := sub.seen.ContainerConf(role)
		entries = only(entries, func(entry conffile.Entry) bool { return entry.Key == input.Key })
		if slices.ContainsFunc(entries, func(entry conffile.Entry) bool { return r.subject.Equal(entry.Value, input.Text) }) {
			return false
		}
		if file != "" {
			why = r.whatEntrypointDid(role, entries)
			why.evidence = append(why.evidence, sub.file(file))
		}
	}
	if why.kind == "" {
		return false
	}
	r.reportLoss(why)
	if finding := &sub.findings[len(sub.findings)-1]; why.kind == Adjusted {
		finding.NoEffect = sub.catalogue.Has(input.Key)
		if !finding.NoEffect { // Whoever reads such a key may not mind.
			finding.Severity = verdict.Note
		}
	}
	return true
}

// resultOf is an input with its setting in the first job, if that was watched.
func (sub *submission) resultOf(input Input) inputResult {
	r := inputResult{submission: sub, input: input, subject: sub.subjectOf(input)}
	for _, s := range only(sub.run.Settings, func(s verdict.Setting) bool { return s.Name == r.subject.Name }) {
		r.setting = s
	}
	return r
}

// whatEntrypointDid is for a file that lacks the input's value. There is no kind where another input has replaced it.
func (r inputResult) whatEntrypointDid(role experiment.Role, written []conffile.Entry) loss {
	instead := ""
	if _, hasWinner := winnerOf(r.setting); hasWinner && !r.won() {
		instead = "; " + r.instead()
	}
	if complaint, log := r.seen.WriteError(role); complaint != "" {
		advice := "put it into the mounted configuration file, or mount that so that it can be written"
		if r.setup.Deployment.Tool == experiment.KubernetesOperator {
			advice = "put it into spec.flinkConfiguration"
		} else if r.setup.Mode.Spec().Platform.HasPods {
			advice = "give it by -D, or in the client's configuration file"
		}
		message := fmt.Sprintf("the image's entrypoint could not write it into the configuration: it printed %q, and went on", complaint)
		return loss{kind: Dropped, message: message + instead, remedies: described(advice), evidence: []string{r.file(log)}}
	}
	value := ""
	for _, entry := range written {
		value = entry.Value
	}
	isAnothers := slices.ContainsFunc(r.setup.Values, func(v experiment.Value) bool { return v.Key == r.input.Key && r.subject.Equal(v.Text, value) })
	switch hasBlank := func(text string) bool { return strings.ContainsFunc(text, unicode.IsSpace) }; {
	case value == "" || isAnothers && !r.hasRivalVariable():
		advice := "let the container start through the image's entrypoint, or put it into the configuration file"
		message := fmt.Sprintf("it is not in the configuration file that %s started with, so no entrypoint wrote it there", role.Title())
		return loss{kind: Dropped, message: message + instead, remedies: described(advice)}
	case isAnothers:
		return loss{}
	case hasBlank(r.input.Text) && !hasBlank(value):
		advice := "write it without blanks, or put it into a mounted configuration file"
		return loss{kind: Adjusted, message: "the image's entrypoint deleted its blanks (FLINK-38587), so Flink got " + value, remedies: described(advice)}
	}
	const advice = "put it into a mounted configuration file"
	return loss{kind: Adjusted, message: "the image's entrypoint wrote " + value + " in its place", remedies: described(advice)}
}

// hasRivalVariable reports whether the entrypoint was given another value for the same key.
func (r inputResult) hasRivalVariable() bool {
	return slices.ContainsFunc(r.inputs, func(other Input) bool {
		return other.Key == r.input.Key && other.Value != r.input.Value && (other.Layer == setting.Properties || other.Layer == setting.Env)
	})
}

// inAnotherContainer is for a value that was given to a container in which its key is not decided.
func (r inputResult) inAnotherContainer() (loss, bool) {
	winner, hasWinner := winnerOf(r.setting)
	if r.input.To == nil || !hasWinner || winner.Layer.Is("P0") || winner.Layer.Is("P1") {
		return loss{}, false
	}
	deciding := only(r.trace.LastReads(r.subject.Keys), func(e witness.Event) bool {
		sawWinner := r.subject.Saw(e, winner.Value) || winner.Layer == setting.Default && !e.Found()
		return sawWinner && !slices.ContainsFunc(r.reads, func(read witness.Event) bool { return read.Process == e.Process })
	})
	hadIt := func(e witness.Event) bool { return slices.Contains(r.input.To, experiment.Role(e.Role())) }
	// A read in an empty configuration, as the JobManager makes of the parallelism, decides nothing.
	if found := only(deciding, witness.Event.Found); len(found) > 0 {
		deciding = found
	}
	if len(deciding) == 0 || slices.ContainsFunc(deciding, hadIt) {
		return loss{}, false
	}
	where := r.containerOf(deciding)
	message := fmt.Sprintf("it is given to %s's container, and the key is read in %s; %s", r.input.To[0].Title(), where, r.instead())
	return loss{kind: WrongSide, message: message, remedies: described("move it to " + where)}, true
}

// containerOf names the container in which some processes run.
func (r inputResult) containerOf(events []witness.Event) string {
	named := only(events, func(e witness.Event) bool { return e.Role() != string(experiment.Launcher) })
	switch first, _, _ := strings.Cut(r.input.Key, "."); {
	case slices.ContainsFunc(events, inClient):
		return "the container that submits the job"
	case len(named) > 0:
		return roles(named[:1]) + "'s container"
	case experiment.Role(first).Title() != "": // Each container's start script reads the sizes of its own process.
		return experiment.Role(first).Title() + "'s container"
	}
	return "another container"
}

// checkField reports a field that the API server has dropped. It reports whether the input is one.
func (sub *submission) checkField(input Input) (dropped bool) {
	path := cmp.Or(strings.TrimPrefix(input.Spelling, FieldSpelling), input.Key)
	if sub.seen == nil || input.Kind == "" && input.Layer != setting.Manifest {
		return false
	}
	for _, unknown := range sub.seen.UnknownFields() {
		if strings.HasPrefix(path+".", unknown+".") || strings.HasSuffix(unknown, "."+path) {
			const advice = "correct the field's name or its indentation, or delete it"
			sub.problem(input, Dropped, "the API server does not know the field "+unknown+": kubectl apply refuses the object, and Helm goes on without the field",
				sub.file(evidence.Warnings))
			sub.causes[len(sub.causes)-1].remedies = described(advice)
			return true
		}
	}
	return false
}

// FieldSpelling marks an input that is a field, a variable or an object of a user's containers, and no setting.
const FieldSpelling = "field"

// fieldNamedBy finds the field of a resource that a refusal speaks of, or else the resource itself.
func (sub *submission) fieldNamedBy(message string) (Input, bool) {
	const shortest = len("memory") // A shorter name, such as state or mode, is part of too many messages.
	squeezed := strings.ToLower(strings.Join(strings.Fields(message), ""))
	var best Input
	longest := 0
	for _, input := range sub.inputs {
		path, isField := strings.CutPrefix(cmp.Or(strings.TrimPrefix(input.Spelling, FieldSpelling), input.Key), "spec.")
		words := strings.Split(strings.ToLower(strings.TrimPrefix(path, "job.")), ".")
		hasAll := !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(squeezed, word) })
		isNamed := strings.Contains(message, "spec."+path) || hasAll && len(strings.Join(words, "")) >= shortest
		if isField && isNamed && len(path) > longest {
			best, longest = input, len(path)
		}
	}
	for title, origin := range sub.objects {
		if longest == 0 && strings.Contains(message, " refused "+title+":") {
			return Input{Value: experiment.Value{Key: title, Origin: origin}, Spelling: FieldSpelling}, true
		}
	}
	return best, longest > 0 && strings.Contains(message, " refused Flink")
}
