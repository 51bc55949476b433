package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
)

func TestAJobGetsCopiesOfIncludedFiles(t *testing.T) {
	slow(t)
	// Outside /tmp, which every sandbox can write to.
	elsewhere, err := os.MkdirTemp("/var/tmp", "flinklab-test-") //nolint:usetesting // t.TempDir lies in /tmp
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(elsewhere)) })
	const content = "made-up-content-of-a-file"
	original := write(t, elsewhere, "conf/size.txt", content)
	built := t.TempDir()
	buildJob(t, built, `    java.nio.file.Path file = java.nio.file.Paths.get("`+original+`");
    int length = java.nio.file.Files.readAllBytes(file).length + (int) new java.io.File("data/more.txt").length();
    java.nio.file.Files.write(file, new byte[1]);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(conf);
    env.setMaxParallelism(length);
    env.fromSequence(0, 9).print();
    env.execute();`)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir := t.TempDir()
		write(t, dir, "config.yaml", smallCluster)
		write(t, dir, "data/more.txt", "12345")
		e := explain(t, dir, 0, "--runtime", runtime, "--conf", ".", "--include", filepath.Dir(original), "--include", "data",
			"--", "run", "-c", "shop.Billing", filepath.Join(built, "job.jar"))
		assert.Equal(t, "30 setter Billing.java:14", e.winners["pipeline.max-parallelism"])
		after, err := os.ReadFile(original)
		require.NoError(t, err)
		assert.Equal(t, content, string(after))
		e.keepsSecret(t, dir, content)
	})
}

const pyFlink = "apache-flink==1.20.5"

// pythonWithPyFlink is FLINKLAB_TEST_PYTHON, or else that of a virtual environment which is made once.
func pythonWithPyFlink(t *testing.T) string {
	t.Helper()
	if given := os.Getenv("FLINKLAB_TEST_PYTHON"); given != "" {
		return given
	}
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	environment := filepath.Join(cache, "flinklab-test", pyFlink[len("apache-flink=="):])
	python, done := filepath.Join(environment, "bin", "python"), filepath.Join(environment, "installed")
	if _, err := os.Stat(done); err == nil {
		return python
	}
	base := "python3"
	for _, name := range []string{"python3.9", "python3.10", "python3.11"} { // those that this PyFlink has wheels for
		if exec.CommandContext(t.Context(), name, "-c", "import venv").Run() == nil {
			base = name
		}
	}
	for _, args := range [][]string{{base, "-m", "venv", "--clear", environment}, {python, "-m", "pip", "install", "--quiet", pyFlink}} {
		output, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
		require.NoError(t, err, "%s\nFLINKLAB_TEST_PYTHON names a Python that has %s", output, pyFlink)
	}
	require.NoError(t, os.WriteFile(done, nil, 0o644))
	return python
}

const pythonJob = `"""Sums some numbers."""
from pyflink.common import Configuration
from pyflink.datastream import StreamExecutionEnvironment
import sizes

conf = Configuration()
conf.set_string("pipeline.max-parallelism", "77")
env = StreamExecutionEnvironment.get_execution_environment(conf)
env.set_parallelism(1)
env.enable_checkpointing(sizes.INTERVAL)
env.from_collection([1, 2, 3]).key_by(lambda n: n % 2).reduce(lambda a, b: a + b).print()
env.execute("sums")
`

func TestAPythonJobRuns(t *testing.T) {
	slow(t)
	python := pythonWithPyFlink(t)
	check := func(t *testing.T, args ...string) {
		t.Helper()
		dir := t.TempDir()
		write(t, dir, "config.yaml", smallCluster)
		write(t, dir, "src/job.py", pythonJob)
		write(t, dir, "src/sizes.py", "INTERVAL = 61000\n")
		write(t, dir, "connector.jar", "PK\x05\x06"+string(make([]byte, 18))) // an empty archive
		e := explain(t, dir, 0, append([]string{"--conf", "."}, args...)...)
		assert.Empty(t, e.JobNotRun)
		assert.Subset(t, e.winners, map[string]string{
			"parallelism.default": "1 setter src/job.py:9", "pipeline.max-parallelism": "77 code src/job.py:7",
			"execution.checkpointing.interval": "61 s setter src/job.py:10", "pipeline.name": "sums setter src/job.py:12",
		})
		assert.Contains(t, e.findings, "overridden parallelism.default command line")
	}
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		check(t, "--runtime", runtime, "--python", python, "--", "run", "-p", "3", "-py", "src/job.py", "--jarfile", "connector.jar")
	})
	t.Run("a module, as an application on YARN", func(t *testing.T) {
		check(t, "--", "run-application", "-t", "yarn-application", "-p", "3", "-Dyarn.ship-files=src", "-pyclientexec", python, "-pyfs", "src", "-pym", "job")
	})
}
