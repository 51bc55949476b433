package verdict

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// judgeFailure gives the outcome of a submission that left no job to look at.
func (j *Judge) judgeFailure(run *Run, c experiment.Case, s SubmissionEvidence) {
	failure := s.Record.Failure
	run.Outcome, run.Reason, run.Evidence = Error, failure.What, j.paths(s.name, evidence.RecordFile)
	cause, found := s.Cause()
	if found {
		run.Cause, run.Reason, run.Evidence = cause, failure.What+": "+cause.Root, j.paths(s.name, cause.Log)
	} else {
		logs, remark := s.SavedLogs()
		run.Reason, run.Evidence = failure.What+remark, append(run.Evidence, j.paths(s.name, logs...)...)
	}
	if failure.Refusal {
		judgeRefusal(run, c, s, found)
	}
	switch {
	case c.Surveys && (run.Refusal != nil || j.jobRanInAnotherRound(c)):
		run.Outcome = Observed // That some option breaks a cluster is one of the things that a survey finds.
	case !c.Setup.Job().Composed:
		j.judgeUserFailure(run, c, s)
	}
}

func judgeRefusal(run *Run, c experiment.Case, s SubmissionEvidence, hasCause bool) {
	what, cause, damage := s.Record.Failure.What, run.Cause, s.CheckLogs()
	switch {
	case cause.Says(c.Refused):
		run.Outcome, run.Reason = Pass, ""
	case damage != nil:
		run.Outcome, run.Reason = Inconclusive, what+", and "+damage.Error()
		return
	case !hasCause && c.Refused != "":
		run.Outcome, run.Reason = Inconclusive, what+", and no saved log holds Flink's message"
		return
	case !hasCause || cause.OfMachine():
		return
	case c.MayNotRun && c.Refused == "":
		run.Outcome, run.Reason = Skip, "this step of the order is untested, since Flink does not run without the setting: "+cause.Root
	case c.Refused != "":
		run.Outcome, run.Reason = Fail, fmt.Sprintf("Flink was to refuse with %q, but it refused with: %s", c.Refused, cause.Root)
	}
	run.Refusal = &Refusal{Message: cause.Root, Expected: c.Refused}
	// A refusal that nobody foresaw may have any cause, so only a bug that is listed as one covers it.
	if (run.Outcome == Fail && excuses(c, experiment.Refused)) || (run.Outcome == Error && c.BugWinner == experiment.Refused) {
		run.Outcome = Known
	}
}

// excuses reports whether the case's listed bug covers this wrong winner.
func excuses(c experiment.Case, winner string) bool {
	return c.Bug != "" && (c.BugWinner == "" || c.BugWinner == winner)
}

func (j *Judge) jobRanInAnotherRound(c experiment.Case) bool {
	return slices.ContainsFunc(j.Cases(), func(other experiment.Case) bool {
		submission, ran := j.saved.Answer(other.ID, "")
		return ran && submission.Record.Failure == nil && other.Scenario == c.Scenario && other.Flink == c.Flink && other.Setup.Mode == c.Setup.Mode
	})
}

// needsOutside matches what a job throws for want of a host or a file that the sandbox does not have.
var needsOutside = regexp.MustCompile(`UnknownHostException|ConnectException|Network is unreachable|UnsupportedFileSystemSchemeException|` +
	`NoSuchFileException|FileNotFoundException|No resolvable bootstrap|Read-only file system|Failed to create directory|Mkdirs failed`)

// judgeUserFailure finds whose failure it is. Flink's refusal and a job's own cluster are answers, and the others are not.
func (j *Judge) judgeUserFailure(run *Run, c experiment.Case, s SubmissionEvidence) {
	trace, err := s.Trace()
	if err != nil {
		trace = &witness.Trace{} // Flink may have refused before any JVM was traced.
	}
	if _, found := trace.LocalCluster(); found {
		run.Outcome, run.Reason, run.Refusal, run.Ending = Observed, "the job asked for a cluster of its own", nil, LocalCluster
		return
	}
	if s.Record.Failure.Unreachable != nil {
		run.Outcome, run.Ending = Observed, Unreachable
		return
	}
	if !s.Record.Failure.Refusal || run.Outcome != Error {
		return
	}
	search := j.searchOf(c, run.Cause, len(s.Record.Phases))
	run.Blamed = search.keys
	if len(run.Blamed) == 0 {
		run.Blamed = run.Cause.Keys(c.Setup.Values)
	}
	standIn := slices.IndexFunc(c.StandIns, func(v experiment.Value) bool {
		return slices.Contains(search.keys, v.Key) || (v.IsDistinctive() && strings.Contains(run.Cause.Messages, v.Text))
	})
	// Under the operator, Flink lists a failed job in place of one that the main method never submitted.
	hasNoJob := s.Record.JobID == "" || run.Cause.Log == evidence.JobExceptions && run.Cause.Says("The main method caused an error")
	inUsersCode := !c.Setup.Job().Scripted && trace.MainClass != "" && hasNoJob
	target, _ := s.OtherTarget()
	switch {
	case (target != "" || strings.Contains(run.Cause.Messages, "No ExecutorFactory found")) && run.Refusal != nil:
		run.Outcome, run.Reason, run.Ending, run.Blamed = Observed, "Flink refused the submission", Refused, []string{witness.TargetKey}
	case standIn >= 0:
		v := c.StandIns[standIn]
		run.Reason = fmt.Sprintf("the failure comes from flinklab's stand-in for %s (%s), so it says nothing of your own value: %s", v.Key, v.Origin, run.Cause.Root)
		run.Ending, run.Blamed = StandInFailed, []string{v.Key}
	case !c.Setup.Job().Scripted && needsOutside.MatchString(run.Cause.Messages):
		run.Ending = CutOff
	case run.Cause.OfMachine():
	case inUsersCode && (search.failsWithoutKeys || run.Cause.IsThrownBy(trace.MainClass)):
		run.Ending, run.Blamed = JobFailed, nil
	case run.Refusal != nil:
		run.Outcome, run.Reason, run.Ending = Observed, run.Cause.By()+" refused the submission", Refused
	}
	if run.Ending != Refused {
		run.Refusal = nil
	}
}

// search is what the runs without some of a user's keys have shown of a failure.
type search struct {
	keys             []string // the fewest without which the failure was gone
	failsWithoutKeys bool
}

// The further runs of a user's submission. Saved evidence may also have runs without halves of its keys.
const (
	WithoutSuspects = "without-suspects"
	WithoutAnyKey   = "without-any-key"
)

// MostBlamed is the largest set of keys that is still named as the cause of a failure.
const MostBlamed = 6

func (j *Judge) searchOf(c experiment.Case, cause witness.Cause, phases int) search {
	var fewest []string
	var most int
	failsWithoutMost := false
	for _, probe := range j.Cases() {
		s, ran := j.Evidence(probe.ID, "")
		if !ran || probe.Scenario != c.Scenario || len(probe.Without) == 0 {
			continue
		}
		free, known := s.IsFreeOf(cause, phases)
		if len(probe.Without) > most && probe.Combination != WithoutSuspects {
			most, failsWithoutMost = len(probe.Without), known && !free
		}
		if known && free && (probe.Combination != WithoutAnyKey || len(probe.Without) == 1) && (fewest == nil || len(probe.Without) < len(fewest)) {
			fewest = probe.Without
		}
	}
	if len(fewest) > MostBlamed {
		return search{}
	}
	// What the job's code puts into a configuration cannot be left out, and may be what Flink refuses.
	codeConfigures := slices.ContainsFunc(c.Setup.Values, func(v experiment.Value) bool { return v.Layer == setting.Code || v.Layer == setting.Table })
	return search{keys: fewest, failsWithoutKeys: failsWithoutMost && fewest == nil && !codeConfigures}
}
