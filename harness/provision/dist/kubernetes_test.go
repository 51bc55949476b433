package dist

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCondaIsToldOfAGlibc(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("conda-forge has no build for this machine")
	}
	s := newStore(t)
	install(t, "micromamba", `echo "solving for glibc $CONDA_OVERRIDE_GLIBC"; exit 1`)
	_, err := s.Kubernetes(t.Context())
	assert.ErrorContains(t, err, "solving for glibc 2.")
}

func TestOnArmTheProgramsHaveToBeNamed(t *testing.T) {
	newStore(t)
	install(t, "micromamba", "")
	_, err := findConda("arm64")
	assert.ErrorContains(t, err, "no build of them for arm64: name a folder with their builds for Linux with --kubernetes")
}
