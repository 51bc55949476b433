package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/provision/cache"
	"flinklab/harness/provision/dist"
	"flinklab/harness/run/rest/resttest"
)

func TestInspectARealCluster(t *testing.T) {
	for _, version := range []string{"1.18.1", "1.19.3", "1.20.5", "2.3.0"} {
		t.Run(version, func(t *testing.T) {
			if version != "1.19.3" {
				slow(t)
			}
			store, err := cache.Open()
			require.NoError(t, err)
			flink, err := dist.Store{Cache: store}.Flink(t.Context(), version)
			require.NoError(t, err)
			cluster, err := resttest.Start(t.Context(), flink, t.TempDir())
			require.NoError(t, err)
			defer cluster.Close()

			// The command needs no program and no cache.
			dir, path := t.TempDir(), os.Getenv("PATH")
			t.Setenv("PATH", "")
			t.Setenv("FLINKLAB_CACHE", filepath.Join(dir, "cache"))
			report := flinklab(t, dir, "inspect", cluster.URL, "--conf", cluster.Conf, "--format", "json", "--out", "out").exits(t, 1).report(t)
			assert.NoDirExists(t, filepath.Join(dir, "cache"))
			assert.Equal(t, version, report.Artefacts[0].Version)

			inForce := map[string][]string{}
			for _, run := range report.Runs {
				for _, s := range run.Settings {
					inForce[s.Key] = append(inForce[s.Key], s.Value)
					assert.Empty(t, s.Winner)
				}
			}
			assert.Subset(t, inForce, map[string][]string{
				"pipeline.name": {"orders", "audit"}, "parallelism.default": {"3", "2"}, "execution.checkpointing.interval": {"61 s", "off"},
				"restart-strategy.fixed-delay.attempts": {"7", "7"}, "state.backend.type": {"hashmap", "hashmap"},
				"taskmanager.numberOfTaskSlots": {"2", "6"}, "taskmanager.memory.process.size": {"1024m", "1024m"},
			})
			var differences []string
			for _, f := range report.Findings {
				if f.Kind == verdict.Differs {
					differences = append(differences, fmt.Sprintf("%s %s=%s %.26s", f.Severity, f.Key, f.Value, f.Message))
				}
			}
			assert.Equal(t, []string{
				"problem taskmanager.numberOfTaskSlots=2 6 is in force for the Task",
				"note parallelism.default=2 3 is in force for the job ",
				"note taskmanager.numberOfTaskSlots=2 the cluster declares 2, bu",
				"note parallelism.default=2 the cluster declares 2, bu",
			}, differences)

			flinklab(t, dir, "inspect", cluster.URL, "--job", "orders", "--expect", "parallelism.default=3").exits(t, 0)
			tuned, expect := []string{"run", "-d", "-p", "1"}, []string{"inspect", cluster.URL, "--job", "tuned"}
			for _, pair := range []string{
				"execution.checkpointing.interval=50s", "execution.checkpointing.min-pause=7s", "execution.checkpointing.tolerable-failed-checkpoints=4",
				"execution.checkpointing.unaligned.enabled=true", "execution.checkpointing.aligned-checkpoint-timeout=3s",
				"execution.checkpointing.externalized-checkpoint-retention=RETAIN_ON_CANCELLATION", "state.checkpoint-storage=filesystem",
				"restart-strategy.type=failure-rate", "restart-strategy.failure-rate.delay=3s", "restart-strategy.failure-rate.max-failures-per-interval=9",
			} {
				tuned, expect = append(tuned, "-D"+pair), append(expect, "--expect", pair)
			}
			t.Setenv("PATH", path)
			require.NoError(t, cluster.Flink(t.Context(), append(tuned, "-Dstate.checkpoints.dir=file://"+t.TempDir(), cluster.Jar, "tuned")...))
			assert.Contains(t, flinklab(t, dir, expect...).exits(t, 0).stdout, "10 of your 10 settings compared")
			// Without -d the client waits for the job, which has no folder for its state.
			require.Error(t, cluster.Flink(t.Context(), "run", "-p", "1", "-Dstate.backend.type=rocksdb", "-Dstate.backend.rocksdb.localdir=/dev/null/x",
				"-Drestart-strategy.type=none", cluster.Jar, "broken"))
			assert.Contains(t, flinklab(t, dir, "inspect", cluster.URL, "--job", "broken", "--expect", "parallelism.default=1").exits(t, 1).stdout, "has failed")
			cluster.Close()
			assert.Equal(t, report.Findings, flinklab(t, dir, "report", "out", "--format", "json").exits(t, 1).report(t).Findings)
			explained{}.keepsSecret(t, dir, "ZQ7")
		})
	}
}

func TestBisectNamesTheRelease(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	report := flinklab(t, dir, "bisect", "1.19.3", "2.3.0", "FLINK-38770", "--format", "json", "--out", "out").exits(t, 1).report(t)
	assert.Equal(t, "1.20.5", report.LastSame)
	assert.Equal(t, "2.0.0", report.FirstChanged)
	assert.LessOrEqual(t, len(report.Steps), 7)
	readme, err := os.ReadFile(filepath.Join(dir, "out", report.Runs[1].Repro, "README.md"))
	require.NoError(t, err)
	assert.Contains(t, string(readme), "Flink 1.20.5 has 9 from cli, and 2.0.0 has 8 from setter")
}
