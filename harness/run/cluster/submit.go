package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
)

// get asks the cluster's REST API, and first finds its port.
func (a *attempt) get(ctx context.Context, path string) (gjson.Result, error) {
	h := a.worker.host
	if h.restPort > 0 {
		return h.relay.call(ctx, http.MethodGet, h.restPort, path)
	}
	err := errors.New("no JobManager runs")
	for _, port := range h.platform.RESTPorts(a.recipe) {
		var reply gjson.Result
		reply, err = h.relay.call(ctx, http.MethodGet, port, path)
		if err == nil {
			h.restPort = port
			return reply, nil
		}
	}
	return gjson.Result{}, err
}

// submit starts the job's stage, and waits until the cluster has built the job's graph.
func (a *attempt) submit(ctx context.Context) error {
	steps, err := a.worker.host.begin(ctx, a.recipe.Job)
	a.jobSteps = steps
	if err != nil {
		return err
	}
	return a.awaitJob(ctx)
}

func (a *attempt) awaitJob(ctx context.Context) error {
	h := a.worker.host
	return a.await(ctx, "the job to be submitted", func() error {
		// The client has to have ended before the look, for a missing job to mean anything.
		gaveUp := h.processes[experiment.Client] != nil && h.finished(experiment.Client) && a.clientDeliversJob()
		mainFailed := a.applicationFailed(ctx)
		overview, err := a.get(ctx, "/jobs/overview")
		if err := a.checkRoutes(ctx); err != nil {
			return err
		}
		a.record.JobID = "" // One that fails as it is initialised may leave the list again.
		for _, job := range byStart(overview) {
			if id := job.Get("jid").String(); id != "" && !slices.Contains(h.pastJobs, id) {
				a.record.JobID = id
				return notYet(job.Get("state").String() == "INITIALIZING", "it is still initialising")
			}
		}
		noCluster := h.restPort == 0 && !h.platform.Deployed()
		switch {
		case gaveUp && (overview.Get("jobs").IsArray() || noCluster):
			return &evidence.Failure{What: "the client ended without submitting a job", Refusal: true, Logs: []string{evidence.ClientOutput}}
		case a.startedOwnCluster(ctx):
			return &evidence.Failure{What: LocalCluster, Refusal: true}
		case mainFailed && overview.Get("jobs").IsArray():
			return &evidence.Failure{What: "the application failed before it had submitted a job", Refusal: true, Logs: []string{evidence.JobManagerLog}}
		case err == nil && !overview.Get("jobs").IsArray():
			return errors.New("GET /jobs/overview: the reply has an unknown shape")
		case err == nil:
			return errors.New("the cluster lists no job")
		}
		return err
	})
}

// applicationFailed reports whether the job's main method has failed in a JobManager that stays up.
func (a *attempt) applicationFailed(ctx context.Context) bool {
	if a.recipe.Setup.Mode.Spec().MainIn != experiment.JobManager || a.worker.host.restPort == 0 || !a.recipe.Kit.Release.ListsApplications() {
		return false
	}
	overview, _ := a.get(ctx, "/applications/overview") // The request for the jobs, which follows, reports a cluster that does not answer.
	return overview.Get("applications.0.status").String() == "FAILED"
}

// outlives reports whether the failure is only that of a client which waited for a user's job. The job's graph is still there.
func (a *attempt) outlives(failure *evidence.Failure) bool {
	return !a.recipe.job.Scripted && a.record.JobID != "" && failure.Refusal && slices.Equal(failure.Logs, []string{evidence.ClientOutput})
}

// LocalCluster is the failure of a user's job that never uses the cluster that it was submitted to.
const LocalCluster = "the job started a local cluster of its own"

// clientDeliversJob reports whether the job is on the cluster by the time that the client ends.
func (a *attempt) clientDeliversJob() bool {
	return a.recipe.Setup.Mode.Spec().Session || !a.worker.host.platform.Deployed()
}

func (a *attempt) startedOwnCluster(ctx context.Context) bool {
	if a.recipe.job.Scripted {
		return false
	}
	mark, _ := a.worker.host.relay.file(ctx, localClusterMark) // a lost sandbox shows in the next check
	return mark != ""
}

// localClusterMark is written by the tracer when a process starts a MiniCluster.
const localClusterMark = "/tmp/flinklab-local-cluster"

// settle waits until a TaskManager has registered and the tasks run, or until it is plain that they never will.
func (a *attempt) settle(ctx context.Context) error {
	const userJobGrace = 15 * time.Second
	setup := a.recipe.Setup
	if err := a.exercised(ctx); err != nil {
		return err
	}
	var registered time.Time
	err := a.await(ctx, "the job's tasks to run", func() error {
		slots, full, noSlots := a.slots(ctx)
		if err := a.checkRoutes(ctx); err != nil {
			return err
		}
		if noSlots != nil && a.isRunning(ctx) {
			return noSlots
		}
		job, err := a.get(ctx, "/jobs/"+a.record.JobID)
		if err != nil && a.failedWithoutGraph(ctx) {
			return a.jobFailed(ctx, "FAILED")
		} else if err != nil {
			return err
		}
		state := job.Get("state").String()
		troubled := slices.Contains([]string{"FAILING", "FAILED", "RESTARTING"}, state)
		// A job that fails as it is initialised may list its vertices, though it has never had a graph.
		if neverRan := job.Get("timestamps.RUNNING").Int() == 0; troubled && (a.recipe.job.Scripted || neverRan || len(job.Get("vertices").Array()) == 0) {
			return a.jobFailed(ctx, state)
		}
		if noSlots != nil || a.record.Held {
			return noSlots
		}
		if registered.IsZero() {
			registered = time.Now()
		}
		if !isWaiting(job) {
			return a.checkpointed(ctx)
		}
		switch needed := a.slotsNeeded(ctx, job); {
		case full && needed > slots:
			a.record.Idle = fmt.Sprintf("the job needs %d slots and the cluster here has %d", needed, slots)
		case !a.recipe.job.Scripted && (troubled || time.Since(registered) > userJobGrace):
			a.record.Idle = "some did not start, and the job is " + state
		default:
			return fmt.Errorf("the job is %s, with tasks that have not started", state)
		}
		return nil
	})
	switch {
	case err != nil || setup.Environment == "local":
		return err
	case !a.recipe.job.Scripted:
		return a.findLaterJobs(ctx)
	}
	return a.await(ctx, "the client to end", func() error { return notYet(!a.worker.host.finished(experiment.Client), "it still runs") })
}

// isRunning costs the JobManager far less than the job's details do.
func (a *attempt) isRunning(ctx context.Context) bool {
	reply, _ := a.get(ctx, "/jobs/"+a.record.JobID+"/status") // the details will tell what is wrong
	return reply.Get("status").String() == "RUNNING"
}

// slots counts the registered slots, and says whether every TaskManager that may start has.
func (a *attempt) slots(ctx context.Context) (slots int64, full bool, err error) {
	reply, err := a.get(ctx, "/taskmanagers")
	if err != nil {
		return 0, false, err
	}
	all := reply.Get("taskmanagers").Array()
	for _, taskManager := range all {
		// One that has just registered shows no slots and no cores for a moment.
		if taskManager.Get("slotsNumber").Int() == 0 || taskManager.Get("totalResource.cpuCores").Float() == 0 {
			return 0, false, errors.New("a TaskManager has not reported its slots")
		}
		slots += taskManager.Get("slotsNumber").Int()
	}
	if len(all) > 0 {
		return slots, len(all) >= a.recipe.mostTaskManagers(), nil
	}
	if held, _ := a.worker.host.relay.file(ctx, clusterDir+"/jvm/taskmanager-1.held"); held == "" {
		return 0, false, errors.New("no TaskManager has registered")
	}
	a.record.Held, a.record.Idle = true, "a TaskManager of this size is more than this machine can hold, so none was started"
	return 0, true, nil
}

// isWaiting reports whether any task has yet to start. A batch job's vertices run one after another, so only its first counts.
func isWaiting(job gjson.Result) bool {
	vertices := job.Get("vertices").Array()
	started := func(vertex gjson.Result) int64 {
		return vertex.Get("tasks.RUNNING").Int() + vertex.Get("tasks.FINISHED").Int()
	}
	if witness.IsBatch(job) && len(vertices) > 0 {
		return started(vertices[0]) == 0
	}
	return len(vertices) == 0 || slices.ContainsFunc(vertices, func(vertex gjson.Result) bool { return started(vertex) < vertex.Get("parallelism").Int() })
}

// slotsNeeded adds up the widest vertex of each slot sharing group. REST does not name the groups in every release, but the trace does.
func (a *attempt) slotsNeeded(ctx context.Context, job gjson.Result) int64 {
	if witness.IsBatch(job) {
		return 1
	}
	groups := map[string]string{}
	if !a.recipe.job.Scripted { // A test job has one group.
		trace, _ := a.worker.host.relay.file(ctx, clusterDir+"/trace/jobmanager-1.jsonl") // A lost sandbox shows in the next check.
		for _, vertex := range gjson.Get(trace, `..#(event=="vertex")#`).Array() {
			groups[vertex.Get("key").String()] = vertex.Get("group").String()
		}
	}
	widest, needed := map[string]int64{}, int64(0)
	for _, vertex := range job.Get("vertices").Array() {
		group := groups[a.record.JobID+"/"+vertex.Get("id").String()]
		more := max(0, vertex.Get("parallelism").Int()-widest[group])
		widest[group], needed = widest[group]+more, needed+more
	}
	return needed
}

// checkpointed waits, for the tracer's sake, for a first checkpoint where one is due soon.
func (a *attempt) checkpointed(ctx context.Context) error {
	const soonMillis = 1000
	if !a.recipe.Setup.Trace || !a.recipe.job.Scripted {
		return nil
	}
	config, err := a.get(ctx, "/jobs/"+a.record.JobID+"/checkpoints/config")
	if errors.Is(err, errNotFound) || (err == nil && max(config.Get("interval").Int(), config.Get("min_pause").Int()) > soonMillis) {
		return nil
	}
	counts, err := a.get(ctx, "/jobs/"+a.record.JobID+"/checkpoints")
	if err != nil {
		return err
	}
	return notYet(counts.Get("counts.completed").Int() == 0, "no checkpoint has completed")
}

func (a *attempt) jobFailed(ctx context.Context, state string) error {
	reply, err := a.get(ctx, "/jobs/"+a.record.JobID+"/exceptions")
	if err != nil && (state != "FAILED" || ctx.Err() != nil) { // Else the JobManager's log has to tell.
		return err
	}
	if len(reply.Get("exceptionHistory.entries").Array()) == 0 && state != "FAILED" {
		return errors.New("the job is " + state)
	}
	a.save(evidence.JobExceptions, reply.Raw)
	if failure := a.worker.host.failure(); failure != nil {
		return failure // a dead process is why the job failed
	}
	// A TaskManager that was lost is no decision of Flink's, and the platform may not have told of it yet.
	lost := strings.Contains(reply.Raw, "Exit code is 137") || strings.Contains(reply.Raw, "no longer reachable")
	return &evidence.Failure{What: "the job is " + state, Refusal: !lost, Logs: []string{evidence.JobExceptions, evidence.JobManagerLog}}
}

// failedWithoutGraph asks the list of jobs, since Flink 2 cannot give the details of a job whose main method failed.
func (a *attempt) failedWithoutGraph(ctx context.Context) bool {
	overview, _ := a.get(ctx, "/jobs/overview") // The caller has an error to report already.
	return slices.ContainsFunc(overview.Get("jobs").Array(), func(job gjson.Result) bool {
		return job.Get("jid").Str == a.record.JobID && job.Get("state").Str == "FAILED" && job.Get("tasks.total").Int() == 0
	})
}
