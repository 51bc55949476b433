package lab

import (
	"context"

	"flinklab/harness/provision/kit"
)

// ReleasesBetween lists the releases between two Flinks, the oldest first. With an error, they are only those in the cache.
func (l *Lab) ReleasesBetween(ctx context.Context, older, newer *kit.Kit) ([]string, error) {
	return l.workshop.Store.ReleasesBetween(ctx, older.Flink, newer.Flink)
}
