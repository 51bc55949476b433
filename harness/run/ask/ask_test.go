package ask

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

// The package intake tests the answers of real Flinks. Here a shell stands in for the JVM, to inject faults.

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

func TestAFaultEndsTheWaitForAnAnswer(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		runtime, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: name, Offline: true})
		require.NoError(t, err)
		askShell := func(ctx context.Context, script string, timeout time.Duration) error {
			box, err := runtime.Start(t.Context())
			require.NoError(t, err)
			classes := start(ctx, box, sandbox.Command{Args: []string{"bash", "-c", script}}, timeout)
			defer func() { assert.NoError(t, classes.Close()) }()
			// The question is larger than a pipe holds.
			_, err = classes.Folder(conffile.Files{"config.yaml": make([]byte, 1<<20)})
			return err
		}

		assert.NoError(t, askShell(t.Context(), `head -n 1 >/dev/null; echo '{"read": "config.yaml"}'; sleep 60`, time.Minute))

		err = askShell(t.Context(), "echo no class >&2; exit 3", time.Minute)
		assert.ErrorAs(t, err, &Error{})
		assert.ErrorContains(t, err, "code 3:\nno class")

		assert.ErrorContains(t, askShell(t.Context(), "sleep 60", 100*time.Millisecond), "--timeout")

		interrupted, cancel := context.WithCancel(t.Context())
		defer time.AfterFunc(100*time.Millisecond, cancel).Stop()
		assert.ErrorIs(t, askShell(interrupted, "sleep 60", time.Minute), context.Canceled)
	})
}
