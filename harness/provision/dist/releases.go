package dist

import (
	"context"
	"errors"
	"slices"

	"github.com/Masterminds/semver/v3"
)

// ReleasesBetween lists the releases after one Flink and before another, the oldest first.
// If pip cannot be asked, it lists those in the cache, and says why.
func (s Store) ReleasesBetween(ctx context.Context, older, newer Flink) (releases []string, whyCacheOnly error) {
	var published []string
	whyCacheOnly = errors.New("--offline keeps pip from listing Flink's releases")
	if !s.Offline {
		published, whyCacheOnly = publishedVersions(ctx)
	}
	var versions []*semver.Version
	for _, text := range slices.Concat(published, s.Cache.Keys(releaseKind)) {
		version, err := semver.StrictNewVersion(text)
		// A build of one's own comes after the release whose version it states.
		if err == nil && version.GreaterThan(older.Version) && version.LessThanEqual(newer.Version) && text != newer.Label {
			versions = append(versions, version)
		}
	}
	slices.SortFunc(versions, (*semver.Version).Compare)
	for _, version := range versions {
		releases = append(releases, version.Original())
	}
	return slices.Compact(releases), whyCacheOnly
}
