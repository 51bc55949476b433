package sandbox_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func withoutEngine(t *testing.T) {
	t.Helper()
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none"))
}

func TestOpenNamesTheFix(t *testing.T) {
	withoutEngine(t)
	for want, options := range map[string]sandbox.Options{
		"use auto, docker or local":    {Runtime: "podman"},
		"give only one":                {Image: "a", JavaHome: "/b"},
		"--image is for the docker":    {Runtime: sandbox.Local, Image: "a"},
		"--java-home is for the local": {Runtime: sandbox.Docker, JavaHome: "/b"},
		"no Docker engine answers":     {Runtime: sandbox.Docker},
		"DOCKER_HOST":                  {Image: "a"},
	} {
		options.Offline = true
		_, err := sandbox.Open(t.Context(), options)
		assert.ErrorContains(t, err, want)
	}
}

func TestAutoPrefersAnEngine(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		if name == sandbox.Local {
			withoutEngine(t)
		}
		assert.Equal(t, name, open(t, sandbox.Auto).Name())
	})
}

func TestNoEngineHasNoImages(t *testing.T) {
	withoutEngine(t)
	removed, err := sandbox.RemoveImages(t.Context())
	require.NoError(t, err)
	assert.Empty(t, removed)
}
