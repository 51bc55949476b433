package cluster

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
)

const taskManagerMetrics = "Status.Flink.Memory.Managed.Total,Status.JVM.Memory.Heap.Max"

// collect saves the REST replies, just as they came.
func (a *attempt) collect(ctx context.Context) error {
	type reply struct {
		file, path string
		optional   bool // A batch job has no checkpoints.
	}
	replies := []reply{{file: evidence.JobManagerConfig, path: "/jobmanager/config"}}
	for n, id := range append([]string{a.record.JobID}, a.record.LaterJobs...) {
		replies = append(replies,
			reply{file: evidence.JobFile(evidence.Job, n), path: "/jobs/" + id},
			reply{file: evidence.JobFile(evidence.JobConfig, n), path: "/jobs/" + id + "/config"},
			reply{file: evidence.JobFile(evidence.Checkpoints, n), path: "/jobs/" + id + "/checkpoints/config", optional: true})
	}
	for _, reply := range replies {
		err := a.await(ctx, "REST", func() error {
			body, err := a.get(ctx, reply.path)
			if err == nil {
				a.save(reply.file, body.Raw)
			} else if errors.Is(err, errNotFound) && reply.optional {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if !a.record.Held {
		started := time.Now()
		if err := a.await(ctx, "the TaskManager's metrics", func() error { return a.collectTaskManagers(ctx, time.Since(started)) }); err != nil {
			return err
		}
	}
	if err := a.collectPorts(ctx); err != nil {
		return err
	}
	if a.recipe.job.Scripted {
		return a.await(ctx, "word of a process that has gone", func() error { return a.stillAlive(ctx) })
	}
	if failure := a.worker.host.failure(); failure != nil && !failure.Refusal {
		return failure
	}
	return a.watchFirstRecords(ctx)
}

// stillAlive asks the kernel, since a platform and the engine tell of a death only a while later.
func (a *attempt) stillAlive(ctx context.Context) error {
	for _, role := range []experiment.Role{experiment.JobManager, experiment.TaskManager} {
		pid, err := a.worker.host.relay.file(ctx, "/tmp/flinklab-"+string(role)+".pid")
		if err != nil || pid == "" { // a local environment has neither
			return err
		}
		if status, err := a.worker.host.relay.file(ctx, "/proc/"+pid+"/status"); err != nil || !strings.Contains(status, "VmRSS") {
			return errors.Join(err, errors.New(role.Title()+" has ended"))
		}
	}
	return nil
}

func (a *attempt) collectTaskManagers(ctx context.Context, waited time.Duration) error {
	reply, err := a.get(ctx, "/taskmanagers")
	if err != nil {
		return err
	}
	if reply.Get("taskmanagers.#(slotsNumber==0)").Exists() {
		return errors.New("a TaskManager has not reported its slots")
	}
	a.save(evidence.TaskManagers, reply.Raw)
	metrics, err := a.get(ctx, "/taskmanagers/"+reply.Get("taskmanagers.0.id").String()+"/metrics?get="+taskManagerMetrics)
	if err != nil {
		return err
	}
	a.save(evidence.TaskManagerMetrics, metrics.Raw)
	// A configuration can switch the fetching of metrics off, or filter them.
	const firstFetch = 3 * time.Second
	optional := (!a.recipe.job.Composed && waited > firstFetch) || a.recipe.named["metrics.fetcher.update-interval"]
	return notYet(len(metrics.Array()) == 0 && !optional, "the JobManager has not fetched them")
}

var listening = regexp.MustCompile(`(?m)^\s*\d+: [0-9A-F]+:([0-9A-F]{4}) [0-9A-F]+:0000 0A `)

// collectPorts asks the sandbox's listening ports for metrics, where a reporter's port is under test.
func (a *attempt) collectPorts(ctx context.Context) error {
	const firstEphemeral, rpcPort, kept = 32768, 6123, 2000
	setup := a.recipe.Setup
	if !slices.ContainsFunc(setup.Named, func(key string) bool { return witness.Resolve(key, nil).Name == witness.MetricsPort }) {
		return nil
	}
	h := a.worker.host
	var numbers []int
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, err := h.relay.file(ctx, table)
		if err != nil {
			return err
		}
		for _, match := range listening.FindAllStringSubmatch(text, -1) {
			number, _ := strconv.ParseInt(match[1], 16, 32)
			numbers = append(numbers, int(number))
		}
	}
	slices.Sort(numbers)
	ports := []evidence.Port{}
	for _, number := range slices.Compact(numbers) {
		port := evidence.Port{Port: number}
		offered := slices.ContainsFunc(setup.Values, func(v experiment.Value) bool { return strings.Contains(v.Text, strconv.Itoa(number)) })
		if offered || (number < firstEphemeral && number != rpcPort) {
			reply, err := h.relay.ask(ctx, http.MethodGet, number, "/metrics")
			if err != nil {
				return err
			}
			port.Reply = reply[:min(len(reply), kept)]
		}
		ports = append(ports, port)
	}
	a.SaveJSON(evidence.Ports, ports)
	return nil
}
