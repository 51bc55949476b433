package main

import (
	"errors"
	"os"
	"slices"

	"flinklab/harness/provision/cache/cachetest"
)

// snapshots times explain with and without snapshots, and what it takes to learn that submission's options.
func (b *bench) snapshots() error {
	explain := func(flags ...string) func() (cost, error) {
		return func() (cost, error) {
			return b.flinklab(slices.Concat([]string{"explain", "--runtime", "local", "--out", b.newFolder("explain")}, flags, b.submission)...)
		}
	}
	if _, err := explain()(); err != nil { // warms the cache
		return err
	}
	without, withoutErr := median(explain("--no-snapshots"))
	with, withErr := median(explain())
	if err := errors.Join(withoutErr, withErr); err != nil {
		return err
	}
	row("`explain` with snapshots", "1.3 times", "%.1f s against %.1f s, %.2f times", with.seconds, without.seconds, with.seconds/without.seconds)
	first, err := b.unlearnt(explain())
	if err == nil {
		learning := first.seconds - with.seconds
		row("Learning its options", "6 such runs", "%.0f s, %.1f such runs", learning, learning/with.seconds)
	}
	return err
}

// learning times how long it takes to learn a whole release.
func (b *bench) learning() error {
	fetch := []string{"fetch", "--runtime", "local", "--mode", "standalone", flink}
	if _, err := b.flinklab(fetch...); err != nil {
		return err
	}
	all, err := b.unlearnt(func() (cost, error) { return b.flinklab(append(fetch, "--learn")...) })
	if err == nil {
		row("Learning a whole release", "16 min", "%.1f min", all.seconds/60)
	}
	return err
}

// unlearnt runs something with a cache that has no witnesses.
func (b *bench) unlearnt(run func() (cost, error)) (_ cost, err error) {
	dir, shared := b.newFolder("cache"), os.Getenv("FLINKLAB_CACHE")
	if err := errors.Join(cachetest.Unlearnt(dir), os.Setenv("FLINKLAB_CACHE", dir)); err != nil {
		return cost{}, err
	}
	defer func() { err = errors.Join(err, os.Setenv("FLINKLAB_CACHE", shared)) }()
	return run()
}
