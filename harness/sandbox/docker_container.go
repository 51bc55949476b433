package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"flinklab/harness/interrupt"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"
)

// dockerSandbox is a container whose main process, cat, reads the lifeline. When this process
// dies the lifeline closes, cat ends, and the engine removes the container.
type dockerSandbox struct {
	engine   *engine
	id       string
	imageID  string
	javaHome string
	user     string // of its commands; root when empty

	lifeline client.HijackedResponse
	life     context.Context // ends with the lifeline
	end      context.CancelFunc
	asking   chan struct{} // full while a question to cat is open
	echoes   echoes

	guests guests

	allowExit func()
	closeOnce sync.Once
	closeErr  error
}

func confine(host *container.HostConfig) {
	host.AutoRemove, host.Init, host.ReadonlyRootfs = true, new(true), true
	host.CapDrop, host.SecurityOpt = []string{"ALL"}, []string{"no-new-privileges"}
	host.LogConfig.Type = "none"
	for _, folder := range []string{Work, tmp} {
		// Volumes without a name are on disk, and go with their container.
		host.Mounts = append(host.Mounts, mount.Mount{
			Type: mount.TypeVolume, Target: folder, VolumeOptions: &mount.VolumeOptions{NoCopy: true},
		})
	}
}

func (e *engine) start(ctx context.Context, imageID, javaHome string, emptyFolders ...string) (*dockerSandbox, error) {
	return e.startWith(ctx, imageID, javaHome, func(host *container.HostConfig) {
		confine(host)
		host.Tmpfs = map[string]string{}
		for _, folder := range emptyFolders {
			host.Tmpfs[folder] = emptyFolderOptions
		}
	})
}

func (e *engine) startWith(ctx context.Context, imageID, javaHome string, confine func(*container.HostConfig)) (*dockerSandbox, error) {
	defer interrupt.Delay()()
	created, err := e.create(ctx, imageID, confine)
	if err != nil {
		return nil, fmt.Errorf("create a container: %w", err)
	}
	s := &dockerSandbox{engine: e, id: created.GetContainerID(), imageID: imageID, javaHome: javaHome, asking: make(chan struct{}, 1), echoes: make(echoes, 1)}
	attached, err := e.api.ContainerAttach(ctx, s.id, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("attach to the container: %w", err), e.remove(ctx, s.id))
	}
	s.lifeline, s.allowExit = attached.HijackedResponse, interrupt.Delay()
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		_, _ = stdcopy.StdCopy(s.echoes, io.Discard, s.lifeline.Reader)
		s.end()
	}()
	if err := created.Start(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// echoes receives a signal whenever cat prints.
type echoes chan struct{}

func (e echoes) Write(p []byte) (int, error) {
	select {
	case e <- struct{}{}:
	default:
	}
	return len(p), nil
}

// alive checks that cat still echoes, because the engine reports a container's end late.
func (s *dockerSandbox) alive(ctx context.Context) bool {
	select {
	case s.asking <- struct{}{}:
		defer func() { <-s.asking }()
	case <-ctx.Done():
		return false
	}
	select {
	case <-s.echoes: // the answer to a caller that gave up
	default:
	}
	if _, err := s.lifeline.Conn.Write([]byte{'\n'}); err != nil {
		return false
	}
	select {
	case <-s.echoes:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *dockerSandbox) Exec(ctx context.Context, command Command) (int, error) {
	command, err := command.completed(s.javaHome)
	if err != nil {
		return 0, err
	}
	during, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	stdout, stderr := newOutlet(command.Stdout), newOutlet(command.Stderr)
	defer stdout.shut()
	defer stderr.shut()

	code, err := s.run(during, command, stdout, stderr)
	// A container's death shows in its commands as a kill, or as a failure to start.
	if (err != nil || code >= 126) && !s.alive(during) {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		return 0, fmt.Errorf("run %s: %w: its container ended, or the Docker engine went away", command.Args[0], ErrGone)
	}
	if err != nil {
		return 0, fmt.Errorf("run %s: %w", command.Args[0], err)
	}
	return code, errors.Join(stdout.err(), stderr.err())
}

func (s *dockerSandbox) run(ctx context.Context, command Command, stdout, stderr io.Writer) (int, error) {
	created, err := s.engine.api.ExecCreate(ctx, s.id, client.ExecCreateOptions{
		User: s.user, Cmd: launch(command), Env: []string{"LC_ALL=C", "BASH_ENV="},
		AttachStdin: command.Stdin != nil, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return 0, err
	}
	stream, err := s.engine.api.ExecAttach(ctx, created.ID, client.ExecAttachOptions{})
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	if command.Stdin != nil {
		go func() {
			_, _ = io.Copy(stream.Conn, command.Stdin) // a command need not read it all
			_ = stream.CloseWrite()
		}()
	}
	copied, marked := make(chan error, 1), &markedOutput{to: stdout}
	go func() {
		_, err := stdcopy.StdCopy(marked, stderr, stream.Reader)
		copied <- err
	}()
	select {
	case err := <-copied:
		if err != nil && !errors.Is(err, syscall.ECONNRESET) { // a reset: input was left unread
			return 0, err
		}
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	// The streams may end before the command does, and the engine has no call that waits for it.
	for pause := time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		state, err := s.engine.api.ExecInspect(ctx, created.ID, client.ExecInspectOptions{})
		switch {
		case err != nil:
			return 0, err
		case state.Running:
			time.Sleep(pause)
		case !marked.started && state.ExitCode == 0:
			return 0, errors.New("the engine did not start it")
		default:
			return state.ExitCode, nil
		}
	}
}

// markedOutput takes off the NUL with which launchScript starts. An engine's own account does not tell
// a command that never started from one that has succeeded: Podman gives both the PID 0.
type markedOutput struct {
	to      io.Writer
	started bool
}

func (m *markedOutput) Write(p []byte) (int, error) {
	if m.started || len(p) == 0 || p[0] != 0 {
		return m.to.Write(p)
	}
	m.started = true
	if len(p) == 1 { // An empty write would block on a pipe.
		return 1, nil
	}
	n, err := m.to.Write(p[1:])
	return n + 1, err
}

// launchScript decodes its arguments, which stay data throughout: a folder, then what env takes.
// It is there to drop the image's environment, and because the engine's JSON carries only UTF-8.
const launchScript = `printf '\0'; for word; do printf -v word %b "$word"; words+=("$word"); done
cd -- "${words[0]}" || exit 127
exec env -i -- "${words[@]:1}"`

func launch(command Command) []string {
	words := append([]string{command.Dir}, command.Env...)
	if strings.Contains(command.Args[0], "=") {
		words = append(words, "nice", "-n", "0", "--") // env would take the program for a variable
	}
	args := []string{"bash", "-c", launchScript, "flinklab"}
	for _, word := range append(words, command.Args...) {
		args = append(args, escapeBytes(word))
	}
	return args
}

// escapeBytes gives the UTF-8 that printf's %b turns back into word.
func escapeBytes(word string) string {
	var escaped strings.Builder
	valid := utf8.ValidString(word)
	for _, b := range []byte(word) {
		if b == '\\' || b >= utf8.RuneSelf && !valid {
			fmt.Fprintf(&escaped, `\x%02x`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func (s *dockerSandbox) Close() error {
	s.closeOnce.Do(func() {
		defer s.allowExit()
		s.end()
		s.closeErr = errors.Join(s.guests.close(), s.engine.remove(context.Background(), s.id))
		s.lifeline.Close()
		if client.IsErrConnectionFailed(s.closeErr) {
			s.closeErr = nil // without its lifeline the container removes itself
		}
	})
	return s.closeErr
}
