package main

import (
	"os"
	"path/filepath"

	"flinklab/harness/sandbox"
)

const (
	cleanConf = `jobmanager.memory.process.size: 1600m
taskmanager.memory.process.size: 2g
taskmanager.numberOfTaskSlots: 4
state.backend.type: rocksdb
execution.checkpointing.interval: 60s
table.local-time-zone: UTC
`
	cleanScript = "flink run-application -t yarn-application -p 2 -Dpipeline.max-parallelism=720 job.jar\n"
)

// check times check and explain on one submission to YARN, whose libraries make check slowest.
func (b *bench) check() error {
	dir := b.newFolder("submission")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, text := range map[string]string{"config.yaml": cleanConf, "submit.sh": cleanScript} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	for _, runtime := range []string{sandbox.Local, sandbox.Docker} {
		work := "`check` on a submission to YARN, on `" + runtime + "`"
		if !b.has(runtime) {
			row(work, "", noRuntime)
		} else if err := b.checkOn(work, runtime, dir); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) checkOn(work, runtime, dir string) error {
	var seconds []float64
	for _, command := range []string{"check", "explain"} {
		run := func() (cost, error) {
			return b.flinklab(command, "--runtime", runtime, "--conf", dir, "--script", filepath.Join(dir, "submit.sh"), "--out", b.newFolder(command))
		}
		if _, err := run(); err != nil { // warms the cache
			return err
		}
		took, err := median(run)
		if err != nil {
			return err
		}
		seconds = append(seconds, took.seconds)
	}
	row(work, "1 s, and a quarter of `explain`", "%.2f s, against %.1f s for `explain`", seconds[0], seconds[1])
	return nil
}
