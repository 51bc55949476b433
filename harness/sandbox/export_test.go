package sandbox

import (
	"context"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/require"
)

var OwnerOf = ownerOf

func (s *dockerSandbox) place() string { return s.id }

// Place is a sandbox's scratch folder or container.
func Place(box Sandbox) string { return box.(interface{ place() string }).place() }

func API(t *testing.T) client.APIClient {
	t.Helper()
	e, err := connect(context.Background())
	require.NoError(t, err)
	return e.api
}

func Inspect(t *testing.T, id string) (container.InspectResponse, error) {
	t.Helper()
	found, err := API(t).ContainerInspect(context.Background(), id, client.ContainerInspectOptions{})
	return found.Container, err
}

// RemoveImagesOf is RemoveImages for one mount, so that tests spare the images of real runs.
func RemoveImagesOf(t *testing.T, key string) []string {
	t.Helper()
	removed, err := (&engine{api: API(t)}).removeImages(context.Background(), contentLabel+"="+digest(key))
	require.NoError(t, err)
	return removed
}

func (s *dockerSandbox) kill() error {
	_, err := s.engine.api.ContainerKill(context.Background(), s.id, client.ContainerKillOptions{})
	return err
}

// Kill ends a sandbox behind its owner's back.
func Kill(t *testing.T, box Sandbox) {
	t.Helper()
	require.NoError(t, box.(interface{ kill() error }).kill())
}
