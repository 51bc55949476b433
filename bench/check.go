package main

import (
	"path/filepath"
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
	dir := b.write(map[string]string{"config.yaml": cleanConf, "submit.sh": cleanScript})
	b.onEachRuntime("`check` on a submission to YARN,", func(work, runtime string) {
		args := []string{"--runtime", runtime, "--conf", dir, "--script", filepath.Join(dir, "submit.sh")}
		b.row(work, "1 s, and a quarter of `explain`", "%.2f s, against %.1f s for `explain`", b.warm("check", args...), b.warm("explain", args...))
	})
	return nil
}
