package sandbox_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

const (
	patience = 60 * time.Second
	tick     = 20 * time.Millisecond
	// ownerVariable makes the test binary a harness that holds a sandbox of the runtime it names.
	ownerVariable = "FLINKLAB_TEST_OWNER"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	if runtime := os.Getenv(ownerVariable); runtime != "" {
		if err := own(runtime, os.Args[1]); err != nil {
			fmt.Println(err)
		}
		return
	}
	os.Exit(m.Run())
}

// own starts a daemon with the given name, prints where its sandbox is, and on Ctrl-C prints
// whether the daemon still lives. It ends with its input.
func own(name, daemon string) error {
	ctx := context.Background()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	runtime, err := sandbox.Open(ctx, sandbox.Options{Runtime: name, Offline: true})
	if err != nil {
		return err
	}
	box, err := runtime.Start(ctx)
	if err != nil {
		return err
	}
	if _, err := box.Exec(ctx, bash(daemonScript, daemon)); err != nil {
		return err
	}
	fmt.Println(sandbox.Place(box))
	go func() {
		<-interrupts
		fmt.Println(box.Exec(ctx, bash(`kill -0 "$(cat pid)"`)))
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
	return box.Close()
}

const daemonScript = `(exec -a "$1" bash -c 'sleep 600; :') >/dev/null 2>&1 & echo $! >pid`

type owner struct {
	*exec.Cmd
	place, daemon string
	said          *bufio.Scanner
}

func startOwner(t *testing.T, runtime string) owner {
	t.Helper()
	daemon := rand.Text()
	cmd := exec.Command(os.Args[0], daemon)
	cmd.Env = append(os.Environ(), ownerVariable+"="+runtime)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
	})
	said := bufio.NewScanner(output)
	require.True(t, said.Scan())
	require.True(t, exists(t, said.Text()), said.Text())
	return owner{cmd, said.Text(), daemon, said}
}

// exists looks for a scratch folder or a container.
func exists(t *testing.T, place string) bool {
	t.Helper()
	if filepath.IsAbs(place) {
		_, err := os.Stat(place)
		return err == nil
	}
	_, err := sandbox.Inspect(t, place)
	return err == nil
}

// runs looks among this machine's processes.
func runs(daemon string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if line, _ := os.ReadFile(name); strings.HasPrefix(string(line), daemon) {
			return true
		}
	}
	return false
}

func open(t *testing.T, name string) sandbox.Runtime {
	t.Helper()
	runtime, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: name, Offline: true})
	require.NoError(t, err)
	return runtime
}

func start(t *testing.T, runtime sandbox.Runtime, mounts ...sandbox.Mount) sandbox.Sandbox {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // a sandbox outlives it
	box, err := runtime.Start(ctx, mounts...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, box.Close()) })
	return box
}

func eachSandbox(t *testing.T, test func(t *testing.T, box sandbox.Sandbox)) {
	t.Helper()
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) { test(t, start(t, open(t, name))) })
}

func bash(script string, args ...string) sandbox.Command {
	return sandbox.Command{Args: append([]string{"bash", "-c", script, "test"}, args...)}
}

func run(t *testing.T, box sandbox.Sandbox, command sandbox.Command) (output string, code int) {
	t.Helper()
	var both strings.Builder
	command.Stdout, command.Stderr = &both, &both
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	code, err := box.Exec(ctx, command)
	require.NoError(t, err)
	return both.String(), code
}

// sh runs a script that must succeed.
func sh(t *testing.T, box sandbox.Sandbox, script string, args ...string) string {
	t.Helper()
	output, code := run(t, box, bash("set -e\n"+script, args...))
	require.Zero(t, code, output)
	return strings.TrimSpace(output)
}

// linger returns once a command runs that would go on for long.
func linger(ctx context.Context, t *testing.T, box sandbox.Sandbox) (result func() error) {
	t.Helper()
	reader, writer := io.Pipe()
	command := bash("echo; exec sleep 600")
	command.Stdout = writer
	ended := make(chan error, 1)
	go func() {
		_, err := box.Exec(ctx, command)
		_ = writer.Close()
		ended <- err
	}()
	_, err := reader.Read(make([]byte, 1))
	require.NoError(t, err)
	return func() error {
		select {
		case err := <-ended:
			return err
		case <-time.After(patience):
			require.FailNow(t, "Exec did not return")
			return nil
		}
	}
}

func readAll(t *testing.T, box sandbox.Sandbox, dir string) (map[string]string, error) {
	t.Helper()
	files := map[string]string{}
	return files, box.Read(t.Context(), dir, func(name string, content io.Reader) error {
		text, err := io.ReadAll(content)
		files[name] = string(text)
		return err
	})
}

// folder makes a mount with one file. Its images are removed after the test.
func folder(t *testing.T, runtime, path, content string) sandbox.Mount {
	t.Helper()
	mount := sandbox.Mount{Host: t.TempDir(), Path: path, Key: rand.Text()}
	require.NoError(t, os.WriteFile(filepath.Join(mount.Host, "file"), []byte(content), 0o644))
	if runtime == sandbox.Docker {
		t.Cleanup(func() { sandbox.RemoveImagesOf(t, mount.Key) })
	}
	return mount
}
