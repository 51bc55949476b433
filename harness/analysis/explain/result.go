package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// inputResult is one input, with all that was seen of its setting in one job.
type inputResult struct {
	*submission
	input   Input
	subject witness.Subject
	setting verdict.Setting
	job     string          // empty if the submission has only one
	lookups []witness.Event // of any of the setting's keys, in any process
	reads   []witness.Event // those that found this input's value
}

// explainInput says why an input had no effect, or had less than it seems. It is enough for a value to count in one job.
func (sub *submission) explainInput(input Input) {
	r := inputResult{submission: sub, input: input, subject: sub.subjectOf(input)}
	r.lookups = sub.trace.Lookups(r.subject.Keys...)
	r.reads = only(r.lookups, func(e witness.Event) bool { return r.subject.Saw(e, input.Text) })
	var results []inputResult
	watched := false
	for _, run := range sub.runs {
		for _, r.setting = range only(run.Settings, func(s verdict.Setting) bool { return s.Name == r.subject.Name }) {
			watched, r.job = true, run.Job
			if slices.ContainsFunc(r.setting.Layers, r.isInput) {
				results = append(results, r)
			}
		}
	}
	won := slices.IndexFunc(results, inputResult.won)
	switch {
	case won >= 0:
		results[won].checkReach()
		results[won].checkSizingFlags()
	case len(results) > 0:
		results[len(results)-1].explainLoss()
	case witness.KeyOf(input.Value) == "":
		sub.note(input, verdict.NotTested, "is an option of a table, and none that is known to compete with one of Flink's")
	case watched:
		r.explainCodeAfterLastJob()
	}
}

func (r inputResult) isInput(l verdict.LayerValue) bool {
	return l.Key == r.input.Key && l.Origin == r.input.Origin && l.Layer == r.input.Layer && l.Value == r.input.Text
}

// won reports whether the value counted, if only at some operators.
func (r inputResult) won() bool {
	return slices.ContainsFunc(r.setting.Layers, func(l verdict.LayerValue) bool { return l.Won && r.isInput(l) }) ||
		(r.setting.Grade == verdict.Measured && slices.ContainsFunc(r.setting.Parts, func(p verdict.Part) bool {
			return slices.ContainsFunc(p.Sources, r.isInput)
		}))
}

func (r inputResult) explainLoss() {
	s := r.setting
	switch {
	case s.Outcome == verdict.Skip:
		r.notExercised(s.Reason)
	case s.Outcome != verdict.Observed:
	case s.Winner == setting.Unread:
		r.explainUnread()
	case r.input.Layer.IsPerOperator() && s.Grade != verdict.Measured:
		r.notExercised("the run does not show whether this or the job's own value counted")
	case r.input.Layer.IsPerOperator():
		r.notExercised("no operator of the job has this value; its operator or table may not be part of the job, or was given another later")
	case r.input.Key == witness.OverridesKey:
		r.notExercised("no vertex of the job has the id and the parallelism that it gives")
	case r.isHiddenByOperators():
		r.notExercised("each vertex of the job has an operator with a value of its own, so the job does not show this one")
	case r.wasAdjusted():
		message := fmt.Sprintf("%s read it, but what was %s is %s", roles(r.reads), s.Grade, r.observed())
		if s.Grade != verdict.Held { // A field does not show who put its value there.
			message += ": Flink worked that out from this and other settings"
		}
		r.note(r.input, Adjusted, message, s.Evidence...)
	case s.Winner == setting.Default && s.Grade == verdict.Read && !slices.ContainsFunc(r.lookups, witness.Event.Found) && r.reachedCluster():
		r.notExercised("the cluster's configuration holds it, but nothing in this run read it from there")
	default:
		r.reportLoss(r.whyLost())
	}
}

// isHiddenByOperators reports whether no vertex takes the job's value, and this one cannot be said to have lost.
// A connector may have fixed the vertex, or an operator that set none may be chained to one that set the same.
func (r inputResult) isHiddenByOperators() bool {
	parts := r.setting.Parts
	return r.setting.Grade == verdict.Measured && len(parts) > 0 &&
		!slices.ContainsFunc(parts, func(p verdict.Part) bool { return p.Winner != setting.None && !p.Winner.IsPerOperator() }) &&
		slices.ContainsFunc(parts, func(p verdict.Part) bool {
			return p.Winner == setting.None || r.subject.Equal(p.Observed, r.input.Text)
		})
}

// wasAdjusted reports whether Flink had this value in hand, and came out with one that no layer of the user's gave.
func (r inputResult) wasAdjusted() bool {
	s, lastReads := r.setting, r.trace.LastReads(r.subject.Keys)
	switch {
	case r.input.ResetAt != "":
		return false
	case s.Grade == verdict.Measured:
		return s.Winner == setting.None && slices.ContainsFunc(r.trace.LastReads([]string{r.input.Key}), func(e witness.Event) bool { return r.subject.Saw(e, r.input.Text) })
	}
	return (s.Winner == setting.None || s.Winner == setting.Default) && slices.ContainsFunc(lastReads, func(last witness.Event) bool {
		return last.Found() && slices.ContainsFunc(r.reads, func(read witness.Event) bool { return read.Process == last.Process && read.Key == last.Key })
	})
}

func (r inputResult) reachedCluster() bool {
	return slices.ContainsFunc(r.setting.Declared, func(d verdict.Declaration) bool {
		return strings.HasSuffix(d.Evidence, evidence.JobManagerConfig) && r.subject.Equal(d.Value, r.input.Text)
	})
}

func (r inputResult) notExercised(why string) {
	r.note(r.input, verdict.NotExercised, why, r.setting.Evidence...)
}

// reportLoss makes a problem of a loss, unless that is how layers are meant to be used, or changed nothing.
func (r inputResult) reportLoss(why loss) {
	finding := r.problem(r.input, why.kind, why.message, append(why.evidence, r.setting.Evidence...)...)
	if r.job != "" && r.subject.IsMeasuredOnJob() {
		finding.Message = "it counted in none of the jobs; in " + r.job + ", " + why.message
	}
	finding.Advice = why.advice
	r.causes[len(r.causes)-1].remedies = why.remedies
	if why.inferred {
		finding.Basis = verdict.Inferred
	}
	winner, _ := winnerOf(r.setting)
	meantToOverride := winner.Layer.Is("P0") || (winner.Layer.Is("P3") && winner.Layer != r.input.Layer)
	isBase := r.input.Layer.IsFile() || r.input.Layer == setting.Properties && winner.Layer.Is("P0")
	if why.kind == Overridden && (isBase && meantToOverride || r.input.Layer == setting.OperatorDefaults && winner.Layer.IsOfOperator() && winner.Layer != r.input.Layer) {
		finding.Severity, finding.Advice = verdict.Note, ""
	}
}

// explainUnread tells a key that this deployment has no use for from one whose moment did not come.
func (r inputResult) explainUnread() {
	option, _ := r.catalogue.Lookup(r.input.Key)
	switch {
	case option.Program != "" && !r.setup.Job().SQLClient:
		r.notExercised("it is an option of " + option.Program + ", which this run does not start")
	case r.setup.Mode.Spec().IsForeign(r.input.Key):
		r.reportLoss(loss{kind: NeverRead, message: "no process looked it up: it is for another deployment than " + r.run.Mode, remedies: []Remedy{removal(r.input)}})
	case option.Deprecated && r.siblingsWereRead(option.Key):
		r.reportLoss(loss{kind: NeverRead, message: "no process looked it up, though the options beside it were read", inferred: true, remedies: []Remedy{removal(r.input)}})
	default:
		r.notExercised("no process looked it up in this run; it may be read on failure, on restore, or by a feature that was off")
	}
}

func (r inputResult) siblingsWereRead(key string) bool {
	group := key[:strings.LastIndex(key, ".")+1]
	return group != "" && slices.ContainsFunc(r.catalogue.Options, func(o setting.Option) bool {
		return strings.HasPrefix(o.Key, group) && len(r.trace.Lookups(o.Key)) > 0
	})
}

// explainCodeAfterLastJob is for a value that competed in none of the jobs that were seen.
func (r inputResult) explainCodeAfterLastJob() {
	write, _ := r.moment()
	if r.seen.Record.StillGoing || slices.ContainsFunc(r.trace.Code, func(e witness.Event) bool { return e.SubmitsJob() && !e.Before(write) }) {
		r.note(r.input, verdict.NotTested, "was set after the last job that this run saw, and may be for a later one")
		return
	}
	r.problem(r.input, TooLate, "set too late: the last job had been submitted before this line ran", r.file(write.File))
}

// checkReach reports a value that only some of the processes that want the key have got.
func (r inputResult) checkReach() {
	if r.setting.Grade == verdict.Measured || len(r.reads) == 0 {
		return
	}
	others := only(r.trace.LastReads(r.subject.Keys), func(e witness.Event) bool {
		// A miss says nothing in the client, or in a new ExecutionConfig: both look keys up in an empty configuration.
		inEmpty := !e.Found() && witness.ClassOf(e.By) == "ExecutionConfig"
		return onCluster(e) && !inEmpty && !r.seen.IsComputedSize(e) && !slices.ContainsFunc(r.reads, func(read witness.Event) bool { return read.Process == e.Process })
	})
	if len(others) > 0 && (r.setting.Winner == setting.Split || r.setting.Grade == verdict.Read && !slices.ContainsFunc(r.reads, onCluster)) {
		r.note(r.input, Split, fmt.Sprintf("only %s read this value; %s", roles(r.reads), whatEachFound(others)), r.setting.Evidence...)
	}
}

var sizingFlag = regexp.MustCompile(`-Xmx\S+|-XX:Max(Metaspace|DirectMemory)Size=\S+`)

// checkSizingFlags reports JVM options that compete with the sizes which Flink works out.
func (r inputResult) checkSizingFlags() {
	flags := sizingFlag.FindAllString(r.input.Text, -1)
	if len(flags) > 0 && strings.HasPrefix(r.input.Key, "env.java.opts") && !strings.HasSuffix(r.input.Key, ".client") {
		r.input.Inferred = true
		r.note(r.input, Adjusted, strings.Join(flags, " and ")+" comes after Flink's own flag, so the JVM does not have the memory that Flink counts on, and that is shown here",
			r.setting.Evidence...)
	}
}

func winnerOf(s verdict.Setting) (verdict.LayerValue, bool) {
	if at := slices.IndexFunc(s.Layers, func(l verdict.LayerValue) bool { return l.Won }); at >= 0 {
		return s.Layers[at], true
	}
	return verdict.LayerValue{}, false
}

func (r inputResult) observed() string {
	return cmp.Or(setting.Humane(r.setting.Observed, r.setting.Unit), "nothing")
}
