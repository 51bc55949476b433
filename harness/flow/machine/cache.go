package machine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/cache"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/lab"
	"flinklab/harness/sandbox"
)

// Fetch fills the cache for these Flinks and modes, or with none for every mode that the machine can get.
// It gives a name and a folder for each thing fetched, even after an error.
func Fetch(ctx context.Context, l *lab.Lab, flinks []string, modes []experiment.Mode) (fetched []string, err error) {
	if len(modes) == 0 {
		modes = l.Usable()
	}
	if err := l.Preflight(flinks, modes...); err != nil {
		return nil, err
	}
	var addons []string // They are the same for every Flink.
	for _, spec := range flinks {
		k, err := l.Open(ctx, spec)
		if err == nil {
			err = l.Fetch(ctx, k, modes...)
		}
		if err != nil {
			return append(fetched, addons...), err
		}
		fetched, addons = append(fetched, k.Flink.Label+" "+k.Flink.Home), nil
		for _, addon := range slices.SortedFunc(maps.Values(k.Addons), func(a, b kit.Addon) int { return strings.Compare(a.Name, b.Name) }) {
			addons = append(addons, addon.Name+"-"+addon.Version+" "+addon.Dir)
		}
	}
	return append(fetched, addons...), nil
}

// Clean removes what killed runs left behind and, if asked, the cache and its images. It goes on after an error.
func Clean(ctx context.Context, emptyCache bool) (removed []string, err error) {
	store, err := cache.Open()
	if err != nil {
		return nil, err
	}
	note := func(gone []string, failure error) {
		removed, err = slices.Concat(removed, gone), errors.Join(err, failure)
	}
	note(sandbox.Clean(ctx))
	note(store.Sweep())
	if emptyCache {
		note(store.Purge())
		// An entry that is left belongs to a live run, which still needs the images.
		if !store.HasEntries() {
			note(sandbox.RemoveImages(ctx))
		}
	}
	return removed, err
}
