// Package sandbox runs processes in a place that has loopback only and ends with its harness.
package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// Work is the sandbox's scratch folder. It and /tmp start empty and are writable.
const Work = "/work"

// ErrGone is wrapped by every error that means the sandbox itself has ended.
var ErrGone = errors.New("the sandbox is gone")

// Runtime starts sandboxes of one kind. It is safe for concurrent use.
type Runtime interface {
	// Name is "docker" or "local".
	Name() string
	// JDK describes the Java that every sandbox of this runtime has.
	JDK() JDK
	// Start returns a running sandbox. It outlives ctx and ends with Close or with this process.
	Start(ctx context.Context, mounts ...Mount) (Sandbox, error)
}

// JDK is the Java inside a sandbox.
type JDK struct {
	Home    string // as seen from inside
	Version string // for people, such as "17.0.15 (Debian)"
	Major   int
	Key     string // changes whenever the JDK's build does; safe in a file name
}

// Mount shows a host folder inside a sandbox, with its modes and modification times.
// A sandbox can never change the host's copy.
type Mount struct {
	Host string
	Path string // absolute, under /opt
	Key  string // names the content: equal keys mean equal files
	// Empty asks for a small writable folder instead, at any Path. It hides what the sandbox has there.
	// It may lie directly inside an earlier mount.
	Empty bool
}

// Executor runs commands.
type Executor interface {
	// Exec runs a command to its end and returns its exit code, 128+n after signal n.
	// It returns once the command itself has ended, even if a daemon that it forked lives on.
	// When ctx ends first, Exec returns at once and the command may live until its sandbox is closed.
	Exec(ctx context.Context, command Command) (int, error)
}

// ExecFunc is a function that is an Executor.
type ExecFunc func(ctx context.Context, command Command) (int, error)

// Exec implements Executor.
func (f ExecFunc) Exec(ctx context.Context, command Command) (int, error) { return f(ctx, command) }

// Sandbox is one isolated machine. It is safe for concurrent use.
type Sandbox interface {
	Executor
	// Write creates files, and their folders, under Work or /tmp.
	Write(ctx context.Context, files ...File) error
	// Read streams every regular file in the folder dir, by its slash-separated name below dir.
	// Links are not followed. A missing dir gives fs.ErrNotExist.
	Read(ctx context.Context, dir string, each func(name string, content io.Reader) error) error
	// Close ends every process and removes the scratch space. It may be called more than once.
	Close() error
}

// Command is one process. No shell sees its arguments.
// Its environment is Env over PATH, HOME, USER, LANG and JAVA_HOME, and nothing of the host's.
type Command struct {
	Args           []string
	Env            []string // NAME=value
	Dir            string   // Work when empty
	Stdin          io.Reader
	Stdout, Stderr io.Writer // nil discards; they may be the same writer
}

// File is something to write into a sandbox.
type File struct {
	Path    string
	Content []byte
	Mode    fs.FileMode // 0644 when zero
}
