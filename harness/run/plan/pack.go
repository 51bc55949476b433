package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// footprint is what a case touches. Two cases can share a submission if they agree on all that both touch.
type footprint struct {
	// frame must be equal for two cases to share a submission. If a case could affect any setting, its frame is its whole setup.
	frame string
	job   experiment.TestJob
	// settings holds the case's values for each setting that it gives, watches or depends on.
	settings map[string]string
	// layers is the combination under test. Cases with the same one tend to start the same cluster.
	layers string
}

func footprintOf(c experiment.Case, catalogue *setting.Catalogue) footprint {
	// Above this, parallelism moves the default of max parallelism, and needs more of the cluster.
	const modestParallelism = 32
	setup := c.Setup
	f := footprint{job: setup.TestJob, settings: map[string]string{}, layers: c.Combination}
	alone := c.Refused != "" || setup.Trace || !setup.Job().Shareable || setup.Action != "" || setup.Environment != "" ||
		len(setup.Files)+len(setup.Args)+len(setup.ProgramArgs) > 0
	for _, key := range setup.Named {
		subject := witness.Resolve(key, catalogue, setup.Mode)
		if subject.Entry == nil || subject.Entry.Sweeping {
			alone = true
			continue
		}
		given := subject.Given(setup.Values)
		f.settings[subject.Name] = experiment.Setup{Values: given}.Fingerprint()
		for _, value := range given {
			n, _ := strconv.Atoi(subject.Canonical(value.Text))
			alone = alone || (subject.Name == witness.Parallelism && n > modestParallelism) || value.Key == witness.OverridesKey
		}
	}
	for _, watch := range c.Watches {
		if entry := witness.Resolve(watch.Key, catalogue, setup.Mode).Entry; entry != nil {
			// Flink is likely to refuse, and the cases that shared the submission would then have to run again.
			alone = alone || (c.MayNotRun && entry.Required)
			for _, name := range entry.ShapedBy {
				f.settings[name] = cmp.Or(f.settings[name], "as in the stock file")
			}
		}
	}
	f.frame = experiment.Digest([]any{c.Flink, setup.Mode, setup.Platform, setup.Submitter().Title})
	if alone {
		f.frame = c.Flink + setup.Fingerprint()
	}
	return f
}

func (f footprint) admits(other footprint) bool {
	if f.job != other.job && f.job != "" && other.job != "" {
		return false
	}
	for name, given := range other.settings {
		if own, touched := f.settings[name]; touched && own != given {
			return false
		}
	}
	return true
}

// bin is a submission that more cases may join.
type bin struct {
	footprint
	*Submission
}

// pack puts cases that cannot affect each other into the same submission.
func pack(cases []experiment.Case, catalogue *setting.Catalogue) []*Submission {
	// Looking further back would make planning quadratic, and gain little.
	const lookBack = 200
	var submissions []*Submission
	bins := map[string][]*bin{}
	for _, c := range inPackingOrder(cases) {
		f := footprintOf(c, catalogue)
		open := bins[f.frame][max(0, len(bins[f.frame])-lookBack):]
		at := slices.IndexFunc(open, func(b *bin) bool { return b.layers == f.layers && b.admits(f) })
		if at < 0 {
			at = slices.IndexFunc(open, func(b *bin) bool { return b.admits(f) })
		}
		if at >= 0 {
			open[at].add(c, f, catalogue)
			continue
		}
		submissions = append(submissions, &Submission{Setup: c.Setup, Cases: []experiment.Case{c}})
		bins[f.frame] = append(bins[f.frame], &bin{f, submissions[len(submissions)-1]})
	}
	return submissions
}

// inPackingOrder puts the scenarios with the most cases first, since each of their cases needs a submission anyway.
// Among equals, those that can use any test job go last, so that they can join the others.
func inPackingOrder(cases []experiment.Case) []experiment.Case {
	family := func(c experiment.Case) [3]any { return [3]any{c.Scenario, c.Setup.Mode, c.Control} }
	sizes := map[[3]any]int{}
	for _, c := range cases {
		sizes[family(c)]++
	}
	return slices.SortedStableFunc(slices.Values(cases), func(a, b experiment.Case) int {
		return cmp.Or(sizes[family(b)]-sizes[family(a)], min(len(b.Setup.TestJob), 1)-min(len(a.Setup.TestJob), 1))
	})
}

func (b *bin) add(c experiment.Case, f footprint, catalogue *setting.Catalogue) {
	b.Cases = append(b.Cases, c)
	if c.Setup.Fingerprint() != b.Setup.Fingerprint() {
		// If both cases give a setting, they give the same values, so one copy is enough.
		fresh := slices.DeleteFunc(slices.Clone(c.Setup.Values), func(v experiment.Value) bool {
			_, given := b.settings[witness.Resolve(v.Key, catalogue, c.Setup.Mode).Name]
			return given
		})
		b.Setup.Values = slices.Concat(b.Setup.Values, fresh)
		b.Setup.Named = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Setup.Named, c.Setup.Named))))
	}
	b.job = cmp.Or(b.job, f.job)
	b.Setup.TestJob = b.job
	maps.Copy(b.settings, f.settings)
}
