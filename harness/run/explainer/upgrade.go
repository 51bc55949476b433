package explainer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/upgrade"
	"flinklab/harness/badinput"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/run/lab"
)

// Upgrade is what changes for a submission on another release. Its paths are relative to Root.
type Upgrade struct {
	explain.Explanation
	Changes []diff.Change
}

// upgrader runs a submission on the release that it has now, and fixes it on the new one until it runs there too.
type upgrader struct {
	*fixer
	old  *Explainer
	pair upgrade.Pair
	out  Upgrade
	// differences gives, for each finding, the same as a diff does.
	differences map[*verdict.Finding]diff.Change
}

// Upgrade runs the submission on its own release and on another. There is a result whenever the first run was made.
func (e *Explainer) Upgrade(ctx context.Context, l *lab.Lab, to string) (*Upgrade, error) {
	started := time.Now()
	target, err := e.alike(ctx, l, to)
	if err == nil {
		err = l.Preflight([]string{cmp.Or(e.submission.Flink, e.options.DefaultFlink), to})
	}
	if err != nil {
		return nil, err
	}
	// Both are fetched first, so that a release that cannot be had costs no run.
	from, err := l.Open(ctx, cmp.Or(e.submission.Flink, e.options.DefaultFlink))
	if err != nil {
		return nil, err
	}
	if k, err := l.Open(ctx, to); err != nil {
		return nil, err
	} else if k == from {
		return nil, badinput.Errorf("the submission is taken to run on Flink %s already; --flink names the release that you have now", k.Flink.Label)
	}
	l.TakeCachedPatch()
	dir, err := evidence.Create(e.options.Out)
	if err != nil {
		return nil, err
	}
	u := &upgrader{fixer: target.newFixer(l, evidence.Folder(dir)), old: e, differences: map[*verdict.Finding]diff.Change{}}
	u.title, u.trialsDir = "Running it on Flink "+to, runsDir
	_ = os.Remove(u.folder.Path(evidence.CatalogueDir)) // Each run below has its own.
	if err := u.runOld(ctx); err != nil {
		return nil, err
	}
	err = u.compare(ctx)
	u.finish()
	u.out.Root, u.out.Started, u.out.Seconds = dir, started, time.Since(started).Round(time.Millisecond).Seconds()
	if err != nil {
		u.out.Incomplete = append(u.out.Incomplete, l.Secrets().Text(err.Error()))
	}
	return &u.out, ctx.Err()
}

const runsDir = "runs"

// alike is the explainer for the new release. Both sides start from an image, or neither does, so that only Flink differs.
func (e *Explainer) alike(ctx context.Context, l *lab.Lab, to string) (*Explainer, error) {
	if err := e.submission.ChooseFlink(l.Images(ctx)); err != nil {
		return nil, e.inputError(err)
	}
	target, err := e.on(to)
	if err != nil || target.submission.ChooseFlink(l.Images(ctx)) != nil || target.submission.RunsImage() == e.submission.RunsImage() {
		return target, err
	}
	e.options.Flink = cmp.Or(e.submission.Flink, e.options.DefaultFlink)
	e.options.WhyNoImage = "An image runs only if both releases have one, as with --to image:NAME."
	if err := e.read(); err != nil {
		return nil, e.inputError(err)
	}
	return e.alike(ctx, l, to)
}

// on is an explainer of the same inputs on another Flink. The files that were found in the user's installation stay.
func (e *Explainer) on(flink string) (*Explainer, error) {
	options := e.options
	own := filepath.Join(e.submission.Flink, "conf")
	if absolute, _ := filepath.Abs(own); options.Conf == "" && e.submission.Flink != "" &&
		slices.ContainsFunc(slices.Collect(maps.Keys(e.submission.Sources())), func(path string) bool { return filepath.Dir(path) == absolute }) {
		options.Conf = own
	}
	options.Flink = flink
	return Read(options)
}

func (u *upgrader) runOld(ctx context.Context) error {
	before, err := u.old.explain(ctx, u.lab.Another(u.folder.Path(runsDir+"/before")))
	if err != nil {
		return err
	}
	u.pair.Own, u.pair.Before = before.Explanation, before.Explanation
	u.out.Tool, u.out.Command, u.out.Artefacts, u.out.Assumptions, u.out.JobNotRun = before.Tool, before.Command, before.Artefacts, before.Assumptions, before.JobNotRun
	u.out.ImageNotRun = before.ImageNotRun
	return nil
}

// runOldWithTestJob gives the run with a test job something like itself to be compared with.
func (u *upgrader) runOldWithTestJob(ctx context.Context) error {
	options := u.old.options
	options.TestJob, options.Libs = true, nil
	old, err := Read(options)
	if err != nil {
		return err
	}
	before, err := old.explain(ctx, u.lab.Another(u.folder.Path(runsDir+"/before-with-test-job")))
	if err == nil {
		u.pair.Before = before.Explanation
	}
	return err
}

func (u *upgrader) compare(ctx context.Context) error {
	from := u.pair.Own.Artefacts[0].Version
	if why := u.pair.Own.Refusal(); why != "" && u.pair.Own.Runs[0].Ending != verdict.Refused && u.pair.Own.RunsUsersJob() {
		u.out.JobNotRun = fmt.Sprintf("It fails in the sandbox on Flink %s already, so a test job stands in; `flinklab explain` says why.", from)
		u.options.TestJob, u.options.Libs = true, nil
		if err := u.runOldWithTestJob(ctx); err != nil {
			return err
		}
	}
	draft, err := u.clearTheWay(ctx)
	if why := u.pair.Before.Refusal(); why != "" && err == nil {
		err = fmt.Errorf("the submission does not run on Flink %s either, so only its files and command were compared: %s", from, why)
	}
	var after *Result
	if err == nil {
		after, draft, err = u.runNew(ctx)
	}
	if u.pair.After.Artefacts == nil {
		return err
	}
	for _, change := range u.pair.Changes() {
		u.take(change, draft, after)
	}
	if err == nil {
		u.title = "Trying the fixes"
		u.isOwn = func(trial explain.Explanation, i int) bool { _, isNew := u.with(trial).OfFinding(i); return isNew }
		_, err = u.search(ctx, after)
	}
	if err == nil {
		u.out.Patch, err = u.writePatch()
	}
	return err
}

func (u *upgrader) with(after explain.Explanation) upgrade.Pair {
	pair := u.pair
	pair.After = after
	return pair
}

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

func (u *upgrader) finish() {
	u.out.Findings, u.out.Changes = []verdict.Finding{}, []diff.Change{}
	if u.pair.After.Artefacts != nil {
		u.out.Artefacts = slices.Concat(u.out.Artefacts, u.pair.After.Artefacts)
	}
	for _, p := range u.problems {
		if p.effect != nil && !p.finding.Fix.Verified { // No run has shown the rename to be safe.
			p.remedies = p.remedies[1:]
			p.settle(p.remedies[0].Untried)
		}
		if p.finding.Fix.Detail == untried {
			p.finding.Fix.Detail = p.remedies[0].Untried
		}
		u.out.Findings = append(u.out.Findings, *p.finding)
		if difference, known := u.differences[p.finding]; known {
			difference.Fails, difference.Mode = p.finding.Fails(), u.pair.Own.Runs[0].Mode
			difference.From, difference.To = diff.Source{Flink: u.out.Artefacts[0].Flink}, diff.Source{Flink: u.out.Artefacts[len(u.out.Artefacts)-1].Flink}
			u.out.Changes = append(u.out.Changes, difference)
		}
	}
	upgrade.Sort(u.out.Findings)
	slices.SortStableFunc(u.out.Changes, func(a, b diff.Change) int { return securityFirst(a.Key) - securityFirst(b.Key) })
}

func securityFirst(key string) int {
	if explain.IsOfSecurity(key) {
		return 0
	}
	return 1
}
