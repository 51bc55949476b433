// Package sandboxtest runs a test on every sandbox runtime that the machine has.
package sandboxtest

import (
	"context"
	"errors"
	"os"
	"runtime"
	"testing"

	"flinklab/harness/provision/cache"
	"flinklab/harness/provision/dist"
	"flinklab/harness/sandbox"
)

// EachRuntime runs test as the subtests "local" and "docker". TestMain must call sandbox.Init.
func EachRuntime(t *testing.T, test func(t *testing.T, runtime string)) {
	t.Helper()
	t.Run(sandbox.Local, func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("the local runtime needs Linux")
		}
		test(t, sandbox.Local)
	})
	t.Run(sandbox.Docker, func(t *testing.T) {
		NeedDocker(t)
		test(t, sandbox.Docker)
	})
}

// NeedDocker skips the test where there is no engine or no base image; it pulls nothing.
// With FLINKLAB_REQUIRE_DOCKER=1 it fails the test instead.
func NeedDocker(t *testing.T) {
	t.Helper()
	_, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: sandbox.Docker, Offline: true})
	if err == nil {
		return
	}
	absent := errors.Is(err, sandbox.ErrNoEngine) || errors.Is(err, sandbox.ErrNoImage)
	if !absent || os.Getenv("FLINKLAB_REQUIRE_DOCKER") == "1" {
		t.Fatalf("the docker runtime does not work: %v", err)
	}
	t.Skipf("NOT TESTED on docker: %v", err)
}

// LacksKubernetes says why the programs of a control plane cannot be had, if they cannot.
func LacksKubernetes() error {
	store, err := cache.Open()
	if err == nil {
		_, err = dist.Store{Cache: store}.CheckKubernetes(context.Background())
	}
	return err
}

// NeedKubernetes skips the test where those programs cannot be had. With FLINKLAB_REQUIRE_KUBERNETES=1 it fails the test instead.
func NeedKubernetes(t *testing.T) {
	t.Helper()
	err := LacksKubernetes()
	if err != nil && os.Getenv("FLINKLAB_REQUIRE_KUBERNETES") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("NOT TESTED on Kubernetes: %v", err)
	}
}
