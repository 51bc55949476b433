package sandbox_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func assertGone(t *testing.T, box sandbox.Sandbox) {
	t.Helper()
	_, err := box.Exec(t.Context(), bash("true"))
	require.ErrorIs(t, err, sandbox.ErrGone)
	require.ErrorIs(t, box.Write(t.Context(), sandbox.File{Path: "/work/late"}), sandbox.ErrGone)
}

func TestCloseLeavesNothing(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		box, daemon := start(t, open(t, name)), rand.Text()
		sh(t, box, daemonScript+"\nmkdir -p shut/in; chmod 0 shut/in shut /tmp", daemon)
		result := linger(t.Context(), t, box)
		require.True(t, exists(t, sandbox.Place(box)))
		if name == sandbox.Local {
			require.Eventually(t, func() bool { return runs(daemon) }, patience, tick)
		}

		require.NoError(t, box.Close())
		assert.False(t, runs(daemon))
		assert.False(t, exists(t, sandbox.Place(box)))
		require.ErrorIs(t, result(), sandbox.ErrGone)
		assertGone(t, box)
		_, err := readAll(t, box, sandbox.Work)
		assert.ErrorIs(t, err, sandbox.ErrGone)
	})
}

func TestSandboxKilledUnderExec(t *testing.T) {
	eachSandbox(t, func(t *testing.T, box sandbox.Sandbox) {
		result := linger(t.Context(), t, box)
		sandbox.Kill(t, box)
		require.ErrorIs(t, result(), sandbox.ErrGone)
		assertGone(t, box)
	})
}

func TestKilledOwnerLeavesNothing(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		victim := startOwner(t, name)
		require.NoError(t, victim.Process.Kill())
		_ = victim.Wait()
		require.Eventually(t, func() bool { return !runs(victim.daemon) }, patience, tick)
		if name == sandbox.Local {
			removed, err := sandbox.Clean(t.Context())
			require.NoError(t, err)
			assert.Contains(t, removed, victim.place)
		}
		require.Eventually(t, func() bool { return !exists(t, victim.place) }, patience, tick)
	})
}

func TestCtrlCReachesOnlyTheOwner(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		harness := startOwner(t, name)
		require.NoError(t, syscall.Kill(-harness.Process.Pid, syscall.SIGINT))
		require.True(t, harness.said.Scan())
		assert.Equal(t, "0 <nil>", harness.said.Text())
	})
}

func TestCleanSparesTheLivingAndTheForeign(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	foreign := []string{filepath.Join(parent, "flinklab-sandbox-notes"), filepath.Join(parent, "other")}
	for _, dir := range foreign {
		require.NoError(t, os.Mkdir(dir, 0o755))
	}
	require.NoError(t, os.WriteFile(filepath.Join(parent, "other", "flinklab-owner.lock"), nil, 0o644))
	require.NoError(t, os.Symlink("other", filepath.Join(parent, "flinklab-sandbox-link")))

	eachSandbox(t, func(t *testing.T, box sandbox.Sandbox) {
		other := startOwner(t, filepath.Base(t.Name()))
		_, err := sandbox.Clean(t.Context())
		require.NoError(t, err)
		sh(t, box, "touch /work/still-here")
		for _, place := range append(foreign, other.place, filepath.Join(parent, "flinklab-sandbox-link")) {
			assert.True(t, exists(t, place), place)
		}
	})
}
