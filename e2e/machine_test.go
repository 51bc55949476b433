package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

const tick = 20 * time.Millisecond

// startTwoJobs returns once the first job's evidence is saved, while the second is under way.
func startTwoJobs(t *testing.T, dir, runtime string) *exec.Cmd {
	t.Helper()
	write(t, dir, "s.yaml", fmt.Sprintf(twoJobs, "standalone"))
	command := start(t, dir, "run", "s.yaml", "--runtime", runtime, "--out", "out", "--format", "json")
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(dir, "out/first/record.json")); return err == nil }, 10*time.Minute, tick)
	return command
}

func TestSignals(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
			t.Run(sent.String(), func(t *testing.T) {
				if sent != syscall.SIGINT {
					slow(t)
				}
				dir, left := t.TempDir(), watchLeftovers(t)
				command := startTwoJobs(t, dir, runtime)
				require.NotEmpty(t, left())
				require.NoError(t, command.Process.Signal(sent))
				if ended := finish(t, command); sent == syscall.SIGKILL {
					assert.Eventually(t, func() bool { return len(left()) == 0 }, time.Minute, tick)
				} else {
					assert.Equal(t, verdict.Pass, ended.exits(t, 130).report(t).Runs[0].Outcome)
					assert.FileExists(t, filepath.Join(dir, "out/report.html"))
					assert.Empty(t, left())
				}
				saved := flinklab(t, dir, "report", "out", "--format", "json").exits(t, 3).report(t)
				assert.Regexp(t, "was interrupted|was killed", saved.Incomplete)
				assert.Equal(t, []verdict.Outcome{verdict.Pass, verdict.Inconclusive}, []verdict.Outcome{saved.Runs[0].Outcome, saved.Runs[1].Outcome})
			})
		}
	})
}

func TestTheDiskFills(t *testing.T) {
	slow(t)
	// The command runs with a small disk of its own. Once the first job is saved, that disk is filled.
	const script = `mount -t tmpfs -o size=8m none disk
"$@" &
until [ -e disk/out/first/record.json ] || ! kill -0 $!; do sleep 0.02; done
cat /dev/zero >disk/filler 2>/dev/null
wait $!
code=$?
cp -r disk/out kept
exit $code`
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir, left := t.TempDir(), watchLeftovers(t)
		write(t, dir, "s.yaml", fmt.Sprintf(twoJobs, "standalone"))
		write(t, dir, "disk/.keep", "")
		ran := finish(t, startProgram(t, dir, "unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh",
			binary, "run", "s.yaml", "--runtime", runtime, "--out", "disk/out", "--format", "json")).exits(t, 3)
		assert.Contains(t, ran.stderr, "no space left on device")
		assert.Empty(t, left())
		for _, shown := range []outcome{ran, flinklab(t, dir, "report", "kept", "--format", "json").exits(t, 3)} {
			runs := shown.report(t).Runs
			assert.Equal(t, []verdict.Outcome{verdict.Pass, verdict.Inconclusive}, []verdict.Outcome{runs[0].Outcome, runs[1].Outcome})
		}
	})
}

// Only the runtime local keeps files in the scratch space.
func TestTheScratchSpaceFills(t *testing.T) {
	slow(t)
	// The second job is to be refused, so that a full disk could be taken for Flink's word.
	const scenarios = `name: first
mode: standalone
layers: {cli: {parallelism.default: 2}}
expect: {parallelism.default: cli}
---
name: second
mode: standalone
layers: {cli: {parallelism.default: five}}
refused: Could not parse value
`
	const script = `mount -t tmpfs -o size=64m none scratch
TMPDIR=$PWD/scratch "$@" &
until [ -e out/first/record.json ] || ! kill -0 $!; do sleep 0.02; done
while kill -0 $! 2>/dev/null; do cat /dev/zero >>scratch/filler 2>/dev/null; sleep 0.02; done
wait $!`
	dir, left := t.TempDir(), watchLeftovers(t)
	write(t, dir, "s.yaml", scenarios)
	write(t, dir, "scratch/.keep", "")
	ran := finish(t, startProgram(t, dir, "unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh",
		binary, "run", "s.yaml", "--runtime", "local", "--out", "out", "--format", "json")).exits(t, 3)
	launches, err := filepath.Glob(filepath.Join(dir, "out/second/jvm/client-*"))
	require.NoError(t, err)
	assert.LessOrEqual(t, len(launches), 1)
	assert.Contains(t, strings.ToLower(ran.stderr), "no space left on device")
	assert.Empty(t, left())
	runs := ran.report(t).Runs
	assert.Equal(t, verdict.Pass, runs[0].Outcome)
	assert.Contains(t, []verdict.Outcome{verdict.Error, verdict.Inconclusive}, runs[1].Outcome)
}

func TestTwoRunsOnAColdCacheThatIsThenDamaged(t *testing.T) {
	slow(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir, cache := t.TempDir(), t.TempDir()
		t.Setenv("FLINKLAB_CACHE", cache)
		args := []string{"run", "--mode", "standalone", "--runtime", runtime}
		one, other := start(t, dir, args...), start(t, dir, args...)
		require.Eventually(t, func() bool {
			manifests, _ := filepath.Glob(filepath.Join(dir, "flinklab-runs/*/run.json"))
			return len(manifests) == 2
		}, 10*time.Minute, tick)
		flinklab(t, dir, "clean").exits(t, 0)
		both := finish(t, one).exits(t, 0).stderr + finish(t, other).exits(t, 0).stderr
		assert.Equal(t, 1, strings.Count(both, "start Compiling PriorityTest"), both)

		jars, err := filepath.Glob(filepath.Join(cache, "*/jobs/*/*/job.jar"))
		require.NoError(t, err)
		require.Len(t, jars, 1)
		require.NoError(t, os.Truncate(jars[0], 100))
		assert.Contains(t, flinklab(t, dir, args...).exits(t, 0).stderr, "Compiling PriorityTest")
	})
}

func TestDoctor(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		assert.Contains(t, flinklab(t, t.TempDir(), "doctor", "--runtime", runtime).exits(t, 0).stdout, runtime+": started one")
	})
	t.Setenv("PATH", t.TempDir())
	t.Setenv("JAVA_HOME", "")
	sick := flinklab(t, t.TempDir(), "doctor", "--runtime", sandbox.Local).exits(t, 3).stdout
	assert.Regexp(t, `(?s)FIX +pip.*FIX +Maven.*FIX +sandbox.*JDK`, sick)
}
