package main

import (
	"errors"
	"os"

	"flinklab/harness/provision/cache/cachetest"
)

// snapshots times explain with and without snapshots, and what it takes to learn that submission's options.
func (b *bench) snapshots() error {
	args := append([]string{"--runtime", "local"}, b.submission...)
	with, without := b.warm("explain", args...), b.warm("explain", append([]string{"--no-snapshots"}, args...)...)
	b.row("`explain` with snapshots", "1.3 times", "%.1f s against %.1f s, %.2f times", with, without, with/without)
	learning := b.unlearnt(func() cost { return b.run("explain", args...) }) - with
	b.row("Learning its options", "6 such runs", "%.0f s, %.1f such runs", learning, learning/with)
	return nil
}

// learning times how long it takes to learn a whole release.
func (b *bench) learning() error {
	fetch := []string{"fetch", "--runtime", "local", "--mode", "standalone", flink}
	b.flinklab(fetch...)
	b.row("Learning a whole release", "16 min", "%.1f min", b.unlearnt(func() cost { return b.flinklab(append(fetch, "--learn")...) })/60)
	return nil
}

// unlearnt times something with a cache that has no witnesses.
func (b *bench) unlearnt(run func() cost) (seconds float64) {
	dir, shared := b.newFolder("cache"), os.Getenv("FLINKLAB_CACHE")
	b.must(errors.Join(cachetest.Unlearnt(dir), os.Setenv("FLINKLAB_CACHE", dir)))
	defer func() { b.must(os.Setenv("FLINKLAB_CACHE", shared)) }()
	return run().seconds
}
