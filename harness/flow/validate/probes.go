package validate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/learn"
	"flinklab/harness/analysis/probe"
	"flinklab/harness/flow/saved"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
)

const probesName = "probes"

// probing is the stage that gives both releases the same markers.
type probing struct {
	*validation
	releases  [2]probe.Release
	witnesses map[string]evidence.Learnt
	names     [][]string // of each option of the older release
	probes    []probe.Probe
	pairs     []probe.Pair
	probers   [2]func() (lab.Prober, error)
	telling   sync.Mutex
}

func (v *validation) probeStage(modes []experiment.Mode) (stage, error) {
	p := &probing{validation: v, witnesses: map[string]evidence.Learnt{}}
	for i, s := range []*side{v.older, v.candidate} {
		p.releases[i] = probe.Release{Label: s.kit.Flink.Label, Catalogue: s.kit.Catalogue}
		data, err := os.ReadFile(s.kit.UsesFile)
		if err == nil {
			err = json.Unmarshal(data, &p.releases[i].Uses)
		}
		if err != nil {
			return stage{}, err
		}
	}
	// Witnesses of a near release need no runs of their own here. One counts only if it has the marker on the older side.
	// What later stages learn is left out, or the next validation would find no probe in the cache.
	nearest := learn.Nearest(v.older.kit.Flink.Version)
	for _, key := range diff.CurrentKeys(v.older.kit.Catalogue) {
		option, _ := v.older.kit.Catalogue.Lookup(key)
		p.names = append(p.names, slices.Concat([]string{key}, option.Old, option.Fallbacks))
		if trial, canLearn := learn.NewTrial(option); canLearn && !v.options.NoSnapshots {
			if one, fits := nearest.For(option, trial); fits {
				p.witnesses[key] = one
			}
		}
	}
	p.probes = slices.DeleteFunc(probe.Plan(v.older.kit.Catalogue, p.witnesses), func(one probe.Probe) bool { return !slices.Contains(modes, one.Mode) })
	s := stage{name: probesName, compare: p.compare}
	for _, one := range p.probes {
		s.runs += v.runsLeft(probesName+"/"+one.Name, p.inputs(one), 2) // It takes as long as two that have class-data archives.
	}
	return s, nil
}

func (p *probing) inputs(one probe.Probe) any { return []any{one, p.witnesses, p.names} }

func (p *probing) compare(ctx context.Context) (saved.Stage, error) {
	var modes []experiment.Mode
	for _, one := range p.probes {
		modes = append(modes, one.Mode)
	}
	for i, s := range []*side{p.older, p.candidate} {
		p.probers[i] = sync.OnceValues(func() (lab.Prober, error) { return s.lab.Prober(ctx, s.kit, modes) })
	}
	strays, err := p.excerpts(ctx)
	if err != nil {
		return saved.Stage{}, err
	}
	p.tell(strays)
	p.pairs = make([]probe.Pair, len(p.probes))
	err = p.each(func(i int) (err error) {
		if p.pairs[i], err = p.takePair(ctx, p.probes[i], p.probes[i].Name); err == nil {
			p.telling.Lock()
			defer p.telling.Unlock()
			p.tell(p.pairs[i].Strays(p.releases[0], p.releases[1]))
		}
		return err
	})
	if err != nil {
		return saved.Stage{}, err
	}
	// What only timing let the older release show, or kept the candidate from showing, is no change.
	doubted := probe.Compare(p.releases[0], p.releases[1], p.pairs).Doubted
	err = p.each(func(i int) error {
		if !slices.Contains(doubted, p.probes[i].Name) {
			return nil
		}
		again, err := p.takePair(ctx, p.pairs[i].Older.Probe, p.probes[i].Name+"-again")
		p.pairs[i] = p.pairs[i].With(again)
		return err
	})
	if err != nil {
		return saved.Stage{}, err
	}
	result := probe.Compare(p.releases[0], p.releases[1], p.pairs)
	changes := probe.WithStrays(append(result.Changes, p.learnAgain(ctx, result)...), strays)
	for i := range changes {
		changes[i].From.Root, changes[i].To.Root = p.older.folder(probesName), p.candidate.folder(probesName)
	}
	about := fmt.Sprintf("%d runs with marker values, which were followed to a field or a call for %d options", len(p.probes), result.Followed)
	return saved.Stage{About: about, Changes: changes, Compared: result.Compared}, nil
}

// excerpts finds the values that go astray in the methods that read them, also in those that no test job reaches.
func (p *probing) excerpts(ctx context.Context) ([]diff.Change, error) {
	probes := probe.PlanExcerpts(p.older.kit.Catalogue, p.candidate.kit.Catalogue)
	var samples [2][]probe.Sample
	var group errgroup.Group
	for i, s := range []*side{p.older, p.candidate} {
		group.Go(func() (err error) {
			samples[i], err = probe.Sampler{Own: p.releases[i], Older: p.releases[0]}.TakeExcerpts(probes, func(markers string) (string, error) {
				return s.lab.RunExcerpts(ctx, s.kit, markers)
			})
			for _, sample := range samples[i] {
				err = cmp.Or(err, p.out.WriteJSON(path.Join(s.folder(probesName), sample.Probe.Name, probe.SampleFile), sample))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return probe.StraysOf(p.releases[0], p.releases[1], samples[0], samples[1]), nil
}

func (p *probing) each(do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(p.candidate.lab.Jobs())
	for i := range p.probes {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// takePair runs a probe on the older release, and then, as it ran there, on the candidate.
func (p *probing) takePair(ctx context.Context, one probe.Probe, name string) (pair probe.Pair, err error) {
	if pair.Older, err = p.take(ctx, 0, one, name, probe.Sample{}); err == nil && pair.Older.Failure == "" {
		pair.Candidate, err = p.take(ctx, 1, pair.Older.Probe, name, pair.Older)
	}
	return pair, err
}

func (p *probing) take(ctx context.Context, on int, one probe.Probe, name string, expected probe.Sample) (sample probe.Sample, err error) {
	s := []*side{p.older, p.candidate}[on]
	sampler := probe.Sampler{Own: p.releases[on], Older: p.releases[0], Witnesses: p.witnesses, Run: func(one probe.Probe) (learn.Result, error) {
		run, err := p.probers[on]()
		if err != nil {
			return learn.Result{}, err
		}
		return run(ctx, fmt.Sprintf("Probe %s on Flink %s", name, s.kit.Flink.Label), one.Setup(s.kit.Catalogue), one.History)
	}}
	folder, err := s.obtain(ctx, probesName+"/"+name, p.inputs(one), func(dir string) (bool, error) {
		sample, err := sampler.Take(one, expected)
		if err != nil {
			return false, err
		}
		// A second run is there to rule out chance. A candidate that lost a marker would be a poor older side.
		isWhole := sample.Failure == "" && name == one.Name && (s.recalls || len(sample.Broke)+len(expected.Broke) == 0)
		return isWhole, evidence.Folder(dir).WriteJSON(probe.SampleFile, sample)
	})
	if err != nil {
		return sample, err
	}
	return sample, folder.ReadJSON(probe.SampleFile, &sample)
}

// learnAgain looks for other fields of the options whose own are gone from some process. One that gets none there is no longer in force.
func (p *probing) learnAgain(ctx context.Context, result probe.Result) (changes []diff.Change) {
	var keys []string
	for _, gone := range result.Gone {
		successor, _ := p.candidate.kit.Catalogue.Lookup(gone.Key)
		keys = append(keys, successor.Key)
	}
	learnt := p.candidate.lab.LearnOrNote(ctx, p.candidate.kit, slices.Compact(slices.Clone(keys)))
	for i, gone := range result.Gone {
		one, tried := learnt[keys[i]]
		one.Witnesses = slices.DeleteFunc(slices.Clone(one.Witnesses), func(w evidence.Witness) bool { return w.Role != gone.Role })
		if len(one.Witnesses) > 0 {
			result.Compared.Add(gone.Key, verdict.Held)
			continue
		}
		change := diff.Change{Key: gone.Key, Grade: verdict.Held, From: diff.Source{Flink: p.releases[0].Label}, To: diff.Source{Flink: p.releases[1].Label}}
		change = diff.NoLongerHeld(change, one, tried)
		change.Detail += "; the marker was what " + gone.InWords()
		changes = probe.WithStrays(changes, []diff.Change{change})
	}
	return changes
}
