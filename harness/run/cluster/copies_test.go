package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

func openRuntime(t *testing.T, name string) sandbox.Runtime {
	t.Helper()
	runtime, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: name, Offline: true})
	require.NoError(t, err)
	return runtime
}

func TestCopiesAreFoundByTheirPathsOnTheHost(t *testing.T) {
	// One lies where a sandbox can write anyway, and one where it cannot.
	outside, err := os.MkdirTemp("/var/tmp", "flinklab-test-") //nolint:usetesting // t.TempDir lies in /tmp
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(outside)) })
	inside := t.TempDir()
	require.NoError(t, os.Mkdir(outside+"/empty", 0o755))
	first, second := filepath.Join(outside, "a $b"), filepath.Join(inside, "c")
	require.NoError(t, os.WriteFile(first, []byte("one"), 0o400))
	require.NoError(t, os.WriteFile(second, []byte("two"), 0o644))
	job := experiment.UserJob{Copies: []string{outside + "/", second}, Dir: inside}

	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		r := &Recipe{Kit: &kit.Kit{Runtime: openRuntime(t, name)}, job: experiment.Job{UserJob: job}}
		box, err := r.Kit.Runtime.Start(t.Context(), r.mounts()...)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, box.Close()) })
		require.NoError(t, (&host{box: box}).copyInputs(t.Context(), job))

		var output strings.Builder
		code, err := box.Exec(t.Context(), sandbox.Command{
			Args: []string{"bash", "-c", `cat "$1" "$2" c && test -d "$3/empty" && echo changed >"$1"`, "test", first, second, outside},
			Dir:  standin.CopyDir + inside, Stdout: &output, Stderr: &output,
		})
		require.NoError(t, err)
		assert.Zero(t, code)
		assert.Equal(t, "onetwotwo", output.String())
		original, err := os.ReadFile(first)
		require.NoError(t, err)
		assert.Equal(t, "one", string(original))
	})
}
