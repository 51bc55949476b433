package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"flinklab/harness/judge/witness"
	"flinklab/harness/sandbox"
)

// snapshotDir is where each process lists its live objects' fields. It is never copied out. Snapshot.java knows it too.
const snapshotDir = sandbox.Work + "/snapshot"

// KeepSnapshot saves what is to become evidence of a snapshot. It is called once all else is collected, and may take its time.
type KeepSnapshot func(ctx context.Context, taken Snapshot, to Collector) error

// Snapshot is a listing of fields that lies in a sandbox.
type Snapshot struct{ attempt *attempt }

func (a *attempt) wantsSnapshot() bool {
	return a.recipe.KeepSnapshot != nil && a.recipe.Setup.Trace && a.recipe.Setup.Environment != "local"
}

// offerSnapshot makes the folder by which the agent knows to stand by, or removes that of the last submission.
func (a *attempt) offerSnapshot(ctx context.Context) error {
	switch {
	case a.wantsSnapshot():
		return a.worker.host.shell(ctx, `rm -rf "$1" && mkdir -m 777 "$1"`, snapshotDir)
	case a.recipe.Setup.Trace:
		return a.worker.host.shell(ctx, `rm -rf "$1"`, snapshotDir)
	}
	return nil
}

// awaitSnapshots asks each process that has offered a snapshot for it, and names those that give none. One that has ended holds nothing.
const awaitSnapshots = `cd "$1" && : >request || exit
for offer in *.offered; do
  process=${offer%.offered}
  read -r alive <"$offer"
  until [[ -s $process.done || ! -e ${alive:-.} ]] || ((SECONDS > $2)); do sleep 0.03; done
  [[ -s $process.done || -e ${alive:-.} ]] || { rm -f "$process.fields" && continue; }
  [[ -s $process.done ]] && read -r answer <"$process.done" || answer='it did not answer in time'
  [[ $answer == ok ]] || echo "$process: $answer"
done`

// takeSnapshot never fails a submission: without a snapshot, the reads decide.
func (a *attempt) takeSnapshot(ctx context.Context) error {
	patience := (2 * a.worker.Limits.request()).Round(time.Second).Seconds()
	failed, err := a.worker.host.output(ctx, awaitSnapshots, snapshotDir, fmt.Sprint(patience))
	if err == nil && failed != "" {
		err = errors.New(strings.ReplaceAll(strings.TrimSpace(failed), "\n", "; "))
	}
	a.hasSnapshot = err == nil
	a.noteSnapshot(err)
	return nil
}

func (a *attempt) keepSnapshot(ctx context.Context) {
	if a.hasSnapshot && a.record.Failure == nil {
		_ = a.phase("fields", func() error { // Its failure is only a note.
			a.noteSnapshot(a.recipe.KeepSnapshot(ctx, Snapshot{a}, a))
			return nil
		})
	}
}

func (a *attempt) noteSnapshot(err error) {
	if err != nil {
		a.Note("there is no snapshot of the live objects, so an option that is not measured is only known to have been read: " + err.Error())
	}
}

// Lines gives the lines of the listing that are about these fields. They are picked inside the sandbox, so nothing else leaves it.
func (s Snapshot) Lines(ctx context.Context, fields []string) (string, error) {
	if len(fields) == 0 {
		return "", nil
	}
	h := s.attempt.worker.host
	patterns := "\t" + strings.Join(fields, "\t\n\t") + "\t\n"
	if err := h.box.Write(ctx, sandbox.File{Path: snapshotDir + "/wanted", Content: []byte(patterns)}); err != nil {
		return "", err
	}
	return h.output(ctx, `shopt -s nullglob; cd "$1" && { LC_ALL=C grep -ahFf wanted ./*.fields ./*.given </dev/null || (($? == 1)); }`, snapshotDir)
}

// AllLines gives the whole listing. It refuses any job but flinklab's own, whose values hold no secret.
func (s Snapshot) AllLines(ctx context.Context) (string, error) {
	if !s.attempt.recipe.job.Composed {
		return "", errors.New("the snapshot of a user's job never leaves its sandbox")
	}
	return s.attempt.worker.host.output(ctx, `cat "$1"/*.fields`, snapshotDir)
}

// Collected gives the submission's other evidence, before any of it is hidden or written.
func (s Snapshot) Collected() *witness.Evidence {
	files := map[string]string{}
	for _, file := range s.attempt.files {
		files[file.Name] = file.Text
	}
	return &witness.Evidence{Record: s.attempt.record, InMemory: files}
}

// output runs a script of the harness's own, and gives what it prints.
func (h *host) output(ctx context.Context, script string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	code, err := h.box.Exec(ctx, sandbox.Command{Args: append([]string{"bash", "-c", script, "flinklab"}, args...), Stdout: &stdout, Stderr: &stderr})
	if err == nil && code != 0 {
		err = fmt.Errorf("a command in the sandbox exited with code %d: %s", code, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), err
}
