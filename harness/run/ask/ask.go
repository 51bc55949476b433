// Package ask finds out what the classes of a Flink release make of a configuration folder, a command line or SQL.
// One JVM in a sandbox answers all questions. They hold secrets, so they travel through its pipes and are never saved.
package ask

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/codec/sqlfile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/sandbox"
)

type question struct {
	Files      conffile.Files    `json:"files,omitempty"`
	Command    *cmdline.Question `json:"command,omitempty"`
	SQL        []string          `json:"sql,omitempty"`
	Values     []Value           `json:"values,omitempty"`
	Memory     *Memory           `json:"memory,omitempty"`
	Vocabulary bool              `json:"vocabulary,omitempty"`
	DryRun     *DryRun           `json:"dryRun,omitempty"`
	Operator   string            `json:"operator,omitempty"`
	Request    string            `json:"request,omitempty"`
	Tables     []sqlfile.Use     `json:"tables,omitempty"`
	Jars       []string          `json:"jars,omitempty"`
	Flags      []string          `json:"flags,omitempty"`
	Service    string            `json:"service,omitempty"`
	// FileSystems names a folder with further jars.
	FileSystems string `json:"fileSystems,omitempty"`
}

// Error means that the JVM gave no answer. That is no fault of the user's input.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// Classes is a JVM with the classes of one release. It answers one question at a time.
type Classes struct {
	// Shared means that several submissions ask it, so that Close leaves it running.
	Shared bool

	turn      sync.Mutex
	known     map[string]json.RawMessage // the answers so far, since jobs share their files
	failed    bool
	standIn   string
	box       sandbox.Sandbox
	timeout   time.Duration
	questions *io.PipeWriter
	answers   *json.Decoder
	stop      context.CancelCauseFunc
}

func start(ctx context.Context, box sandbox.Sandbox, command sandbox.Command, timeout time.Duration) *Classes {
	ctx, stop := context.WithCancelCause(ctx)
	stdin, questions := io.Pipe()
	answers, stdout := io.Pipe()
	var stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, &stderr
	go func() {
		code, err := box.Exec(ctx, command)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if err == nil {
			err = fmt.Errorf("their JVM exited with code %d:\n%s", code, strings.TrimSpace(stderr.String()))
		}
		stdin.CloseWithError(err)
		stdout.CloseWithError(err)
	}()
	return &Classes{known: map[string]json.RawMessage{}, box: box, timeout: timeout, questions: questions, answers: json.NewDecoder(answers), stop: stop}
}

func (c *Classes) ask(q question, answer any) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	text, _ := json.Marshal(q) // Plain data always encodes.
	reply, isKnown := c.known[string(text)]
	var err error
	if !isKnown {
		deadline := time.AfterFunc(c.timeout, func() { c.stop(fmt.Errorf("they took more than %s; --timeout allows more", c.timeout)) })
		defer deadline.Stop()
		// If the question cannot be written the JVM has ended, and reading the answer says why.
		_, _ = c.questions.Write(append(text, '\n'))
		err = c.answers.Decode(&reply)
	}
	if err = cmp.Or(err, json.Unmarshal(reply, answer)); err != nil {
		c.failed = true
		return Error{fmt.Errorf("the classes of this Flink did not say how they read the input: %w", err)}
	}
	c.known[string(text)] = reply
	return nil
}

// HasEnded reports whether a question went unanswered.
func (c *Classes) HasEnded() bool {
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.failed
}

// Folder asks which file of a folder Flink reads, and what it finds there.
func (c *Classes) Folder(files conffile.Files) (folder conffile.Folder, err error) {
	err = c.ask(question{Files: files}, &folder)
	return folder, err
}

// Command asks how a program reads its arguments, beside a configuration folder.
func (c *Classes) Command(command cmdline.Question, files conffile.Files) (reading cmdline.Reading, err error) {
	err = c.ask(question{Files: files, Command: &command}, &reading)
	return reading, err
}

// Request asks what the REST server makes of the body of a request to run a jar.
func (c *Classes) Request(body string) (reading cmdline.RequestReading, err error) {
	err = c.ask(question{Request: body}, &reading)
	return reading, err
}

// SQL asks how the SQL client splits a file.
func (c *Classes) SQL(lines sqlfile.Lines) (statements []sqlfile.Statement, err error) {
	if len(lines) > 0 {
		err = c.ask(question{SQL: lines.Bare()}, &statements)
	}
	return statements, err
}

// Close ends the JVM and its sandbox.
func (c *Classes) Close() error {
	if c.Shared && !c.HasEnded() {
		return nil
	}
	c.stop(nil)
	_ = c.questions.Close() // Closing a pipe cannot fail.
	return c.box.Close()
}
