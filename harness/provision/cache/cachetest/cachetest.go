// Package cachetest makes caches for tests and benchmarks.
package cachetest

import (
	"os"
	"path/filepath"

	"flinklab/harness/provision/cache"
)

// Unlearnt makes a cache in dir that shares the user's downloads and builds, but has no memos, and so no witnesses.
func Unlearnt(dir string) error {
	shared, err := cache.Open()
	if err != nil {
		return err
	}
	kinds, _ := filepath.Glob(filepath.Join(shared.Dir(), "flinklab-v*", "*")) // The pattern is well-formed.
	for _, kind := range kinds {
		own := filepath.Join(dir, filepath.Base(filepath.Dir(kind)))
		if err := os.MkdirAll(own, 0o755); err != nil {
			return err
		}
		if name := filepath.Base(kind); name != "memos" {
			if err := os.Symlink(kind, filepath.Join(own, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
