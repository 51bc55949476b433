package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Exec hands PID 1 a socket and the command's three streams. The request goes down that socket,
// and the exit code comes back.
func (s *localSandbox) Exec(ctx context.Context, command Command) (int, error) {
	command, err := command.completed(s.javaHome)
	err = errors.Join(err, ctx.Err())
	if err != nil {
		return 0, err
	}
	var streams commandPipes
	defer streams.release()
	call, theirs, err := socketPair(syscall.SOCK_STREAM)
	if err != nil {
		return 0, err
	}
	defer func() { _ = call.Close() }()
	streams.theirs = []*os.File{theirs}
	if err := streams.connect(command); err != nil {
		return 0, err
	}
	_, _, err = s.control.WriteMsgUnix([]byte{0}, streams.rights(), nil)
	streams.closeTheirs()
	if err != nil {
		return 0, s.lost(command, err)
	}

	var code int
	finished := make(chan error, 1)
	go func() {
		err := gob.NewEncoder(call).Encode(request{Args: command.Args, Env: command.Env, Dir: command.Dir})
		if err == nil {
			err = gob.NewDecoder(call).Decode(&code)
		}
		outputErr := streams.flush()
		if err != nil && !errors.Is(err, net.ErrClosed) { // closed: Exec has given up
			outputErr = s.lost(command, err)
		}
		finished <- outputErr
	}()
	select {
	case err := <-finished:
		return code, err
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-s.ended:
	}
	// The last output is still passed on, unless the caller's writer is stuck.
	select {
	case err := <-finished:
		return code, err
	case <-time.After(time.Second):
		return 0, fmt.Errorf("run %s: %w", command.Args[0], ErrGone)
	}
}

// lost kills a sandbox that cannot be reached, so that later calls fail in the same way.
func (s *localSandbox) lost(command Command, cause error) error {
	_ = s.init.Kill()
	<-s.ended
	return fmt.Errorf("run %s: %w: %s", command.Args[0], ErrGone, cause.Error())
}

// commandPipes is the pipes between one command and its caller.
type commandPipes struct {
	theirs  []*os.File
	stdin   *os.File
	outputs []*outputPipe
}

func (p *commandPipes) connect(command Command) error {
	theirs, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	p.theirs, p.stdin = append(p.theirs, theirs), stdin
	go func() {
		if command.Stdin != nil {
			_, _ = io.Copy(stdin, command.Stdin) // a command need not read it all
		}
		_ = stdin.Close()
	}()
	if err := p.addOutput(command.Stdout); err != nil {
		return err
	}
	if sameWriter(command.Stdout, command.Stderr) {
		p.theirs = append(p.theirs, p.theirs[len(p.theirs)-1])
		return nil
	}
	return p.addOutput(command.Stderr)
}

func (p *commandPipes) addOutput(to io.Writer) error {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	output := &outputPipe{pipe: ours, to: newOutlet(to), flushed: make(chan struct{})}
	p.theirs, p.outputs = append(p.theirs, theirs), append(p.outputs, output)
	go output.pump()
	return nil
}

func (p *commandPipes) rights() []byte {
	var descriptors []int
	for _, file := range p.theirs {
		descriptors = append(descriptors, int(file.Fd()))
	}
	return syscall.UnixRights(descriptors...)
}

func (p *commandPipes) closeTheirs() {
	for _, file := range p.theirs {
		_ = file.Close()
	}
}

// flush passes on all that the command wrote. It does not wait for the pipes' ends, which a
// daemon may hold.
func (p *commandPipes) flush() (err error) {
	for _, output := range p.outputs {
		_ = output.pipe.SetReadDeadline(time.Now())
		<-output.flushed
		err = errors.Join(err, output.to.err())
	}
	return err
}

func (p *commandPipes) release() {
	p.closeTheirs()
	_ = p.stdin.Close()
	for _, output := range p.outputs {
		output.to.shut()
	}
}

type outputPipe struct {
	pipe    *os.File
	to      *outlet
	flushed chan struct{}
}

func (o *outputPipe) pump() {
	_, _ = io.Copy(o.to, o.pipe) // until the pipe's end, or the deadline that flush sets
	_ = o.pipe.SetReadDeadline(time.Time{})
	waiting := 0
	if raw, err := o.pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	_, _ = io.CopyN(o.to, o.pipe, int64(waiting))
	close(o.flushed)
	_, _ = io.Copy(io.Discard, o.pipe) // a daemon that writes on must not die of SIGPIPE
	_ = o.pipe.Close()
}
