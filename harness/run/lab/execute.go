package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/plan"
	"flinklab/harness/run/platforms"
)

// submitter runs submissions one after another. Close ends its sandbox, so that the next gets a new one.
type submitter interface {
	Submit(ctx context.Context, r *cluster.Recipe, folder evidence.Folder) (evidence.Record, error)
	Close()
}

// queue hands out clusters to the sandboxes.
type queue struct {
	lab     *Lab
	mutex   sync.Mutex
	waiting []plan.Cluster
	started int
	total   int
	several map[string]bool // scenarios that run in more than one mode
}

func (l *Lab) execute(ctx context.Context, clusters []plan.Cluster) error {
	// Clusters that can use the same platform follow each other. The slowest go first, so that none runs alone at the end.
	slices.SortStableFunc(clusters, func(a, b plan.Cluster) int {
		return cmp.Or(cmp.Compare(a.Submissions[0].Recipe.HostKey(), b.Submissions[0].Recipe.HostKey()), b.Cost()-a.Cost())
	})
	q := &queue{lab: l, waiting: clusters, several: map[string]bool{}}
	for _, c := range clusters {
		q.total += len(c.Submissions)
	}
	modes := map[string]experiment.Mode{}
	for _, c := range l.manifest.Cases {
		modes[c.Scenario] = cmp.Or(modes[c.Scenario], c.Setup.Mode)
		q.several[c.Scenario] = q.several[c.Scenario] || modes[c.Scenario] != c.Setup.Mode
	}
	group, ctx := errgroup.WithContext(ctx)
	for range min(l.options.Jobs, len(clusters)) {
		group.Go(func() error {
			worker := &cluster.Worker{Limits: cluster.Limits{Phase: l.options.Timeout, Memory: mostMemory()}, Secrets: q.lab.secrets}
			defer worker.Close()
			for next, found := q.next(); found; next, found = q.next() {
				for _, submission := range next.Submissions {
					if err := q.submit(ctx, worker, next, submission, 0); err != nil {
						return fmt.Errorf("the evidence cannot be saved, so the run stops: %w", err)
					}
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (q *queue) next() (plan.Cluster, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.waiting) == 0 {
		return plan.Cluster{}, false
	}
	next := q.waiting[0]
	q.waiting = q.waiting[1:]
	return next, true
}

// claim names a submission's folder and its line of progress.
func (q *queue) claim(s *plan.Submission, extra bool) (folder evidence.Folder, title string) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.started++
	if extra {
		q.total++
	}
	first := s.Cases[0]
	parts := []string{evidence.Slug(first.Scenario)}
	if len(s.Cases) > 1 {
		parts = []string{"shared"}
	}
	if q.several[first.Scenario] || len(s.Cases) > 1 {
		parts = append(parts, string(s.Setup.Mode))
	}
	if first.Combination != "" && len(s.Cases) == 1 {
		parts = append(parts, evidence.Slug(first.Combination))
	}
	name := strings.Join(parts, "-")
	if len(q.lab.kits) > 1 {
		name = path.Join(evidence.Slug(first.Flink), name)
	}
	return evidence.Folder(q.lab.folder.Path(q.lab.names.Take(name))), fmt.Sprintf("[%d/%d] %s", q.started, q.total, s.Title())
}

func (q *queue) submit(ctx context.Context, worker submitter, on plan.Cluster, s *plan.Submission, retries int) error {
	if ctx.Err() != nil {
		return nil
	}
	options := q.lab.options
	folder, title := q.claim(s, retries > 0 || !slices.Contains(on.Submissions, s))
	done := options.Progress.Step(title)
	record, err := worker.Submit(ctx, s.Recipe, folder)
	if options.Isolate {
		worker.Close()
	}
	if err != nil {
		done(err)
		return err
	}
	failure, cause := record.Failure, witness.Cause{}
	if failure != nil {
		cause, _ = (&witness.Evidence{Folder: folder, Record: record}).Cause() // without one, the failure speaks for itself
	}
	refused := failure != nil && failure.Refusal
	foreseen := q.lab.secrets.Text(s.Cases[0].Refused)
	expected := refused && (cause.Says(foreseen) || ((foreseen != "" || !s.Setup.Job().Composed) && !cause.OfMachine()))
	// Flink's refusal of a shared submission says nothing of which case it refused.
	split := refused && slices.ContainsFunc(s.Cases, func(c experiment.Case) bool { return c.Setup.Fingerprint() != s.Setup.Fingerprint() })
	retry := failure != nil && !expected && !split && retries < options.Retries
	reopened := refused && s.Recipe.OpenModules(cause.Messages)
	record.Only, record.Retries, record.Cases = s.Only, retries, []string{}
	interrupted := failure != nil && ctx.Err() != nil
	if !split && !retry && !reopened && !interrupted {
		for _, c := range s.Cases {
			record.Cases = append(record.Cases, c.ID)
		}
	}
	err = folder.WriteJSON(evidence.RecordFile, q.lab.secrets.JSON(record))
	switch {
	case interrupted:
		done(errors.New("interrupted"))
	case failure == nil || expected:
		done(err)
	case cause.Root == "":
		done(q.lab.secrets.Error(failure))
	default:
		done(errors.New(q.lab.secrets.Text(failure.What) + ": " + strings.Join(strings.Fields(cause.Root), " ")))
	}
	switch {
	case err != nil:
		return err
	case reopened:
		return q.submit(ctx, worker, on, new(*s), retries)
	case retry:
		worker.Close()
		return q.submit(ctx, worker, on, s, retries+1)
	case split:
		return q.submitEach(ctx, worker, on, s.Cases)
	}
	return nil
}

func (q *queue) submitEach(ctx context.Context, worker submitter, on plan.Cluster, cases []experiment.Case) error {
	for _, c := range cases {
		recipe, err := platforms.NewRecipe(on.Kit, c.Setup, q.lab.options.Stock)
		if err == nil {
			err = q.submit(ctx, worker, on, &plan.Submission{Setup: c.Setup, Cases: []experiment.Case{c}, Recipe: recipe}, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
