package explainer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

// This file gets a submission to run on the new release.

// isObstacle reports whether a run would show little else beside the finding.
func isObstacle(f rules.Finding) bool {
	return slices.Contains([]string{verdict.Refused, rules.IgnoredFile, rules.BadValue}, f.Kind) || f.Input.Is(given.NoOption, given.NoField)
}

func (u *upgrader) takeUpObstacles(trial *Result) bool {
	return (trial.Runs == nil || trial.Facts.Refusal() != "") && u.takeUp(trial, isObstacle)
}

// check is a trial that needs no cluster.
func (u *upgrader) check(ctx context.Context, draft patch.Draft) (*Result, error) {
	trial, err := u.edited(draft)
	if err != nil {
		return nil, err
	}
	checked, err := trial.Check(ctx, u.lab.Another(""))
	if err == nil {
		u.after = &Result{Explanation: checked}
		maps.Copy(u.clear, trial.checkedTexts)
	}
	return u.after, err
}

// runNew runs the submission on the new release, with the fixes that it needs to get as far as a job.
func (u *upgrader) runNew(ctx context.Context) error {
	// A failure may come from the user's job, which one run with a test job shows sooner than a search among the keys.
	u.options.skipBlame = u.before.RunsUsersJob()
	after, err := u.search(ctx, nil, u.runSomeJob, u.takeUpObstacles)
	if err != nil {
		return err
	}
	if u.after = after; after.Facts.Refusal() != "" {
		return errors.New("the submission does not run on Flink " + after.Facts.Flink.Version + ", so no value in force was compared: " + after.Facts.Refusal())
	}
	return nil
}

// runSomeJob finds out whether a failure comes from the user's job, by running a test job in its place.
// If so, that is one finding, and the test job stays.
func (u *upgrader) runSomeJob(ctx context.Context, draft patch.Draft) (*Result, error) {
	own, err := u.run(ctx, draft)
	switch {
	case err != nil:
		return nil, err
	case !own.Facts.JobNotRun.IsZero() && u.before.RunsUsersJob(): // as a Python job, whose PyFlink is of the old release
		return own, u.runOldWithTestJob(ctx, own.Facts.JobNotRun)
	case own.Facts.Refusal() == "" || !own.RunsUsersJob() || len(own.Runs[0].Blamed) > 0:
		return own, nil
	}
	options, version, refusal := u.options, own.Facts.Flink.Version, own.Facts.Refusal()
	u.options.TestJob, u.options.Libs, u.options.skipBlame = true, nil, false
	test, err := u.run(ctx, draft)
	if err != nil || test.Facts.Refusal() == refusal {
		u.options = options
		return test, err
	}
	fix := "build the job against Flink " + version + ", with connectors for that release, and give that jar with --to-jar"
	u.take(rules.Finding{
		Finding: verdict.Finding{
			Kind: verdict.JobFailed, Severity: verdict.Problem, Basis: verdict.WasObserved, Evidence: own.Runs[0].Evidence,
			Message: fmt.Sprintf("your job does not start on Flink %s, where a test job does\n%s", version, refusal),
		},
		Remedies: []rules.Remedy{{Text: fix, InCode: true}},
		Change:   diff.Change{Kind: diff.NewRefusal, Before: "accepted", After: refusal},
	}, own)
	return test, u.runOldWithTestJob(ctx, given.FailsOnNew.Of(version))
}
