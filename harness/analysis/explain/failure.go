package explain

import (
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/text/suggest"
)

var needsClass = regexp.MustCompile(`ClassNotFoundException|NoClassDefFoundError|Could not find any factory`)

const supplyClass = "if your cluster has this class in its lib folder, give that jar with --lib"

// explainEnding makes the findings on a submission that left no job to look at. The judge has found whose failure that is.
func (sub *submission) explainEnding() {
	run, advice := sub.run, ""
	if needsClass.MatchString(run.Cause.Messages) {
		advice = supplyClass
	}
	switch run.Ending {
	case verdict.LocalCluster:
		event, _ := sub.trace.LocalCluster()
		class, origin := event.Place()
		sub.problem(Input{Value: experiment.Value{Origin: origin}}, run.Ending,
			class+" asked for a local cluster of its own, as createLocalEnvironment does. The job never reached the cluster that it was submitted to, "+
				"so no setting of that cluster applies to it; use getExecutionEnvironment", sub.file(event.File))
	case verdict.CutOff:
		finding := sub.note(Input{}, run.Ending, "the job failed before it had a graph, for want of a host or a file that the sandbox does not have: "+run.Cause.Root, run.Evidence...)
		finding.Advice = "give a file with --include PATH; or explain it without the jar, and give what its code sets with --code KEY=VALUE"
	case verdict.JobFailed:
		finding := sub.note(Input{}, run.Ending, strings.TrimSpace("the job's own code ended before it had submitted a job\n"+run.Cause.Root), run.Evidence...)
		finding.Severity, finding.Advice = verdict.Problem, advice
	case verdict.StandInFailed:
		sub.note(sub.blamedInputs()[0], run.Ending, run.Reason, run.Evidence...)
	default:
		if advice != "" && slices.ContainsFunc(run.Blamed, func(key string) bool { return strings.HasPrefix(key, "env.java.") }) {
			advice = "Flink's script splits the options at every blank, also inside quotes, and the JVM takes a loose word for its main class"
		}
		if target, _ := sub.seen.OtherTarget(); slices.Contains(run.Blamed, witness.TargetKey) && target != "" {
			advice = suggest.Hint(target, knownTargets())
		}
		var remedies []Remedy
		startsAMissedKey := func(input Input) bool { return strings.Contains(run.Cause.Messages, "'"+input.Key+".") }
		if sub.adviceOnNesting(append(sub.blamedInputs(), only(sub.inputs, startsAMissedKey)...)) != "" {
			advice, remedies = sub.adviceOnNesting(sub.inputs), sub.unnesting(sub.inputs, Input{})
		}
		for _, input := range sub.blamedInputs() {
			input.Inferred = false
			message := run.Cause.Root
			if input.Kind == verdict.Refused {
				message = input.Reason + "; the run ended with " + message
			}
			sub.problem(input, run.Ending, message, run.Evidence...).Advice = advice
			sub.causes[len(sub.causes)-1].remedies = remedies
		}
	}
}

// blamedInputs lists the inputs behind a failure, or one empty input if none is known.
// Where a key was given several times, and the message quotes one of its values, only that one is blamed.
func (sub *submission) blamedInputs() []Input {
	var blamed []Input
	for _, key := range sub.run.Blamed {
		named := only(sub.inputs, func(input Input) bool { return input.Key == key && (input.Kind == "" || input.StandIn != "") })
		quoted := only(named, func(input Input) bool { return strings.Contains(sub.run.Cause.Messages, "'"+input.Text+"'") })
		if len(quoted) > 0 {
			named = quoted
		}
		blamed = append(blamed, named...)
	}
	if field, found := sub.fieldNamedBy(sub.run.Cause.Messages); found && len(blamed) == 0 {
		return []Input{field}
	}
	if len(blamed) == 0 && sub.run.Ending == verdict.Refused {
		blamed = only(sub.inputs, func(input Input) bool { return input.Kind == verdict.Refused })
	}
	if len(blamed) == 0 {
		return []Input{{}}
	}
	return blamed
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func knownTargets() []string {
	var targets []string
	for _, mode := range experiment.ModesWhere(experiment.ModeSpec.HasClient) {
		targets = append(targets, mode.Spec().Target)
	}
	return targets
}
