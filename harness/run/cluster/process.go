package cluster

import (
	"context"
	"fmt"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/sandbox"
)

// Process is a command that runs in a sandbox. Its output is kept outside, and so outlives the sandbox.
type Process struct {
	Output evidence.Log
	Ended  chan struct{}

	title string // for messages: "the JobManager"
	log   string // in the evidence
	code  int
	err   error
}

// StartProcess runs a command in the background. Its output will be saved under the name log.
func StartProcess(life context.Context, box sandbox.Executor, title, log string, command sandbox.Command) *Process {
	p := &Process{title: title, log: log, Ended: make(chan struct{})}
	command.Stderr = &p.Output
	if command.Stdout == nil {
		command.Stdout = &p.Output
	}
	go func() {
		p.code, p.err = box.Exec(life, command)
		close(p.Ended)
	}()
	return p
}

func hasEnded(ended <-chan struct{}) bool {
	select {
	case <-ended:
		return true
	default:
		return false
	}
}

// Succeeded reports whether the process has ended without an error.
func (p *Process) Succeeded() bool { return hasEnded(p.Ended) && p.code == 0 && p.err == nil }

// Failure describes the end of the process. It is nil while the process runs, and for a nil process.
func (p *Process) Failure() *evidence.Failure {
	switch {
	case p == nil || !hasEnded(p.Ended):
		return nil
	case p.err != nil:
		return &evidence.Failure{What: fmt.Sprintf("%s was lost: %v", p.title, p.err)}
	}
	return Exited(p.title, p.code, p.log)
}

// Exited describes an exit code. Flink's own are below 128, or 239 or 255. Those just above 128 stand for a signal.
func Exited(title string, code int, logs ...string) *evidence.Failure {
	const diskIsFull = 122 // java.sh could not record the launch
	if code == diskIsFull {
		return &evidence.Failure{What: title + " could not start: the sandbox has no space left on device"}
	}
	if code == 126 || code == 127 { // A shell's own, and no decision of Flink's.
		return &evidence.Failure{What: title + " needs a program that is missing or cannot be run", Logs: logs}
	}
	if code > 128 && code < 160 {
		return &evidence.Failure{What: fmt.Sprintf("%s was killed by signal %d", title, code-128)}
	}
	return &evidence.Failure{What: fmt.Sprintf("%s exited with code %d", title, code), Refusal: true, Logs: logs}
}
