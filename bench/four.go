package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"flinklab/harness/provision/kit"
	"flinklab/harness/run/lab"
	"flinklab/harness/run/plan"
	"flinklab/harness/run/yarn"
	"flinklab/harness/sandbox"
	"flinklab/jobs"
	"flinklab/scenarios"
)

//go:embed baseline.sh
var baselineScript string

// fourCases times the suite report on each runtime, beside the same cases by hand.
func (b *bench) fourCases() (err error) {
	var baseline float64
	b.onEachRuntime("The four cases", func(work, runtime string) {
		seconds := b.warm("run", "--runtime", runtime)
		if baseline == 0 {
			baseline, err = b.byHand(runtime)
			b.must(err)
			b.row("The four cases by hand", "", "%.1f s", baseline)
		}
		b.row(work, "5 times", "%.1f s, %.1f times as fast", seconds, baseline/seconds)
	})
	return err
}

// byHand times baseline.sh. Of flinklab it uses only a sandbox, the compiled job and an untuned mini YARN.
func (b *bench) byHand(runtime string) (seconds float64, err error) {
	l, k, _, err := b.open(lab.Options{Options: plan.Options{Stock: true}, Sandbox: sandbox.Options{Runtime: runtime}}, scenarios.DefaultSuite)
	if err == nil {
		err = l.Fetch(b.ctx, k, "yarn-application")
	}
	if err != nil {
		return 0, err
	}
	box, err := k.Runtime.Start(b.ctx, k.Mounts...)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if err := box.Write(b.ctx, yarn.Files(k, nil)...); err != nil {
		return 0, err
	}
	var output bytes.Buffer
	started := time.Now()
	code, err := box.Exec(b.ctx, sandbox.Command{
		Args: slices.Concat([]string{"bash", "-c", baselineScript, "baseline"}, yarn.Flags(k), []string{jobs.MiniYARNClass, yarn.ClientSite}),
		Env: []string{
			"FLINK_HOME=" + kit.FlinkHome, "JOB_JAR=" + kit.JobJar, "JOB_CLASS=" + jobs.StreamClass, "STAGING=" + yarn.StagingDir,
			"YARN_CONF=" + yarn.HadoopConfDir, "YARN_JARS=" + strings.Join(yarn.ClientClasspath(k), ":"),
		},
		Stdout: &output, Stderr: &output,
	})
	if err == nil && code != 0 {
		err = fmt.Errorf("baseline.sh exited with code %d:\n%s", code, &output)
	}
	return time.Since(started).Seconds(), err
}

func (b *bench) onEachRuntime(title string, measure func(work, runtime string)) {
	for _, runtime := range []string{sandbox.Local, sandbox.Docker} {
		work := title + " on `" + runtime + "`"
		if _, err := sandbox.Open(b.ctx, sandbox.Options{Runtime: runtime, Offline: true}); errors.Is(err, sandbox.ErrNoEngine) || errors.Is(err, sandbox.ErrNoImage) {
			b.row(work, "", "not measured: there is no engine or no base image")
		} else {
			measure(work, runtime)
		}
	}
}
