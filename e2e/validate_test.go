package e2e

import (
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	faulty "flinklab/bench/planter"
	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/learn"
	"flinklab/harness/analysis/probe"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
)

// repack makes an archive of the default release with some files added or replaced, and puts its checksum beside it.
func repack(t *testing.T, edits map[string]func(string) string) (archive, sum string) {
	t.Helper()
	_, k := openDefault(t)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "flink"), os.DirFS(k.Flink.Home)))
	for name, edit := range edits {
		text, _ := os.ReadFile(filepath.Join(dir, "flink", name)) // It may be a new file.
		write(t, dir, "flink/"+name, edit(string(text)))
	}
	archive = filepath.Join(dir, "flink-bin.tgz")
	output, err := exec.CommandContext(t.Context(), "tar", "-I", "gzip -1", "-cf", archive, "-C", dir, "flink").CombinedOutput()
	require.NoError(t, err, "%s", output)
	data, err := os.ReadFile(archive)
	require.NoError(t, err)
	sum = fmt.Sprintf("%x", sha512.Sum512(data))
	write(t, dir, "flink-bin.tgz.sha512", sum+"  flink-bin.tgz\n")
	return archive, sum
}

func replacing(old, other string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, other) }
}

func failing(changes []diff.Change) (lines []string) {
	for _, c := range changes {
		if c.Fails {
			lines = append(lines, string(c.Kind)+" "+c.Key)
		}
	}
	return lines
}

// The first of three shards has the artefacts alone, and so starts no cluster.
func TestValidateNamesChangedFilesAndWritesAVote(t *testing.T) {
	inCI(t)
	archive, sum := repack(t, map[string]func(string) string{
		"bin/taskmanager.sh": replacing("FLINK_ENV_JAVA_OPTS_TM", "FLINK_ENV_JAVA_OPTS_JM"),
		"bin/config.sh":      replacing(`"env.pid.dir"`, `"env.pids.dir"`),
		"conf/config.yaml":   replacing("failover-strategy: region", "failover-strategy: full"),
	})
	dir := t.TempDir()
	args := []string{"validate", archive, "--against", "1.19.3", "--quick", "--mode", "standalone", "--runtime", "local", "--shard", "1/3", "--out", "shards/1"}
	ended := flinklab(t, dir, append(args, "--format", "json")...).exits(t, 1)
	want := []string{"stock-changed jobmanager.execution.failover-strategy", "script-changed bin/config.sh", "script-changed bin/taskmanager.sh", "use-lost env.pid.dir"}
	assert.Equal(t, want, failing(ended.report(t).Changes))
	assert.Regexp(t, `(?s)will take about.*Found stock-changed`, ended.stderr)

	vote, err := os.ReadFile(filepath.Join(dir, "shards/1/vote.txt"))
	require.NoError(t, err)
	assert.Contains(t, strings.Join(strings.Fields(string(vote)), ""), "checkedagainstflink-bin.tgz.sha512:"+sum)
	assert.NotContains(t, string(vote), filepath.Dir(archive))

	merged := flinklab(t, dir, "report", "shards", "--format", "json").exits(t, 1).report(t)
	assert.Equal(t, want, failing(merged.Changes))
	assert.Len(t, merged.Incomplete, 2)
	assert.Equal(t, merged.Coverage.Total, merged.Coverage.NotTested)
	assert.Contains(t, flinklab(t, dir, args...).exits(t, 2).stderr, "never overwrites")
}

func releaseOf(t *testing.T, k *kit.Kit) probe.Release {
	t.Helper()
	r := probe.Release{Label: k.Flink.Label, Catalogue: k.Catalogue}
	data, err := os.ReadFile(k.UsesFile)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &r.Uses))
	return r
}

// One probe stands for all here, to keep the test short. The benchmark runs them all.
func TestAProbeFindsEachKindOfPlantedFault(t *testing.T) {
	inCI(t)
	l, older := openDefault(t)
	keys := []string{"pekko.ask.timeout", "taskmanager.network.netty.num-arenas", "taskmanager.network.request-backoff.max", "web.checkpoints.history"}
	home, faults, err := faulty.Plant(t.Context(), older, t.TempDir(), "1", len(keys), keys)
	require.NoError(t, err)
	require.Len(t, faults, len(keys))
	candidate, err := l.Open(t.Context(), home)
	require.NoError(t, err)

	witnesses := learn.Nearest(older.Flink.Version).Options
	probes := probe.Plan(older.Catalogue, witnesses)
	one := probes[slices.IndexFunc(probes, func(p probe.Probe) bool { return p.Name == "rocksdb-2" })]
	releases, samples := []probe.Release{releaseOf(t, older), releaseOf(t, candidate)}, make([]probe.Sample, 2)
	var group errgroup.Group
	for i, k := range []*kit.Kit{older, candidate} {
		run, err := l.Prober(t.Context(), k, []experiment.Mode{one.Mode})
		require.NoError(t, err)
		group.Go(func() (err error) {
			samples[i], err = probe.Sampler{Own: releases[i], Older: releases[0], Witnesses: witnesses, Run: func(p probe.Probe) (learn.Result, error) {
				return run(t.Context(), p.Name, p.Setup(k.Catalogue), p.History)
			}}.Take(one, probe.Sample{})
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Empty(t, samples[0].Broke)
	result := probe.Compare(releases[0], releases[1], []probe.Pair{{Older: samples[0], Candidate: samples[1]}})
	for _, fault := range faults {
		assert.Equal(t, faulty.Caught, fault.Fate(result.Changes), fault)
	}
	assert.Greater(t, result.Followed, 200)

	excerpts, taken := probe.PlanExcerpts(older.Catalogue, candidate.Catalogue), make([][]probe.Sample, 2)
	for i, k := range []*kit.Kit{older, candidate} {
		taken[i], err = probe.Sampler{Own: releases[i], Older: releases[0]}.TakeExcerpts(excerpts, func(markers string) (string, error) {
			return l.RunExcerpts(t.Context(), k, markers)
		})
		require.NoError(t, err)
	}
	var strayed []string
	for _, change := range probe.StraysOf(releases[0], releases[1], taken[0], taken[1]) {
		strayed = append(strayed, change.Key)
	}
	assert.ElementsMatch(t, keys, strayed, "excerpts find them with no cluster, and nothing else")
}

func TestARepackedReleaseHasNoChangeAlsoAfterAnInterrupt(t *testing.T) {
	slow(t)
	archive, _ := repack(t, map[string]func(string) string{"NOTICE": func(string) string { return "Repacked.\n" }})
	dir := t.TempDir()
	args := []string{"validate", archive, "--against", "1.19.3", "--quick", "--runtime", "local", "--format", "json"}
	first := start(t, dir, args...)
	require.Eventually(t, func() bool {
		saved, _ := filepath.Glob(filepath.Join(dir, "flinklab-runs/*/after/probes/*-1/sample.json")) // The pattern is well-formed.
		return len(saved) > 0
	}, 5*time.Minute, time.Second)
	require.NoError(t, first.Process.Signal(os.Interrupt))
	assert.NotEmpty(t, finish(t, first).exits(t, 130).report(t).Incomplete)

	second := flinklab(t, dir, args...).exits(t, 0)
	assert.Contains(t, second.stderr, "Going on from")
	assert.Empty(t, second.report(t).Changes)
	assert.Greater(t, second.report(t).Coverage.InForce, 200)
}

// No probe and no regression has this mode, so no cluster starts.
func TestValidateFailsAStockFileThatFlinkRefusesAndPassesNothingUnseen(t *testing.T) {
	inCI(t)
	_, k := openDefault(t)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "flink"), os.DirFS(k.Flink.Home)))
	kinds := func(candidate string, code int) (all []diff.Kind) {
		args := []string{"validate", candidate, "--against", "1.19.3", "--quick", "--mode", "yarn-session", "--runtime", "local", "--format", "json"}
		for _, c := range flinklab(t, dir, args...).exits(t, code).report(t).Changes {
			all = append(all, c.Kind)
		}
		return all
	}
	assert.Equal(t, []diff.Kind{diff.NothingCompared}, kinds("1.19.3", 3))

	write(t, dir, "flink/conf/config.yaml", string(k.StockFile["config.yaml"])+"\nfoo: [1,\n  bar: : x\n")
	require.NoError(t, os.Chmod(filepath.Join(dir, "flink/bin/start-cluster.sh"), 0o644))
	assert.Equal(t, []diff.Kind{diff.NewRefusal, diff.ScriptChanged, diff.NothingCompared}, kinds("./flink", 1))

	write(t, dir, "flink/lib/flink-csv-1.19.3.jar", "cut off")
	assert.Contains(t, flinklab(t, dir, "validate", "./flink", "--runtime", "local").exits(t, 2).stderr, "lib/flink-csv-1.19.3.jar is damaged")
}
