package sandbox_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"flinklab/harness/sandbox"
)

func TestExec(t *testing.T) {
	t.Setenv("HOST_SECRET", "1")
	eachSandbox(t, func(t *testing.T, box sandbox.Sandbox) {
		for name, test := range map[string]func(*testing.T, sandbox.Sandbox){
			"exit codes": exitCodes, "odd bytes": oddBytes, "environment": environment, "streams": streams,
			"conversation": conversation, "daemons": daemons, "giving up": givingUp, "side by side": sideBySide,
		} {
			t.Run(name, func(t *testing.T) { test(t, box) })
		}
	})
}

func exitCodes(t *testing.T, box sandbox.Sandbox) {
	for want, command := range map[int]sandbox.Command{
		0: bash("true"), 3: bash("exit 3"), 255: bash("exit 255"),
		137: bash("kill -KILL $$"), 143: bash("kill -TERM $$"),
		127: {Args: []string{"no-such-program"}}, 126: {Args: []string{"/etc/passwd"}},
		4: bash("exec >&- 2>&-; sleep 0.2; exit 4"),
	} {
		output, code := run(t, box, command)
		assert.Equal(t, want, code, output)
	}
	output, code := run(t, box, sandbox.Command{Args: []string{"true"}, Dir: "/work/nowhere"})
	assert.Equal(t, 127, code)
	assert.Contains(t, output, "/work/nowhere")

	for want, command := range map[string]sandbox.Command{
		"empty": {}, "NUL": {Args: []string{"echo", "a\x00b"}}, "NAME=value": {Args: []string{"true"}, Env: []string{"A"}},
	} {
		_, err := box.Exec(t.Context(), command)
		assert.ErrorContains(t, err, want)
	}
}

func oddBytes(t *testing.T, box sandbox.Sandbox) {
	var every []byte
	for b := 1; b < 256; b++ {
		every = append(every, byte(b))
	}
	words := []string{"", " a  b ", "$(touch x) `id` ; *", `\n \\ \c \x41 %s`, "line\n\n", "-n", "并行度", string(every), strings.Repeat("x", 100_000)}
	output, _ := run(t, box, sandbox.Command{Args: append([]string{"printf", `%s\0`}, words...)})
	assert.Equal(t, strings.Join(words, "\x00")+"\x00", output)

	output, _ = run(t, box, sandbox.Command{Args: []string{"printenv", "a.b"}, Env: []string{"a.b=" + string(every)}})
	assert.Equal(t, string(every)+"\n", output)

	require.NoError(t, box.Write(t.Context(), sandbox.File{Path: "/work/a=b \xff/run", Content: []byte("#!/bin/sh\npwd"), Mode: 0o755}))
	output, _ = run(t, box, sandbox.Command{Args: []string{"/work/a=b \xff/run"}, Dir: "/work/a=b \xff"})
	assert.Equal(t, "/work/a=b \xff\n", output)
}

func environment(t *testing.T, box sandbox.Sandbox) {
	output, _ := run(t, box, sandbox.Command{Args: []string{"env"}, Env: []string{"LANG=C", "A=1", "A=2"}})
	assert.Regexp(t, `^PATH=/.*\nHOME=/work\nUSER=root\nJAVA_HOME=/.*\nLANG=C\nA=2\n$`, output)
	assert.Equal(t, "/work\n0022", sh(t, box, "pwd; umask"))
}

func streams(t *testing.T, box sandbox.Sandbox) {
	input := make([]byte, 5<<20)
	_, _ = rand.Read(input)
	var stdout, stderr bytes.Buffer
	command := bash("cat; echo done >&2")
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(input), &stdout, &stderr
	_, err := box.Exec(t.Context(), command)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(input, stdout.Bytes()))
	assert.Equal(t, "done\n", stderr.String())

	assert.Empty(t, sh(t, box, "cat"), "no input is an empty one")
	output, code := run(t, box, sandbox.Command{Args: []string{"echo", "unread"}, Stdin: bytes.NewReader(input)})
	assert.Equal(t, "unread\n", output)
	assert.Zero(t, code)

	full := errors.New("disk full")
	reader, writer := io.Pipe()
	reader.CloseWithError(full)
	_, err = box.Exec(t.Context(), sandbox.Command{Args: []string{"seq", "200000"}, Stdout: writer})
	assert.ErrorIs(t, err, full)
}

func conversation(t *testing.T, box sandbox.Sandbox) {
	questions, ask := io.Pipe()
	defer func() { _ = ask.Close() }()
	answers, answer := io.Pipe()
	command := bash(`while read -r word && [[ $word != bye ]]; do echo "$word!"; done`)
	command.Stdin, command.Stdout = questions, answer
	go func() {
		_, err := box.Exec(t.Context(), command)
		answer.CloseWithError(err)
	}()
	heard := bufio.NewScanner(answers)
	for _, word := range []string{"one", "two"} {
		_, _ = fmt.Fprintln(ask, word)
		require.True(t, heard.Scan())
		assert.Equal(t, word+"!", heard.Text())
	}
	_, _ = fmt.Fprintln(ask, "bye")
	assert.False(t, heard.Scan(), "Exec returns though its input is still open")
	assert.NoError(t, heard.Err())
}

func daemons(t *testing.T, box sandbox.Sandbox) {
	pid := sh(t, box, "sleep 600 & echo $!")
	// A zombie would keep its folder.
	sh(t, box, `kill "$1"; while [[ -e /proc/$1 ]]; do sleep 0.01; done`, pid)
}

func givingUp(t *testing.T, box sandbox.Sandbox) {
	ctx, cancel := context.WithCancel(t.Context())
	result := linger(ctx, t, box)
	cancel()
	require.ErrorIs(t, result(), context.Canceled)

	ctx, cancel = context.WithCancel(t.Context())
	stuck, writer := io.Pipe()
	defer func() { _ = stuck.Close() }()
	go func() {
		_, _ = stuck.Read(make([]byte, 1))
		cancel()
	}()
	_, err := box.Exec(ctx, sandbox.Command{Args: []string{"seq", "1000"}, Stdout: writer})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "fine", sh(t, box, "echo fine"))
}

func sideBySide(t *testing.T, box sandbox.Sandbox) {
	var group errgroup.Group
	for want := range 12 {
		group.Go(func() error {
			var output strings.Builder
			command := bash(`printf %s "$1"; exit "$1"`, fmt.Sprint(want))
			command.Stdout = &output
			code, err := box.Exec(t.Context(), command)
			assert.Equal(t, want, code)
			assert.Equal(t, fmt.Sprint(want), output.String())
			return err
		})
	}
	require.NoError(t, group.Wait())
}
