package sandbox_test

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
	"flinklab/harness/text/progress"
)

type steps struct {
	progress.Silent
	mutex  sync.Mutex
	titles []string
}

func (s *steps) Step(title string) func(error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.titles = append(s.titles, title)
	return func(error) {}
}

func inspect(t *testing.T, box sandbox.Sandbox) container.InspectResponse {
	t.Helper()
	found, err := sandbox.Inspect(t, sandbox.Place(box))
	require.NoError(t, err)
	return found
}

func TestDockerBuildsEachLayerOnce(t *testing.T) {
	sandboxtest.NeedDocker(t)
	var built steps
	runtime, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: sandbox.Docker, Offline: true, Progress: &built})
	require.NoError(t, err)
	large := folder(t, sandbox.Docker, "/opt/large", "large ")
	stranger := open(t, sandbox.Docker) // shares no lock, like another process

	var group sync.WaitGroup
	for content, builder := range map[string]sandbox.Runtime{"a": runtime, "b": runtime, "c": stranger} {
		small := folder(t, sandbox.Docker, "/opt/small", content)
		group.Go(func() {
			t.Run(content, func(t *testing.T) {
				assert.Equal(t, "large "+content, sh(t, start(t, builder, large, small), "cat /opt/large/file /opt/small/file"))
			})
		})
	}
	group.Wait()
	box := start(t, runtime, large)
	assert.LessOrEqual(t, strings.Count(strings.Join(built.titles, ""), "/opt/large"), 1)
	assert.Equal(t, 2, strings.Count(strings.Join(built.titles, ""), "/opt/small"))
	assert.Equal(t, "large", sh(t, box, "cat /opt/*/file"))
}

func TestDockerRemovesOnlyUnusedImages(t *testing.T) {
	sandboxtest.NeedDocker(t)
	runtime, mount := open(t, sandbox.Docker), folder(t, sandbox.Docker, "/opt/x", "x")
	box := start(t, runtime, mount)
	found := inspect(t, box)
	assert.Empty(t, sandbox.RemoveImagesOf(t, mount.Key))
	require.NoError(t, box.Close())

	volumes, err := sandbox.API(t).VolumeList(t.Context(), client.VolumeListOptions{
		Filters: client.Filters{}.Add("name", found.Mounts[0].Name, found.Mounts[1].Name),
	})
	require.NoError(t, err)
	assert.Empty(t, volumes.Items)
	assert.Equal(t, []string{"image " + found.Image[len("sha256:"):][:12]}, sandbox.RemoveImagesOf(t, mount.Key))
	assert.Equal(t, "x", sh(t, start(t, runtime, mount), "cat /opt/x/file"), "it is built again")
}

// commit makes an image of a user's own, with the given mount and Dockerfile instructions.
func commit(t *testing.T, mount sandbox.Mount, changes ...string) string {
	t.Helper()
	box, name := start(t, open(t, sandbox.Docker), mount), "flinklab-test:"+strings.ToLower(rand.Text())
	_, err := sandbox.API(t).ContainerCommit(t.Context(), sandbox.Place(box), client.ContainerCommitOptions{Reference: name, Changes: changes})
	require.NoError(t, err)
	require.NoError(t, box.Close())
	t.Cleanup(func() {
		api, ctx := sandbox.API(t), context.Background()
		derived, err := api.ImageList(ctx, client.ImageListOptions{Filters: client.Filters{}.Add("label", "flinklab.owner").Add("since", name)})
		require.NoError(t, err)
		for _, image := range derived.Items {
			_, _ = api.ImageRemove(ctx, image.ID, client.ImageRemoveOptions{PruneChildren: true})
		}
		_, err = api.ImageRemove(ctx, name, client.ImageRemoveOptions{PruneChildren: true})
		require.NoError(t, err)
	})
	return name
}

func TestDockerOverridesTheImage(t *testing.T) {
	sandboxtest.NeedDocker(t)
	mount := folder(t, sandbox.Docker, "/opt/x", "")
	image := commit(t, mount, "USER 1234", `ENTRYPOINT ["false"]`, `CMD ["x"]`, "EXPOSE 8081", "ENV FLINK_HOME=/x LC_ALL=xx_XX")
	assert.Empty(t, sandbox.RemoveImagesOf(t, mount.Key), "the image is the user's")
	t.Setenv("FLINKLAB_IMAGE", image)
	box := start(t, open(t, sandbox.Docker))
	assert.Equal(t, "0 unset", sh(t, box, `echo "$UID ${FLINK_HOME-unset}"; test -e /opt/x/file`))
	host := inspect(t, box).HostConfig
	assert.Empty(t, host.PortBindings)
	assert.Empty(t, host.Binds)
	assert.True(t, host.NetworkMode.IsNone())
}

func TestDockerRefusesUnfitImages(t *testing.T) {
	sandboxtest.NeedDocker(t)
	_, err := sandbox.Open(t.Context(), sandbox.Options{Image: "flinklab-test:absent", Offline: true})
	require.ErrorIs(t, err, sandbox.ErrNoImage)

	mount := folder(t, sandbox.Docker, "/opt/jre", "")
	for _, program := range []string{"bash", "cat", "env"} {
		require.NoError(t, os.Symlink("/usr/bin/"+program, filepath.Join(mount.Host, program)))
	}
	image := commit(t, mount, "ENV PATH=/opt/jre JAVA_HOME=/opt/jre")
	_, err = sandbox.Open(t.Context(), sandbox.Options{Image: image, Offline: true})
	require.ErrorContains(t, err, "it has no javac")

	_, err = sandbox.CopyFlinkFromImage(t.Context(), image, true)
	require.ErrorContains(t, err, "has no folder /opt/flink")
}

func TestDockerCopiesFlinkFromAnImage(t *testing.T) {
	sandboxtest.NeedDocker(t)
	mount := folder(t, sandbox.Docker, "/opt/apache", "")
	require.NoError(t, os.CopyFS(filepath.Join(mount.Host, "flink-9"), os.DirFS(folder(t, sandbox.Local, "", "").Host)))
	require.NoError(t, os.Symlink("flink-9", filepath.Join(mount.Host, "current")))
	image := commit(t, mount, "ENV FLINK_HOME=/opt/apache/current/")

	stream, err := sandbox.CopyFlinkFromImage(t.Context(), image, true)
	require.NoError(t, err)
	var names []string
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		names = append(names, header.Name)
	}
	require.NoError(t, stream.Close())
	assert.Equal(t, []string{"flink-9/", "flink-9/file"}, names)

	id, err := sandbox.ImageID(t.Context(), image, true)
	require.NoError(t, err)
	left, err := sandbox.API(t).ContainerList(t.Context(), client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("ancestor", id)})
	require.NoError(t, err)
	assert.Empty(t, left.Items)
}

// A harness that dies between creating a container and starting it leaves one behind.
func TestDockerCleanRemovesUnstartedContainers(t *testing.T) {
	sandboxtest.NeedDocker(t)
	t.Setenv("TMPDIR", t.TempDir())
	api, image := sandbox.API(t), inspect(t, start(t, open(t, sandbox.Docker))).Image
	create := func(prefix, owner string) string {
		name := prefix + rand.Text()
		_, err := api.ContainerCreate(t.Context(), client.ContainerCreateOptions{
			Name:       name,
			Config:     &container.Config{Image: image, Cmd: []string{"true"}, Labels: map[string]string{"flinklab.owner": owner}},
			HostConfig: &container.HostConfig{NetworkMode: "none"},
		})
		require.NoError(t, err)
		t.Cleanup(func() { _, _ = api.ContainerRemove(context.Background(), name, client.ContainerRemoveOptions{}) })
		return name
	}
	ended := exec.Command("true")
	require.NoError(t, ended.Run())
	dead := sandbox.OwnerOf(ended.Process.Pid)
	spared := []string{create("flinklab-sandbox-", sandbox.OwnerOf(os.Getpid())), create("flinklab-sandbox-", "1@elsewhere"), create("foreign-", dead)}
	left := create("flinklab-sandbox-", dead)

	_, err := sandbox.Clean(t.Context())
	require.NoError(t, err)
	assert.False(t, exists(t, left))
	assert.False(t, slices.ContainsFunc(spared, func(name string) bool { return !exists(t, name) }))
}

func TestDockerEngineGoesAway(t *testing.T) {
	sandboxtest.NeedDocker(t)
	var id string
	t.Run("cut", func(t *testing.T) {
		host, cut := sandboxtest.Proxy(t)
		t.Setenv("DOCKER_HOST", host)
		runtime := open(t, sandbox.Docker)
		box := start(t, runtime)
		id = sandbox.Place(box)
		sh(t, box, "truncate -s 64M log")
		result := linger(t.Context(), t, box)

		err := box.Read(t.Context(), sandbox.Work, func(_ string, content io.Reader) error {
			cut()
			_, err := io.Copy(io.Discard, content)
			return err
		})
		require.ErrorIs(t, err, sandbox.ErrGone)
		require.ErrorIs(t, result(), sandbox.ErrGone)
		assertGone(t, box)
		_, err = runtime.Start(t.Context())
		require.Error(t, err)
	})
	require.Eventually(t, func() bool { return !exists(t, id) }, patience, tick)
}
