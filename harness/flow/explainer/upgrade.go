package explainer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	old      *Explainer
	pair     upgrade.Pair
	out      Upgrade
	untested []verdict.Finding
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
	u.listUntested(draft)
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

// listUntested lists the inputs whose values the runs could not compare, unless there is more to say of them.
func (u *upgrader) listUntested(draft patch.Draft) {
	for _, f := range u.pair.After.Findings {
		f.Origin, _ = draft.Before(f.Origin)
		isKnown := slices.ContainsFunc(u.problems, func(p *problem) bool { return p.finding.Key == f.Key && p.finding.Origin == f.Origin })
		if f.Kind == verdict.NotTested && !isKnown {
			f.Evidence = []string{}
			u.untested = append(u.untested, f)
		}
	}
}

func (u *upgrader) with(after explain.Explanation) upgrade.Pair {
	pair := u.pair
	pair.After = after
	return pair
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
	u.out.Findings = append(u.out.Findings, u.untested...)
	slices.SortStableFunc(u.out.Changes, func(a, b diff.Change) int { return securityFirst(a.Key) - securityFirst(b.Key) })
}

func securityFirst(key string) int {
	if explain.IsOfSecurity(key) {
		return 0
	}
	return 1
}
