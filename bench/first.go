package main

import (
	"os"
	"path/filepath"

	"flinklab/harness/provision/cache/cachetest"
)

// firstExplain times explain with a cache that has the release and its catalogue, and nothing that is built for it.
func (b *bench) firstExplain() error {
	args := []string{"--runtime", "local", "--conf", b.write(map[string]string{"config.yaml": cleanConf})}
	warm, dir := b.warm("explain", args...), b.newFolder("cache")
	b.must(cachetest.Unlearnt(dir))
	for _, kind := range []string{"archive", "ask", "jobs"} {
		links, _ := filepath.Glob(filepath.Join(dir, "*", kind)) // The pattern is well-formed.
		for _, link := range links {
			b.must(os.Remove(link))
		}
	}
	usual := os.Getenv("FLINKLAB_CACHE")
	b.must(os.Setenv("FLINKLAB_CACHE", dir))
	first := b.run("explain", args...).seconds
	b.row("The first `explain` on a fetched release", "2 times", "%.1f s against %.1f s warm, %.1f times", first, warm, first/warm)
	return os.Setenv("FLINKLAB_CACHE", usual)
}
