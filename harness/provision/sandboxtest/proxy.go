package sandboxtest

import (
	"context"
	"io"
	"net"
	"path/filepath"
	"testing"

	"github.com/moby/moby/client"
	"github.com/stretchr/testify/require"
)

// Proxy passes connections on to the engine until cut is called.
func Proxy(t *testing.T) (host string, cut func()) {
	t.Helper()
	engine, err := client.New(client.FromEnv)
	require.NoError(t, err)
	dial, socket := engine.Dialer(), filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	alive, cancel := context.WithCancel(t.Context())
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := dial(alive)
			if err != nil {
				_ = near.Close()
				continue
			}
			hangUp := func() { _, _ = near.Close(), far.Close() }
			context.AfterFunc(alive, hangUp)
			go func() { _, _ = io.Copy(near, far); hangUp() }()
			go func() {
				_, _ = io.Copy(far, near)
				// The end of a command's input is not the end of its output.
				if half, canHalfClose := far.(client.CloseWriter); !canHalfClose || half.CloseWrite() != nil {
					hangUp()
				}
			}()
		}
	}()
	return "unix://" + socket, func() { _ = listener.Close(); cancel() }
}
