package lab

import (
	"context"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/provision/dist"
	"flinklab/harness/provision/kit"
)

// ReleasesBetween lists the releases between two Flinks, the oldest first. With an error, they are only those in the cache.
func (l *Lab) ReleasesBetween(ctx context.Context, older, newer *kit.Kit) ([]string, error) {
	return l.workshop.Store.ReleasesBetween(ctx, older.Flink, newer.Flink)
}

// ReleaseBefore is the newest release that is older than a Flink. A snapshot of a series comes after all its patches.
func (l *Lab) ReleaseBefore(ctx context.Context, k *kit.Kit) (string, error) {
	own := *k.Flink.Version
	if own.Prerelease() == "SNAPSHOT" && own.Patch() == 0 {
		own = own.IncMinor()
	}
	releases, unlisted := l.workshop.Store.ReleasesBetween(ctx, dist.Flink{Version: &semver.Version{}}, dist.Flink{Version: &own, Label: own.String()})
	if len(releases) == 0 {
		return "", errors.Join(unlisted, fmt.Errorf("no release before Flink %s was found", k.Flink.Label))
	}
	if unlisted != nil {
		l.Note("Only the cache was searched for the release before the candidate.")
	}
	return releases[len(releases)-1], nil
}
