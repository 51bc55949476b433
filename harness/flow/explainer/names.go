package explainer

import (
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/standin"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/suggest"
)

var (
	reporterKey = regexp.MustCompile(`^(metrics|traces|events)\.reporter\.[^.]+\.factory\.class$`)
	factories   = map[string]string{
		"metrics": "org.apache.flink.metrics.reporter.MetricReporterFactory",
		"traces":  "org.apache.flink.traces.reporter.TraceReporterFactory",
		"events":  "org.apache.flink.events.reporter.EventReporterFactory",
	}
	flagName = regexp.MustCompile(`^-XX:[+-]?(\w+)`)
	// passedOver matches the objections that the flag IgnoreUnrecognizedVMOptions, which Flink adds, keeps a JVM from making.
	passedOver = regexp.MustCompile(`Unrecognized VM option|only in debug version`)
	// portableFlag names no file and no size, which could fail only on this machine.
	portableFlag = regexp.MustCompile(`^-XX:([+-]\w+|\w+=\d{1,6})$`)
	forEveryJVM  = regexp.MustCompile(`^env\.java\.(default-)?opts(\.all)?$`)
	preamble     = regexp.MustCompile(`.*(warning|Error occurred during).*|Error: `)
	nearestFlag  = regexp.MustCompile(`Did you mean '(?:\(\+/-\))?(\w+)`)
)

// askNames finds the JVM flags and the reporters that nothing knows. Flink takes any text for those, and starts all the same.
func (q inquiry) askNames() error {
	for i, input := range q.Inputs {
		if !input.HasKnownText() {
			continue
		}
		for _, flag := range standin.JVMFlags(input.Key, input.Text) {
			objection, err := q.classes.Objection(flag)
			if err != nil {
				return err
			} else if objection != "" {
				q.Inputs[i] = q.Inputs[i].With(remarkOnFlag(flag, objection))
			}
		}
		if objection, err := q.objectionTogether(q.Inputs[i]); err != nil {
			return err
		} else if objection != "" {
			q.Inputs[i] = q.Inputs[i].With(given.Remark{Effect: given.UnknownName, Reason: given.FlagRefused.Of(objection)})
		}
		if q.Has&rules.Static != 0 && q.hasLooseWord(input) { // A run shows what the JVM makes of it.
			q.Inputs[i] = q.Inputs[i].With(given.Remark{Effect: given.UnknownName, Reason: given.LooseWord.Of(), Advice: given.WriteNoBlank.Of(), Inferred: true})
		}
		if match := reporterKey.FindStringSubmatch(input.Key); match != nil {
			known, err := q.classes.Providers(q.ctx, factories[match[1]], q.Setup.Job().Libs)
			if err != nil {
				return err
			} else if !slices.Contains(known, input.Text) {
				q.Inputs[i] = input.With(unknownName(given.ReporterUnknown.Of(), input.Text, suggest.Unmistakable(input.Text, known)))
			}
		}
	}
	return nil
}

// objectionTogether starts a JVM with an input's flags, after those that every JVM gets. Two collectors, say, are each sound alone.
func (q inquiry) objectionTogether(input given.Input) (string, error) {
	flagsOf := func(input given.Input) []string {
		return only(standin.JVMFlags(input.Key, input.Text), portableFlag.MatchString)
	}
	isRefused := slices.ContainsFunc(input.Remarks, func(r given.Remark) bool { return r.Reason.Code == given.FlagRefused })
	if isRefused || len(flagsOf(input)) == 0 {
		return "", nil
	}
	var common []string
	for _, other := range q.Inputs {
		if forEveryJVM.MatchString(other.Key) && other.Key != input.Key && other.HasKnownText() && (other.Layer == input.Layer || other.Layer == setting.File) {
			common = append(common, flagsOf(other)...)
		}
	}
	output, err := q.classes.StartJVM(append(common, flagsOf(input)...))
	if err != nil || output == "" || (witness.Cause{Messages: output}).OfMachine() {
		return "", err
	}
	if before, err := q.classes.StartJVM(common); err != nil || before != "" {
		return "", err
	}
	reason, _, _ := strings.Cut(strings.TrimSpace(preamble.ReplaceAllString(output, "")), "\n")
	return reason, nil
}

// hasLooseWord passes over FLINK_PROPERTIES, whose blanks the image's entrypoint deletes.
func (q inquiry) hasLooseWord(input given.Input) bool {
	platform := q.Setup.Mode.Spec().Platform
	reachesClient := input.Layer.IsFile() && !strings.HasSuffix(input.Key, "manager")
	return input.Layer != setting.Properties && standin.HasLooseWord(input.Key, input.Text, platform.Scheduled && !platform.HasPods && !reachesClient)
}

func remarkOnFlag(flag, objection string) given.Remark {
	name := flagName.FindStringSubmatch(flag)
	if name == nil || !passedOver.MatchString(objection) {
		first, _, _ := strings.Cut(objection, "\n")
		return given.Remark{Effect: given.UnknownName, Reason: given.FlagRefused.Of(first)}
	}
	meant := ""
	if nearest := nearestFlag.FindStringSubmatch(objection); nearest != nil {
		meant = suggest.Unmistakable(name[1], nearest[1:])
	}
	return unknownName(given.FlagUnknown.Of(name[0]), name[1], meant)
}

// unknownName is only inferred to be a mistake unless it is a slip, since another Java or another plugin may have the name.
func unknownName(reason given.Reason, typed, meant string) given.Remark {
	if meant == "" {
		return given.Remark{Effect: given.UnknownName, Reason: reason, Advice: given.MayBeKnown.Of(), Inferred: true}
	}
	return given.Remark{Effect: given.UnknownName, Reason: reason, Advice: given.WriteInstead.Of(meant, typed)}
}
