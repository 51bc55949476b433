package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"flinklab/harness/interrupt"
)

// localRuntime runs the host's JDK in namespaces.
type localRuntime struct {
	jdk       JDK
	jdkMounts []Mount
}

func openLocal(ctx context.Context, javaHome string) (Runtime, error) {
	host, err := findJDK(javaHome)
	if err != nil {
		return nil, err
	}
	r := &localRuntime{jdk: JDK{Home: host}}
	if !within(host, "/usr") {
		r.jdk.Home = movedJDK
		r.jdkMounts = []Mount{{Host: host, Path: movedJDK}}
	}
	// Only starting a sandbox shows whether the host allows one.
	box, err := r.Start(ctx)
	if err != nil {
		return nil, err
	}
	r.jdk, err = describeHostJDK(ctx, box, host, r.jdk.Home)
	err = errors.Join(err, box.Close())
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *localRuntime) Name() string { return Local }
func (r *localRuntime) JDK() JDK     { return r.jdk }

func (r *localRuntime) Start(ctx context.Context, mounts ...Mount) (Sandbox, error) {
	if !initCalled.Load() {
		return nil, errors.New("sandbox.Init was not called at the start of this program")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	mounts, err := resolveMounts(mounts, r.jdk.Home)
	if err != nil {
		return nil, err
	}
	allowExit := interrupt.Delay()
	space, err := newScratch()
	if err != nil {
		allowExit()
		return nil, fmt.Errorf("make scratch space: %w; set TMPDIR to a writable folder with room", err)
	}
	box := &localSandbox{javaHome: r.jdk.Home, scratch: space, allowExit: allowExit, ended: make(chan struct{})}
	if err := box.boot(ctx, layout{Scratch: space.dir, Mounts: append(mounts, r.jdkMounts...)}); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}

// localSandbox is the harness's end of a PID 1.
type localSandbox struct {
	javaHome string
	scratch  *scratch
	control  *net.UnixConn // PID 1 ends when this closes, and the kernel then ends the rest
	init     *os.Process
	ended    chan struct{}

	allowExit func()
	closed    atomic.Bool
	closeOnce sync.Once
	closeErr  error
}

func (s *localSandbox) boot(ctx context.Context, plan layout) error {
	control, theirs, err := socketPair(syscall.SOCK_SEQPACKET)
	if err != nil {
		return err
	}
	s.control = control
	input, output := io.Pipe()
	go func() { output.CloseWithError(gob.NewEncoder(output).Encode(plan)) }()
	defer func() { _ = input.Close() }()

	var stderr strings.Builder
	init := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{initName}, Env: []string{}, Dir: "/",
		Stdin: input, Stderr: &stderr, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{
			Setsid: true, // Ctrl-C is for the harness alone
			Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID |
				syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		},
	}
	err = init.Start()
	_ = theirs.Close()
	if err != nil {
		return refusal(err.Error(), os.ReadFile)
	}
	s.init = init.Process
	go func() {
		_ = init.Wait()
		close(s.ended)
	}()

	stop := context.AfterFunc(ctx, func() { _ = s.init.Kill() })
	_, err = control.Read(make([]byte, 1))
	if !stop() {
		return ctx.Err()
	}
	if err != nil {
		<-s.ended
		if init.ProcessState.ExitCode() == exitForbidden {
			return refusal(strings.TrimSpace(stderr.String()), os.ReadFile)
		}
		return fmt.Errorf("start a local sandbox: %s (%s)", strings.TrimSpace(stderr.String()), init.ProcessState)
	}
	return nil
}

// refusal names the setting by which the host forbids namespaces.
func refusal(cause string, readFile func(string) ([]byte, error)) error {
	fix := "if flinklab runs in a container, that must allow user namespaces and mounts (for Docker: --privileged)"
	for _, known := range []struct{ setting, forbids, allows string }{
		{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
		{"kernel.unprivileged_userns_clone", "0", "1"},
		{"user.max_user_namespaces", "0", "15000"},
	} {
		value, _ := readFile("/proc/sys/" + strings.ReplaceAll(known.setting, ".", "/"))
		if strings.TrimSpace(string(value)) == known.forbids {
			fix = fmt.Sprintf("allow them with `sudo sysctl -w %s=%s`", known.setting, known.allows)
		}
	}
	return fmt.Errorf("this host forbids the user namespaces of a local sandbox (%s): %s, "+
		"or start a Docker engine and use --runtime docker", cause, fix)
}

// socketPair returns this process's end, and the end to hand over.
func socketPair(kind int) (*net.UnixConn, *os.File, error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, kind|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket")
	defer func() { _ = ours.Close() }()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

func (s *localSandbox) Write(ctx context.Context, files ...File) error {
	select {
	case <-s.ended:
		return ErrGone
	default:
	}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.scratch.write(file); err != nil {
			return s.goneIfClosed(fmt.Errorf("write %s: %w", file.Path, err))
		}
	}
	return nil
}

// Read works until Close, so the logs of a sandbox that was killed can still be kept.
func (s *localSandbox) Read(ctx context.Context, dir string, each func(string, io.Reader) error) error {
	return s.goneIfClosed(s.scratch.read(ctx, dir, each))
}

func (s *localSandbox) goneIfClosed(err error) error {
	if s.closed.Load() {
		return ErrGone
	}
	return err
}

func (s *localSandbox) Close() error {
	s.closeOnce.Do(func() {
		defer s.allowExit()
		s.closed.Store(true)
		if s.init != nil {
			_ = s.init.Kill()
			<-s.ended // PID 1 is reaped only after every other process of its namespace
		}
		if s.control != nil {
			_ = s.control.Close()
		}
		s.closeErr = s.scratch.remove()
	})
	return s.closeErr
}
