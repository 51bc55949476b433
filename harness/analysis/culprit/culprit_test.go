package culprit

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHalvingFindsEveryKeyThatFailsByItself(t *testing.T) {
	var keys []string
	for i := range 32 {
		keys = append(keys, fmt.Sprint("key-", i))
	}
	for _, culprits := range [][]string{{"key-0"}, {"key-31"}, {"key-13"}, {"key-4", "key-5"}, {"key-2", "key-29"}, {"key-1", "key-9", "key-20"}} {
		runs := 0
		found := Fewest(keys, func(without []string) bool {
			runs++
			return !slices.ContainsFunc(culprits, func(key string) bool { return !slices.Contains(without, key) })
		})
		assert.Equal(t, culprits, found)
		assert.LessOrEqual(t, runs, 10*len(culprits))
	}
}

type option struct{ Suspect }

func TestACrashOfOneOptionCountsOnlyTwiceAndOnlyIfTheJobRuns(t *testing.T) {
	var search Search[*option]
	pool := []*option{{}}
	var found []bool
	for _, jobRuns := range []bool{false, false, true, true} {
		_, ok := search.Narrow(pool, nil, false, jobRuns)
		found = append(found, ok)
	}
	assert.Equal(t, []bool{false, false, false, true}, found)
}
