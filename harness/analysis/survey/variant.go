package survey

import (
	"slices"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
)

// variant is a test job and the features that are switched on for it. Each reads options that the others do not.
type variant struct {
	name     string
	job      experiment.TestJob
	exercise experiment.Exercise
	// fixed is put into the file, less the options of the round's pool.
	fixed map[string]string
}

const (
	checkpoints = witness.WithCheckpoints
	sql         = witness.WithSQL
	plain       = witness.Plain
	batch       = "batch"
	recovery    = "recovery"
	joins       = "joins"
)

var withCheckpoints = map[string]string{
	"execution.checkpointing.interval": "500ms",
	"state.backend.type":               "rocksdb",
	"state.checkpoints.dir":            "file:///tmp/checkpoints",
	"restart-strategy.type":            "fixed-delay",
	"taskmanager.numberOfTaskSlots":    "16", // the harness gives none where cores are under test
}

// tracedVariants are for the options that are measured, and those that are judged by their reads.
var tracedVariants = []variant{
	{name: checkpoints, job: experiment.StreamJob, fixed: withCheckpoints},
	{name: sql, job: experiment.SQLJob, fixed: map[string]string{
		"table.exec.mini-batch.enabled":       "true",
		"table.exec.mini-batch.allow-latency": "1s",
		"table.exec.mini-batch.size":          "100",
		"restart-strategy.type":               "exponential-delay",
	}},
	{name: batch, job: experiment.StreamJob, fixed: map[string]string{
		"execution.runtime-mode": "batch",
		"restart-strategy.type":  "failure-rate",
	}},
	{name: plain, job: experiment.StreamJob},
	{name: recovery, job: experiment.StreamJob, exercise: experiment.Recover, fixed: withCheckpoints},
	{name: joins, job: experiment.SQLJob, exercise: experiment.Wide},
}

var variants = slices.Concat(tracedVariants, fieldsVariants())
