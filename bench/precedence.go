package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/harness/run/plan"
	"flinklab/harness/sandbox"
)

const sampleSize = 30

// precedence times the whole suite, then a sample of its cells with a cluster each. Their verdicts have to agree.
func (b *bench) precedence() error {
	if b.suite == "" {
		b.suite = b.newFolder("precedence")
		b.flinklab("run", "precedence", "--out", b.suite)
	}
	shared, err := verdict.LoadOwn(b.suite)
	if err != nil {
		return err
	}
	cells := decided(shared)
	b.row("`precedence` on `"+shared.Artefacts[0].Runtime+"`", "about 15 min", "%d cells in %.1f min, %.2f s a cell", len(cells), shared.Seconds/60, shared.Seconds/float64(len(cells)))
	if err := b.profile(b.suite); err != nil {
		return err
	}

	l, _, cases, err := b.open(lab.Options{Options: plan.Options{Isolate: true}, Sandbox: sandbox.Options{Runtime: shared.Artefacts[0].Runtime}}, "precedence")
	if err != nil {
		return err
	}
	cases = sample(cases, cells)
	// In the whole suite a derived default's control is a cell too, so here it counts as one.
	_, clusters, err := l.Plan(b.ctx, cases)
	if err != nil {
		return err
	}
	started := time.Now()
	if err := l.Run(b.ctx, cases); err != nil {
		return err
	}
	each := time.Since(started).Seconds() / float64(len(clusters))
	fmt.Fprintln(os.Stderr, "bench:", len(clusters), "isolated clusters")
	isolated, err := l.Results()
	if err != nil {
		return err
	}
	alone := decided(isolated)
	for cell, got := range alone {
		if got != cells[cell] {
			return fmt.Errorf("%s is %q by itself, and %q in the whole suite", cell, got, cells[cell])
		}
	}
	b.row(fmt.Sprintf("%d of its cells with `--isolate`, the same verdicts", len(alone)), "15 times",
		"%.1f s a cell, so the suite is %.1f times as fast", each, each*float64(len(cells))/shared.Seconds)
	return nil
}

// profile shows what a submission costs by its kind, which bounds what sharing can gain.
func (b *bench) profile(dir string) error {
	const several = 4                                              // cases
	records, _ := fs.Glob(os.DirFS(dir), "*/"+evidence.RecordFile) // the pattern is well-formed
	counts, seconds, total := map[string]int{}, map[string]float64{}, 0.0
	for _, name := range records {
		var record evidence.Record
		if err := evidence.Folder(dir).ReadJSON(name, &record); err != nil {
			return err
		}
		kind := "single scenarios and controls"
		if record.Failure != nil {
			kind = "refusals"
		} else if len(record.Cases) >= several {
			kind = "shared subsets"
		}
		counts[kind], seconds[kind], total = counts[kind]+1, seconds[kind]+record.Seconds(), total+record.Seconds()
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		b.row("Of that, "+kind, "", "%d submissions, %.0f%% of the time", counts[kind], 100*seconds[kind]/total)
	}
	return nil
}

// decided gives the verdict of each cell that ran.
func decided(results verdict.Results) map[string]string {
	cells := map[string]string{}
	for _, run := range results.Runs {
		if run.Outcome == verdict.Skip {
			continue
		}
		if len(run.Settings) == 0 {
			cells[run.ID+" "] = string(run.Outcome)
		}
		for _, s := range run.Settings {
			cells[run.ID+" "+s.Key] = fmt.Sprint(s.Outcome, " ", s.Winner, " ", s.Observed)
		}
	}
	return cells
}

// sample draws one cell each from some of the cases that ran, always the same.
func sample(cases []experiment.Case, ran map[string]string) []experiment.Case {
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	key := map[string]string{}
	for i, c := range cases {
		if len(c.Watches) > 0 {
			watch := c.Watches[random.IntN(len(c.Watches))]
			cases[i].Watches, key[c.ID] = []experiment.Watch{watch}, watch.Key
		}
	}
	return slices.DeleteFunc(cases, func(c experiment.Case) bool { return ran[c.ID+" "+key[c.ID]] == "" })[:sampleSize]
}
