package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
)

// Limits bound what a submission may take.
type Limits struct {
	// Phase is the deadline for each phase: starting the platform, starting the cluster, submitting, and so on.
	Phase time.Duration
	// Memory is the most, in bytes, that a process may fill as it starts.
	Memory int64
}

func (l Limits) request() time.Duration { return min(l.Phase/4, 15*time.Second) }

// Worker runs submissions one after another, and keeps a sandbox, its platform and its cluster for as long as they fit.
type Worker struct {
	Limits  Limits
	Secrets *secret.Redactor

	host *host
}

// Close ends whatever still runs.
func (w *Worker) Close() {
	if w.host != nil {
		w.host.close()
		w.host = nil
	}
}

// Submit runs a recipe and writes its evidence, all but the record, into folder.
// What goes wrong in the sandbox is in the record. An error means that the evidence could not be written.
func (w *Worker) Submit(ctx context.Context, r *Recipe, folder evidence.Folder) (evidence.Record, error) {
	a := &attempt{worker: w, recipe: r, folder: folder, record: evidence.Record{Setup: r.Setup, Added: r.Added, Tuning: r.tuning(), ClosedPackage: r.closedPackage}}
	if err := a.run(ctx); err != nil && !errors.As(err, &a.record.Failure) {
		a.record.Failure = &evidence.Failure{What: err.Error()}
	}
	if w.host == nil {
		return a.record, nil
	}
	for _, step := range slices.Concat(w.host.clusterSteps, a.jobSteps) {
		a.record.Commands = append(a.record.Commands, shellescape.QuoteCommand(slices.Concat([]string{"env"}, step.Env, step.Args)))
	}
	// The logs so far are wanted most when the run was interrupted.
	collecting, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Limits.Phase)
	defer cancel()
	_ = a.phase("logs", func() error { a.saveFiles(collecting); return nil }) // What is missing is noted.
	a.keepSnapshot(ctx)
	err := a.write()
	a.measureLogs()
	if failure := a.record.Failure; (failure != nil && !failure.Refusal) || !r.job.Shareable {
		w.Close()
	}
	return a.record, err
}

// attempt is one submission under way.
type attempt struct {
	worker   *Worker
	recipe   *Recipe
	folder   evidence.Folder
	record   evidence.Record
	jobSteps []Step // as they were run
	files    []secret.File

	hasSnapshot bool
	reached     []experiment.Role // whose route to the JobManager has been checked
}

func (a *attempt) run(ctx context.Context) error {
	shared := false
	if a.worker.host != nil {
		err := a.phase("tidy", func() (err error) { shared, err = a.tidy(ctx); return err })
		if err != nil {
			a.worker.Close() // a fresh sandbox needs no tidying
			shared = false
		}
	}
	phases := []struct {
		name string
		run  func(context.Context) error
		skip bool
	}{
		{"sandbox", a.openHost, a.worker.host != nil},
		{"folders", func(ctx context.Context) error { return a.prepare(ctx, !shared) }, false},
		{"cluster", a.startCluster, shared},
		{"submit", a.submit, false},
		{"settle", a.settle, false},
		{"collect", a.collect, false},
		{"snapshot", a.takeSnapshot, !a.wantsSnapshot()},
	}
	for _, phase := range phases {
		if phase.skip {
			continue
		}
		if err := a.phase(phase.name, func() error { return a.limited(ctx, phase.run) }); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) phase(name string, run func() error) error {
	started := time.Now()
	err := run()
	a.record.Phases = append(a.record.Phases, evidence.Phase{Name: name, Seconds: time.Since(started).Round(time.Millisecond).Seconds()})
	return err
}

func (a *attempt) limited(ctx context.Context, run func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, a.worker.Limits.Phase)
	defer cancel()
	err := run(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w; --timeout allows more time", err)
	}
	return err
}

var errUnfit = errors.New("the sandbox does not fit the next submission")

// tidy ends the last job, and its cluster too unless this submission can share it.
func (a *attempt) tidy(ctx context.Context) (shared bool, err error) {
	h := a.worker.host
	ctx, cancel := context.WithTimeout(ctx, a.worker.Limits.request())
	defer cancel()
	if h.key != a.recipe.HostKey() || h.runs(experiment.Client) || h.runs(experiment.Session) {
		return false, errUnfit
	}
	delete(h.processes, experiment.Client)
	if h.clusterKey != "" && h.clusterKey == a.recipe.ClusterKey() && h.failure() == nil {
		return true, a.cancelJobs(ctx)
	}
	return false, a.endCluster(ctx)
}

func (a *attempt) cancelJobs(ctx context.Context) error {
	h := a.worker.host
	return a.await(ctx, "the last job to end", func() error {
		overview, err := h.relay.call(ctx, http.MethodGet, h.restPort, "/jobs/overview")
		h.pastJobs = nil
		for _, job := range overview.Get("jobs").Array() {
			id, state := job.Get("jid").String(), job.Get("state").String()
			h.pastJobs = append(h.pastJobs, id)
			if !slices.Contains([]string{"CANCELED", "FAILED", "FINISHED"}, state) {
				_, _ = h.relay.call(ctx, http.MethodPatch, h.restPort, "/jobs/"+id+"?mode=cancel") // the next look tells
				err = errors.New("it is " + state)
			}
		}
		return err
	})
}

func (a *attempt) endCluster(ctx context.Context) error {
	h := a.worker.host
	delete(h.processes, experiment.Session)
	h.clusterKey, h.restPort, h.pastJobs = "", 0, nil
	if err := h.platform.Reset(); err != nil {
		return err
	}
	return a.await(ctx, "the last cluster to end", h.platform.Ready)
}

func (a *attempt) openHost(ctx context.Context) (err error) {
	a.worker.host, err = openHost(ctx, a.recipe, a.worker.Limits)
	if err != nil {
		return err
	}
	return a.await(ctx, a.recipe.Setup.Mode.Spec().Platform.Name+" to start", a.worker.host.platform.Ready)
}

func (a *attempt) prepare(ctx context.Context, newCluster bool) error {
	h := a.worker.host
	if err := h.box.Write(ctx, a.recipe.wrapperFiles(a.worker.Limits.Memory)...); err != nil {
		return err
	}
	if err := a.offerSnapshot(ctx); err != nil {
		return err
	}
	return h.prepareFolders(ctx, a.recipe, newCluster)
}

func (a *attempt) startCluster(ctx context.Context) error {
	h, r := a.worker.host, a.recipe
	steps, err := h.begin(ctx, r.Cluster)
	h.clusterSteps = steps
	if err != nil || len(steps) == 0 {
		return err
	}
	err = a.await(ctx, "the cluster to start", func() error {
		if !h.finished(experiment.Session) {
			return errors.New("its script has not ended")
		}
		_, err := a.get(ctx, "/overview")
		return err
	})
	if err == nil && r.Setup.Platform.Leftover {
		return a.leaveSessionBehind(ctx)
	}
	if err == nil {
		h.clusterKey = r.ClusterKey()
	}
	return err
}

// leaveSessionBehind kills the session and drops what its processes recorded. Its session file stays.
func (a *attempt) leaveSessionBehind(ctx context.Context) error {
	h := a.worker.host
	a.SaveOutput(h.processes[experiment.Session])
	if err := a.endCluster(ctx); err != nil {
		return err
	}
	return h.shell(ctx, fmt.Sprintf("rm -f %s/{jvm,trace}/*", clusterDir))
}

func notYet(waiting bool, why string) error {
	if waiting {
		return errors.New(why)
	}
	return nil
}

// await calls ready until it returns nil. It stops at once when a process dies or ready returns a failure.
func (a *attempt) await(ctx context.Context, what string, ready func() error) error {
	// Each poll takes CPU time from a JVM that is starting, so the pauses grow as the wait goes on.
	const shortestPause, longestPause = 30 * time.Millisecond, 250 * time.Millisecond
	started := time.Now()
	var lastErr error
	for {
		if failure := a.worker.host.failure(); failure != nil && ctx.Err() == nil && !a.outlives(failure) {
			return failure
		}
		err := ready()
		if _, final := errors.AsType[*evidence.Failure](err); err == nil || final {
			return err
		}
		if ctx.Err() == nil || lastErr == nil {
			lastErr = err
		}
		select {
		case <-time.After(min(max(shortestPause, time.Since(started)/4), longestPause)):
		case <-ctx.Done():
		}
		switch {
		case errors.Is(ctx.Err(), context.Canceled):
			return errors.New("interrupted while waiting for " + what)
		case ctx.Err() != nil:
			return fmt.Errorf("waited %s for %s: %w", a.worker.Limits.Phase, what, lastErr)
		}
	}
}
