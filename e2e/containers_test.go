package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/sandboxtest"
)

// The archives in testdata/containers are like those in testdata/explain. The words of a name say what it needs.
func TestContainerCases(t *testing.T) {
	archives, err := filepath.Glob("testdata/containers/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, file := range archives {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name, func(t *testing.T) {
			words, flags := strings.Split(name, "-"), []string{"--runtime", "local"}
			if name != "image-compose" && name != "bind-host" {
				slow(t)
			}
			if words[0] == "image" {
				t.Setenv("IMAGE", testImage(t))
				flags[1] = "docker"
			}
			if slices.Contains(words, "official") {
				t.Setenv("OFFICIAL", given(t, sandboxtest.ImageVariable))
				flags[1] = "docker"
			}
			if words[0] == "operator" {
				flags = append(flags, "--kubernetes-operator", given(t, sandboxtest.OperatorVariable))
			}
			if words[0] == "operator" || slices.Contains(words, "kubernetes") {
				sandboxtest.NeedKubernetes(t)
			}
			explainArchive(t, file, flags...)
		})
	}
}

func TestAnImagesJavaUsesAnArchiveOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "own.yaml", "name: own\nmode: standalone\nlayers: {properties: {env.java.opts.jobmanager: -verbose:class, parallelism.default: 3}}\nexpect: {parallelism.default: properties}\n")
	flinklab(t, dir, "run", "own.yaml", "--flink", "image:"+testImage(t), "--runtime", "docker", "--out", "out").exits(t, 0)

	logs, err := filepath.Glob(filepath.Join(dir, "out", "*", "logs", "jobmanager.log"))
	require.NoError(t, err)
	require.NotEmpty(t, logs)
	log, err := os.ReadFile(logs[0])
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(log), ".ClusterEntrypoint source: shared objects file"), "Flink's classes did not come from an archive")
}

// testImage has the default Flink, and an entrypoint of the tests' own.
func testImage(t *testing.T) string {
	t.Helper()
	sandboxtest.NeedDocker(t)
	image, err := sandboxtest.AssembleImage(flinkHome(t, t.TempDir()))
	if errors.Is(err, sandboxtest.ErrNoBase) && os.Getenv("FLINKLAB_REQUIRE_DOCKER") == "" {
		t.Skipf("NOT TESTED with an image: %v", err)
	}
	require.NoError(t, err)
	return image
}

func given(t *testing.T, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skipf("NOT TESTED live: %s is not set", variable)
	}
	return os.Getenv(variable)
}

// containerLayers need an image or the operator.
var containerLayers = []setting.Layer{setting.Properties, setting.Manifest, setting.ManifestConfig, setting.OperatorDefaults}

func TestTheSuiteContainers(t *testing.T) {
	slow(t)
	sandboxtest.NeedKubernetes(t)
	image, operator := given(t, sandboxtest.ImageVariable), given(t, sandboxtest.OperatorVariable)
	runs := flinklab(t, t.TempDir(), "run", "containers", "--flink", "image:"+image, "--kubernetes-operator", operator, "--out", "out", "--format", "json").exits(t, 0).report(t).Runs
	var winners []setting.Layer
	for _, run := range runs {
		assert.Equal(t, verdict.Pass, run.Outcome, "%s: %s", run.ID, run.Reason)
		for _, s := range run.Settings {
			winners = append(winners, s.Winner)
		}
	}
	assert.Subset(t, winners, containerLayers)
}

func TestWithoutAnImageItsScenariosDoNotPass(t *testing.T) {
	dir := t.TempDir()
	planned := flinklab(t, dir, "run", "slots-variable", "--runtime", "local", "--dry-run").exits(t, 3)
	assert.Contains(t, planned.stdout, "needs --flink image:NAME")

	write(t, dir, "own.yaml", "name: own\nmode: standalone\nlayers: {properties: {parallelism.default: 3}}\nexpect: {parallelism.default: properties}\n")
	assert.Contains(t, flinklab(t, dir, "run", "own.yaml", "--runtime", "local").exits(t, 2).stderr, "needs --flink image:NAME")
}
