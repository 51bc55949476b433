package reports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
)

func validated(candidate string, changes ...diff.Change) Report {
	r := Report{Kind: KindValidate, Changes: changes, Validation: &Validation{SHA512: strings.Repeat("ab", 64), Ran: []string{"probes: 14 runs"}, NotRun: []string{"precedence"}}}
	r.Coverage = &verdict.Coverage{Of: "options", Total: 9, InForce: 4, Read: 3, NotTested: 2}
	for _, version := range []string{"1.20.5", candidate} {
		r.Artefacts = append(r.Artefacts, verdict.Artefact{Artefact: evidence.Artefact{Flink: version, Version: version, JDK: "17.0.15", Source: "/home/voter/flink.tgz"}})
	}
	return r
}

func voteOf(t *testing.T, r Report) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, WriteAll(dir, r))
	text, err := os.ReadFile(filepath.Join(dir, "vote.txt"))
	require.NoError(t, err)
	return string(text)
}

func TestAVoteIsPlainTextOf72Columns(t *testing.T) {
	r := validated("1.20.6",
		diff.Change{Kind: diff.ScriptChanged, Key: "bin/flink", After: "\x1b[2J" + strings.Repeat("x", 200), Fails: true},
		diff.Change{Kind: diff.NotVerified, Key: "far.limit", Detail: "no run showed what becomes of it in Reader.read"})
	vote := voteOf(t, r)
	for line := range strings.Lines(vote) {
		assert.LessOrEqual(t, len(strings.TrimSuffix(line, "\n")), 72, line)
	}
	assert.NotContains(t, vote, "\x1b")
	assert.NotContains(t, vote, "voter")
	for _, part := range []string{"NOT checked", strings.Repeat("ab", 32), "JDK was 17.0.15", "probes: 14 runs", "precedence", "script-changed bin/flink", "far.limit", "4 held or measured, 3 read, 2 not reached"} {
		assert.Contains(t, strings.Join(strings.Fields(vote), " "), part)
	}
	assert.Equal(t, ExitFailed, r.ExitCode())
}

func TestNoDifferenceIsSaidOnlyWhereAllWasCompared(t *testing.T) {
	assert.Equal(t, "No difference", validated("1.20.6").headline().Verdict)
	for _, kind := range []diff.Kind{diff.NotVerified, diff.NewCell, diff.Skipped, diff.Undecided} {
		h := validated("1.20.6", diff.Change{Kind: kind, Key: "k"}).headline()
		assert.NotContains(t, h.Verdict, "No difference", kind)
		assert.Regexp(t, "1 not (compared|verified)", h.Detail)
	}
	r := validated("2.0.0", diff.Change{Kind: diff.DefaultChanged, Key: "k", Before: "1", After: "7"})
	assert.NotContains(t, r.headline().Verdict, "No difference")
	assert.Contains(t, voteOf(t, r), "default-changed k: 1 -> 7")
}

func TestBetweenTwoSeriesWhatIsNotVerifiedIsACount(t *testing.T) {
	shown := func(candidate string, verbose bool) bool {
		var text strings.Builder
		r := validated(candidate, diff.Change{Kind: diff.NotVerified, Key: "far.limit", Detail: "in Reader.read"})
		require.NoError(t, Render(&text, "text", r, Style{Verbose: verbose}))
		return strings.Contains(text.String(), "Reader.read")
	}
	assert.True(t, shown("1.20.6", false))
	assert.False(t, shown("2.0.0", false))
	assert.True(t, shown("2.0.0", true))
}
