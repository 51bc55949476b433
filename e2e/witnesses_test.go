package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/provision/cache/cachetest"
	"flinklab/harness/run/lab"
)

var ship = flag.Bool("ship", false, "write the witnesses that are learnt into the source")

func witnessed(learnt map[string]evidence.Learnt) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(learnt)), func(key string) bool { return len(learnt[key].Witnesses) == 0 })
}

func TestTheShippedWitnessesAreLearntAgain(t *testing.T) {
	slow(t)
	for _, version := range []string{"1.19.3", "1.20.5", "2.3.0"} {
		t.Run(version, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, cachetest.Unlearnt(dir))
			t.Setenv("FLINKLAB_CACHE", dir)
			l, err := lab.New(t.Context(), lab.Options{LearnAfresh: true})
			require.NoError(t, err)
			k, err := l.Open(t.Context(), version)
			require.NoError(t, err)
			learnt, err := l.Learn(t.Context(), k, learn.Unmeasured(k.Catalogue))
			require.NoError(t, err)
			if !*ship {
				assert.Equal(t, witnessed(learn.Nearest(k.Flink.Version).Options), witnessed(learnt))
				return
			}
			var lines []string // One for each option, so that a change can be reviewed.
			for _, key := range slices.Sorted(maps.Keys(learnt)) {
				one, err := json.Marshal(learnt[key])
				require.NoError(t, err)
				lines = append(lines, fmt.Sprintf("%q:%s", key, one))
			}
			text := fmt.Sprintf("{\"digest\":%q,\"options\":{\n%s\n}}\n", k.Flink.Digest, strings.Join(lines, ",\n"))
			require.NoError(t, os.WriteFile("../harness/analysis/learn/shipped/"+version+".json", []byte(text), 0o644))
		})
	}
}

func TestAShippedReleaseWaitsForNoLearning(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	require.NoError(t, cachetest.Unlearnt(dir))
	t.Setenv("FLINKLAB_CACHE", dir)
	l, k := openDefault(t)
	learnt, lacking := l.Recall(k, learn.Unmeasured(k.Catalogue))
	assert.Empty(t, lacking, "make witnesses learns them")
	assert.Greater(t, len(witnessed(learnt)), 200)

	const key = "heartbeat.timeout"
	other := *k
	other.Flink.Digest = "another build"
	_, lacking = l.Recall(&other, []string{key})
	assert.Len(t, lacking, 1, "another build confirms them")
	carrying, err := lab.New(t.Context(), lab.Options{Carried: learnt})
	require.NoError(t, err)
	carried, lacking := carrying.Recall(&other, []string{key})
	assert.Empty(t, lacking, "unless it is a candidate, which takes those of the older release")
	assert.Equal(t, learnt[key], carried[key])
}
