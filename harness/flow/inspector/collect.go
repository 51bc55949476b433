package inspector

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"flinklab/harness/badinput"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/run/rest"
)

const (
	// jobsAtOnce keeps the load on the JobManager near that of one open web page.
	jobsAtOnce = 4
	// maxLog is above the 100 MB at which Flink's own settings roll a log over.
	maxLog = 128 << 20
)

var (
	jobID       = regexp.MustCompile(`^[0-9a-f]{32}$`)
	jobIDInLine = regexp.MustCompile(`\(([0-9a-f]{32})\)\.?\s*$`)
	endedStates = []string{"FINISHED", "CANCELED", "FAILED"}
)

// replies is what a cluster answered.
type replies struct {
	version      string
	config       []byte
	taskManagers []gjson.Result
	jobs         []job
	// gaps are the failures that leave the inspection incomplete, and remarks are what else was left out.
	gaps    []string
	remarks []given.Reason
}

// job is what the cluster answered about one job, by the name of each file.
type job struct {
	id    string
	files map[string][]byte
	err   error
}

// collect fails only if the endpoint is not Flink's, or lacks the wanted job. It goes on past any other failure.
func collect(ctx context.Context, client *rest.Client, wanted string) (*replies, error) {
	overview, err := client.JSON(ctx, "/overview")
	r := &replies{version: gjson.GetBytes(overview, "flink-version").String()}
	switch {
	case errors.Is(err, rest.ErrNotFound):
		return nil, fmt.Errorf("%w; give the address of Flink's web page, with any path that a proxy adds", err)
	case err != nil:
		return nil, err
	case r.version == "":
		return nil, errors.New("GET /overview: the answer names no version of Flink, so this is not Flink's REST endpoint")
	}
	if config, answered := r.list(ctx, client, "/jobmanager/config", "@this"); answered {
		r.config = []byte(config.Raw)
	}
	if all, answered := r.list(ctx, client, "/taskmanagers", "taskmanagers"); answered {
		r.taskManagers = all.Array()
	}
	if all, answered := r.list(ctx, client, "/jobs/overview", "jobs"); answered {
		if err := r.chooseJobs(all.Array(), wanted); err != nil {
			return nil, err
		}
	}
	r.collectJobs(ctx, client)
	r.collectRestarts(ctx, client)
	return r, ctx.Err()
}

// list gets a reply that has to hold a list.
func (r *replies) list(ctx context.Context, client *rest.Client, path, field string) (gjson.Result, bool) {
	body, err := client.JSON(ctx, path)
	list := gjson.GetBytes(body, field)
	if err == nil && !list.IsArray() {
		err = fmt.Errorf("GET %s: the answer has an unknown shape", path)
	}
	if err != nil {
		r.gaps = append(r.gaps, err.Error())
	}
	return list, err == nil
}

// chooseJobs takes the jobs that have not ended, in the order in which they started. A job that is wanted may have ended.
func (r *replies) chooseJobs(all []gjson.Result, wanted string) error {
	hasEnded := func(j gjson.Result) bool { return slices.Contains(endedStates, j.Get("state").Str) }
	all = slices.DeleteFunc(all, func(j gjson.Result) bool {
		return wanted != "" && j.Get("jid").Str != wanted && j.Get("name").Str != wanted
	})
	slices.SortStableFunc(all, func(a, b gjson.Result) int { return int(a.Get("start-time").Int() - b.Get("start-time").Int()) })
	chosen := slices.DeleteFunc(slices.Clone(all), hasEnded)
	switch {
	case wanted != "" && len(all) == 0:
		return badinput.Errorf("the cluster has no job with the name or id that --job gives; leave --job out to see its jobs")
	case wanted != "" && len(chosen) == 0:
		chosen = all[len(all)-1:]
	case wanted == "" && len(chosen) < len(all):
		r.remarks = append(r.remarks, given.EndedJobs.Of(len(all)-len(chosen)))
	}
	for _, listed := range chosen {
		if id := listed.Get("jid").Str; jobID.MatchString(id) { // It becomes part of a path.
			r.jobs = append(r.jobs, job{id: id, files: map[string][]byte{}})
		} else {
			r.gaps = append(r.gaps, "GET /jobs/overview: a job has an id that is not one of Flink's")
		}
	}
	return nil
}

func (r *replies) collectJobs(ctx context.Context, client *rest.Client) {
	errGivenUp := errors.New("further jobs were not asked for, since the cluster had stopped answering")
	var deadlines atomic.Int32
	var group errgroup.Group
	group.SetLimit(jobsAtOnce)
	for i := range r.jobs {
		group.Go(func() error {
			j := &r.jobs[i]
			j.err = errGivenUp
			if deadlines.Load() < jobsAtOnce {
				j.err = j.collect(ctx, client)
			}
			if errors.Is(j.err, rest.ErrDeadline) {
				deadlines.Add(1)
			}
			return nil
		})
	}
	_ = group.Wait() // Each job keeps its own error.
	for _, j := range r.jobs {
		if j.err != nil && !slices.Contains(r.gaps, j.err.Error()) {
			r.gaps = append(r.gaps, j.err.Error())
		}
	}
	r.jobs = slices.DeleteFunc(r.jobs, func(j job) bool { return len(j.files) == 0 })
}

func (j *job) collect(ctx context.Context, client *rest.Client) (failures error) {
	for _, reply := range []struct{ file, path string }{{evidence.Job, ""}, {evidence.JobConfig, "/config"}, {evidence.Checkpoints, "/checkpoints/config"}} {
		body, err := client.JSON(ctx, "/jobs/"+j.id+reply.path)
		switch {
		case err == nil:
			j.files[reply.file] = withoutDescriptions(body)
		case reply.file == evidence.Checkpoints && errors.Is(err, rest.ErrNotFound): // A batch job has none.
		case reply.file == evidence.Job || errors.Is(err, rest.ErrDeadline):
			return errors.Join(failures, err)
		default:
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// collectRestarts keeps the last line in which the JobManager's log names each job's restart strategy, and nothing else of the log.
// Many clusters log only to the console, so a log that cannot be read is no gap.
func (r *replies) collectRestarts(ctx context.Context, client *rest.Client) {
	if len(r.jobs) == 0 {
		return
	}
	lines := map[string][]byte{}
	for _, j := range r.jobs {
		lines[j.id] = nil
	}
	err := client.Read(ctx, "/jobmanager/log", func(body io.Reader) error {
		capped := &io.LimitedReader{R: body, N: maxLog}
		for reader := bufio.NewReaderSize(capped, 64<<10); ; {
			line, _, err := reader.ReadLine()
			switch {
			case capped.N == 0:
				return fmt.Errorf("the log is larger than the limit of %d MiB", maxLog>>20)
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case !bytes.Contains(line, []byte(witness.RestartWords)):
				continue
			}
			if id := jobIDInLine.FindSubmatch(line); id != nil {
				if _, wanted := lines[string(id[1])]; wanted {
					lines[string(id[1])] = append(bytes.Clone(line), '\n')
				}
			}
		}
	})
	if err != nil {
		r.remarks = append(r.remarks, given.LogNotRead.Of(err))
		return
	}
	for _, j := range r.jobs {
		if line := lines[j.id]; line != nil {
			j.files[evidence.JobManagerLog] = line
		}
	}
}
