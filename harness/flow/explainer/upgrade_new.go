package explainer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/upgrade"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/verdict"
)

// This file gets a submission to run on the new release.

// stopsFlink lists the kinds of finding beside which a run would show little else.
var stopsFlink = []string{verdict.Refused, explain.IgnoredFile, explain.BadValue}

// takeObstacles takes up the new findings that keep the submission from running, and reports whether there were any.
func (u *upgrader) takeObstacles(after explain.Explanation, draft patch.Draft, run *Result) (found bool) {
	u.pair.After = after
	for i, f := range after.Findings {
		if change, isNew := u.pair.OfFinding(i); isNew && (slices.Contains(stopsFlink, f.Kind) || change.Input.IsArgument() && f.Kind == explain.UnknownKey) {
			found = u.take(change, draft, run) || found
		}
	}
	return found
}

func (u *upgrader) take(change upgrade.Change, draft patch.Draft, run *Result) bool {
	p := u.adopt(change.Finding, change.Input, change.Remedies, draft, run)
	if p == nil {
		return false
	}
	u.differences[p.finding] = change.Difference
	if kind := change.Difference.Kind; (kind == diff.OptionRenamed || kind == diff.OptionRemoved) && len(change.Remedies[0].Keys) > 0 {
		// A removed key has no effect on the new release, so its successor is held against the old one.
		unrenamed := map[diff.Kind]explain.Explanation{diff.OptionRenamed: u.pair.After, diff.OptionRemoved: u.pair.Before}[kind]
		p.effect = func(trial explain.Explanation) explain.Effect {
			same := upgrade.SameEffect(unrenamed, trial, change.Finding.Key, change.Remedies[0].Keys)
			return explain.Effect{Works: same, Persists: !same, Detail: "the same processes read the same value"}
		}
	}
	return true
}

// clearTheWay fixes what the new release's classes refuse, which needs no cluster.
func (u *upgrader) clearTheWay(ctx context.Context) (patch.Draft, error) {
	for {
		draft, _ := u.apply(func(*problem) bool { return true })
		trial, err := u.edited(draft)
		if err != nil {
			return draft, err
		}
		checked, err := trial.Check(ctx, u.lab.Another(""))
		if err != nil {
			return draft, err
		}
		if !u.takeObstacles(checked, draft, nil) {
			return draft, nil
		}
	}
}

// runNew runs the submission on the new release, with the fixes that it needs to get as far as a job.
func (u *upgrader) runNew(ctx context.Context) (after *Result, draft patch.Draft, err error) {
	// A failure may come from the user's job, which one run with a test job shows sooner than a search among the keys.
	u.options.skipBlame = u.pair.Before.RunsUsersJob()
	for u.trials < mostTrials {
		next, edits := u.apply(func(*problem) bool { return true })
		if after != nil && reflect.DeepEqual(edits, u.tried) {
			break
		}
		draft = next
		if after, err = u.try(ctx, draft); err != nil {
			return nil, draft, err
		}
		if after, err = u.withoutUsersJob(ctx, after, draft); err != nil {
			return nil, draft, err
		}
		changed := u.judge(after)
		if after.Refusal() == "" && !changed {
			u.pair.After = after.Explanation
			return after, draft, nil
		}
		u.takeObstacles(after.Explanation, draft, after)
	}
	return after, draft, errors.New("the submission does not run on Flink " + after.Artefacts[0].Version + ", so no value in force was compared: " + after.Refusal())
}

var missingName = regexp.MustCompile(`(?:NoClassDefFoundError|ClassNotFoundException|NoSuch(?:Method|Field)Error): '?([^\n']+)`)

// withoutUsersJob finds out whether a failure comes from the user's job, by running a test job in its place.
// If so, that is one finding, and the test job stays.
func (u *upgrader) withoutUsersJob(ctx context.Context, own *Result, draft patch.Draft) (*Result, error) {
	version := own.Artefacts[0].Version
	if own.JobNotRun != "" && u.pair.Before.RunsUsersJob() { // as a Python job, whose PyFlink is of the old release
		u.out.JobNotRun, u.options.TestJob = own.JobNotRun, true
		return own, u.runOldWithTestJob(ctx)
	}
	if own.Refusal() == "" || !own.RunsUsersJob() || len(own.Runs[0].Blamed) > 0 {
		return own, nil
	}
	options := u.options
	u.options.TestJob, u.options.Libs, u.options.skipBlame = true, nil, false
	test, err := u.try(ctx, draft)
	if err != nil || test.Refusal() == own.Refusal() {
		u.options = options
		return test, err
	}
	fix := "build the job against Flink " + version + ", with connectors for that release"
	if name := missingName.FindStringSubmatch(own.Runs[0].Cause.Messages); name != nil {
		fix += "; it needs " + strings.ReplaceAll(name[1], "/", ".") + ", which that release lacks"
	}
	u.take(upgrade.Change{
		Finding: verdict.Finding{
			Kind: verdict.JobFailed, Severity: verdict.Problem, Basis: verdict.WasObserved, Evidence: own.Runs[0].Evidence,
			Message: fmt.Sprintf("your job does not start on Flink %s, where a test job does\n%s", version, own.Refusal()),
		},
		Remedies:   []explain.Remedy{{Text: fix, InCode: true}},
		Difference: diff.Change{Kind: diff.NewRefusal, Before: "accepted", After: own.Refusal()},
	}, draft, own)
	u.out.JobNotRun = fmt.Sprintf("It does not start on Flink %s, so the values in force were compared with a test job on both releases.", version)
	return test, u.runOldWithTestJob(ctx)
}
