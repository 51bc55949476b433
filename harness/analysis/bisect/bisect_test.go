package bisect

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
)

// Releases are numbered here. The old end is 0, and the new end is one past the last.
func TestTheSearchBracketsTheChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		count := random.IntN(40)
		first, lacking := 1+random.IntN(count+1), map[int]bool{}
		var between []string
		for n := 1; n <= count; n++ {
			between, lacking[n] = append(between, strconv.Itoa(n)), random.IntN(5) == 0
		}
		runs := 0
		result, err := Search("0", between, Step{Flink: strconv.Itoa(count + 1), Answer: Changed}, func(release string) (Step, error) {
			n, _ := strconv.Atoi(release)
			if lacking[n] {
				return Step{Flink: release, Answer: PassedOver}, nil
			}
			runs++
			return Step{Flink: release, Answer: map[bool]Answer{true: Changed, false: Same}[n >= first]}, nil
		})
		require.NoError(t, err)

		same, changed := first-1, first
		for lacking[same] {
			same--
		}
		for lacking[changed] {
			changed++
		}
		require.Equal(t, strconv.Itoa(same), result.LastSame)
		require.Equal(t, strconv.Itoa(changed), result.FirstChanged)
		require.True(t, slices.Equal(between[same:changed-1], result.Untested), "%v", result)
		require.LessOrEqual(t, runs, bits.Len(uint(count))+2)
	}
}

func TestEndsThatDoNotDifferStartNoSearch(t *testing.T) {
	for answer, lastSame := range map[Answer]string{Same: "3", PassedOver: "1"} {
		result, err := Search("1", []string{"2"}, Step{Flink: "3", Answer: answer}, nil)
		require.NoError(t, err)
		assert.Equal(t, lastSame, result.LastSame)
		assert.Empty(t, result.FirstChanged)
	}
}

func TestAnInterruptEndsTheSearch(t *testing.T) {
	_, err := Search("1", []string{"2", "3"}, Step{Flink: "4", Answer: Changed}, func(string) (Step, error) { return Step{}, context.Canceled })
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAReleaseThatLeavesTheQuestionOpenIsNotTheSame(t *testing.T) {
	sought := []diff.Change{{Kind: diff.ValueChanged, Fails: true, Scenario: "a", Mode: "standalone", Key: "k"}}
	for _, c := range []struct {
		change diff.Change
		want   Answer
	}{
		{sought[0], Changed},
		{diff.Change{Kind: diff.OptionAdded, Key: "k"}, Same},
		{diff.Change{Kind: diff.Undecided, Scenario: "b"}, PassedOver},
		{diff.Change{Kind: diff.NothingCompared}, PassedOver},
		{diff.Change{Kind: diff.Skipped, Scenario: "a", Mode: "standalone"}, PassedOver},
		{diff.Change{Kind: diff.Skipped, Scenario: "a", Mode: "standalone", Key: "other"}, Same},
		{diff.Change{Kind: diff.Skipped, Scenario: "a", Mode: "yarn-per-job"}, Same},
	} {
		assert.Equal(t, c.want, StepOf("2", []diff.Change{c.change}, sought).Answer, "%+v", c.change)
	}
}

func TestEveryChangedRunGetsAReproWhateverItsScenarioExpects(t *testing.T) {
	const recordings = "../../../testdata/recordings/"
	before, err := verdict.Load(".", recordings+"1.19.3")
	require.NoError(t, err)
	after, err := verdict.Load(".", recordings+"2.3.0")
	require.NoError(t, err)

	reasons := map[string]string{}
	for _, run := range AsMismatches(after, diff.Compare(diff.Side{Results: before}, diff.Side{Results: after}, diff.Options{})).Runs {
		assert.Equal(t, verdict.Fail, run.Outcome)
		reasons[run.Scenario] = run.Reason
		if at := slices.IndexFunc(run.Settings, func(s verdict.Setting) bool { return s.Outcome == verdict.Fail }); at >= 0 {
			reasons[run.Scenario] = run.Settings[at].Reason
		}
	}
	assert.Equal(t, "Flink 1.19.3 has 9 from cli, and 2.3.0 has 8 from setter", reasons["FLINK-38770"])
	assert.Equal(t, "Flink 1.19.3 runs the job, and 2.3.0 refuses it", reasons["per-job"])
}
