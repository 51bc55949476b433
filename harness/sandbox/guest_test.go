package sandbox_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func TestDockerGuestHasItsOwnFilesAndTheSandboxsLoopback(t *testing.T) {
	sandboxtest.NeedDocker(t)
	const image = "flinklab-base"
	ctx := t.Context()
	if _, err := sandbox.FindImage(ctx, image); err != nil {
		t.Skipf("NOT TESTED: %v", err)
	}
	runtime, err := sandbox.Open(ctx, sandbox.Options{Runtime: sandbox.Docker, Offline: true})
	require.NoError(t, err)
	box, err := runtime.Start(ctx)
	require.NoError(t, err)
	defer func() { _ = box.Close() }()
	host := box.(sandbox.Host)
	store, err := host.Store(ctx)
	require.NoError(t, err)
	require.NoError(t, store.Write(ctx, sandbox.File{Path: "/work/fixed", Content: []byte("a")}, sandbox.File{Path: "/work/open/file"}))
	output := func(in sandbox.Sandbox, script string) string {
		var text strings.Builder
		_, err := in.Exec(ctx, sandbox.Command{Args: []string{"bash", "-c", script}, Stdout: &text, Stderr: &text})
		require.NoError(t, err)
		return text.String()
	}

	guest, err := host.Join(ctx, image, "", []sandbox.Bind{{Source: "/work/fixed", Target: "/etc/fixed", ReadOnly: true}, {Source: "/work/open", Target: "/data"}})
	require.NoError(t, err)
	assert.Contains(t, output(guest, "echo b >/etc/fixed"), "Read-only file system")
	assert.Empty(t, output(guest, "touch /etc/own /work/shared && ln -s /work/fixed /data/link"))
	assert.Equal(t, "/work/shared\n", output(box, "ls /work/shared /etc/own 2>/dev/null"))
	assert.Equal(t, output(box, "readlink /proc/self/ns/net"), output(guest, "readlink /proc/self/ns/net"))

	_, err = host.Join(ctx, image, "", []sandbox.Bind{{Source: "/work/open/link", Target: "/data"}})
	require.ErrorContains(t, err, "is a link")
	_, err = host.Join(ctx, "example.invalid/absent", "", nil)
	require.ErrorIs(t, err, sandbox.ErrNoImage)

	require.NoError(t, box.Close())
	_, err = guest.Exec(ctx, sandbox.Command{Args: []string{"true"}})
	assert.ErrorIs(t, err, sandbox.ErrGone)
}
