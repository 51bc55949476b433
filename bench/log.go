package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/harness/sandbox"
	"flinklab/reports"
	"flinklab/scenarios"
)

const (
	gigabyte = 1_000_000_000
	slack    = 64 << 10 // A log is cut between lines, and gains a note.
)

// loudSandbox makes the TaskManager print a gigabyte, and write another to a log file.
type loudSandbox struct{ sandbox.Sandbox }

func (t loudSandbox) Exec(ctx context.Context, command sandbox.Command) (int, error) {
	if strings.HasSuffix(command.Args[0], "/taskmanager.sh") {
		flood := fmt.Sprintf(`yes "A line of a log that never ends, about as long as those that Flink writes." | head -c %d`, gigabyte)
		command.Args = append([]string{"bash", "-c", flood + `; ` + flood + ` >"$FLINK_LOG_DIR/flood.log"; exec "$@"`, "flood"}, command.Args...)
	}
	return t.Sandbox.Exec(ctx, command)
}

// largeLog runs the Standalone case in this process, and reads the process's peak of memory.
func (b *bench) largeLog() error {
	options := lab.Options{Intercept: func(box sandbox.Sandbox) sandbox.Sandbox { return loudSandbox{box} }}
	l, _, cases, err := b.open(options, scenarios.DefaultSuite)
	if err != nil {
		return err
	}
	if err := l.Run(b.ctx, slices.DeleteFunc(cases, func(c experiment.Case) bool { return c.Setup.Mode != "standalone" })); err != nil {
		return err
	}
	results, err := l.Results()
	if err != nil {
		return err
	}
	report := reports.Report{Kind: reports.KindRun, Results: results}
	if err := reports.WriteAll(l.Folder(), report); err != nil || report.ExitCode() != 0 {
		return fmt.Errorf("the case did not pass: %s: %w", results.Runs[0].Reason, err)
	}
	for _, log := range []string{evidence.TaskManagerLog, "logs/flood.log"} {
		if info, err := os.Stat(filepath.Join(l.Folder(), results.Runs[0].Folder, log)); err != nil || math.Abs(float64(info.Size()-2*evidence.LogEnd)) > slack {
			return fmt.Errorf("%s does not hold just its two ends", log)
		}
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	b.row("flinklab's own memory while it collects two logs of 1 GB", "under 150 MB", "%.0f MB", megabytes(&usage))
	return os.RemoveAll(l.Folder())
}
