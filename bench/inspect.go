package main

import (
	"net/http/httptest"

	"flinklab/harness/provision/cache"
	"flinklab/harness/provision/dist"
	"flinklab/harness/run/rest/resttest"
)

// inspect times the whole command on a real session, and on a fake that repeats its TaskManagers.
func (b *bench) inspect() error {
	store, err := cache.Open()
	if err != nil {
		return err
	}
	release, err := dist.Store{Cache: store}.Flink(b.ctx, flink)
	if err != nil {
		return err
	}
	cluster, err := resttest.Start(b.ctx, release, b.newFolder("cluster"))
	if err != nil {
		return err
	}
	defer cluster.Close()
	fake := httptest.NewServer(resttest.NewFake().WithTaskManagers(1000))
	defer fake.Close()
	for _, target := range []struct{ work, url, limit string }{
		{"`inspect` on a session with 2 TaskManagers and 2 jobs", cluster.URL, "under 2 s"},
		{"`inspect` on a fake with 1,000 TaskManagers", fake.URL, "under 150 MB"},
	} {
		took := median(func() cost { return b.run("inspect", target.url) })
		b.row(target.work, target.limit, "%.2f s, %.0f MB", took.seconds, took.megabytes)
	}
	return nil
}
