package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"flinklab/bench/planter"
	"flinklab/harness/analysis/diff"
	"flinklab/harness/provision/cache/cachetest"
	"flinklab/harness/run/lab"
)

// validation times the validation of a patch against one survey of it by the released flinklab. Neither has learnt its witnesses.
func (b *bench) validation() error {
	const older, patch = "2.2.0", "2.2.1"
	l, err := lab.New(b.ctx, lab.Options{})
	if err != nil {
		return err
	}
	k, err := l.Open(b.ctx, older)
	if err != nil {
		return err
	}
	planted, _, err := planter.Plant(b.ctx, k, b.newFolder("planted"), "1", 4, diff.CurrentKeys(k.Catalogue))
	if err != nil {
		return err
	}
	if !b.isOlderCached {
		b.timeValidation(false, patch, "--against", older)
	}
	b.forgetWitnesses()
	whole := b.timeValidation(false, patch, "--against", older)
	quick := b.timeValidation(false, patch, "--against", older, "--quick")
	first := b.timeValidation(true, planted, "--against", older)

	own := b.binary
	defer func() { b.binary = own }()
	b.binary = b.buildReleased()
	b.forgetWitnesses()
	b.flinklab("fetch", "--flink", patch, "--runtime", "local", "--mode", "standalone", "--mode", "yarn-application")
	survey := b.run("survey", "--flink", patch, "--runtime", "local").seconds
	b.row("A `survey` by "+released, "", "%.0f s", survey)
	b.row("`validate` of a patch, with the older side cached", "1.25 times", "%.0f s, %.2f times", whole, whole/survey)
	b.row("With `--quick`", "0.2 times", "%.0f s, %.2f times", quick, quick/survey)
	b.row("Until the first finding in a copy with planted faults", "0.05 times", "%.0f s, %.3f times", first, first/survey)
	return os.Unsetenv("FLINKLAB_CACHE")
}

// forgetWitnesses gives the commands that follow a cache that has all else.
func (b *bench) forgetWitnesses() {
	dir := b.newFolder("cache")
	b.must(errors.Join(cachetest.Unlearnt(dir), os.Setenv("FLINKLAB_CACHE", dir)))
}

// timeValidation gives the seconds that a validation takes, which has to find a change that fails.
func (b *bench) timeValidation(untilFirstFinding bool, args ...string) (seconds float64) {
	command := exec.CommandContext(b.ctx, b.binary, append([]string{"validate", "--runtime", "local", "--out", b.newFolder("validate")}, args...)...)
	progress, err := command.StderrPipe()
	started := time.Now()
	if b.must(errors.Join(err, command.Start())); b.ctx.Err() != nil {
		return 0
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		fmt.Fprintf(os.Stderr, "bench: %4.0f s %s\n", time.Since(started).Seconds(), lines.Text())
		if untilFirstFinding && seconds == 0 && strings.HasPrefix(lines.Text(), "Found ") {
			seconds = time.Since(started).Seconds()
			b.must(command.Process.Signal(os.Interrupt))
		}
	}
	if err := command.Wait(); seconds == 0 && command.ProcessState.ExitCode() != 1 {
		b.fail(errors.Join(fmt.Errorf("validate %v has not found what it should", args), err))
	} else if seconds == 0 {
		seconds = time.Since(started).Seconds()
	}
	return seconds
}
