package witness

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
)

func causeOf(t *testing.T, log string) (Cause, bool) {
	t.Helper()
	seen := Evidence{Folder: evidence.Folder(t.TempDir()), Record: evidence.Record{Failure: &evidence.Failure{Logs: []string{"absent", "log"}}}}
	require.NoError(t, seen.Folder.Copy("log", strings.NewReader(log)))
	return seen.Cause()
}

const (
	fatal = `2026-01-01 10:00:00,000 ERROR a.B [] - Could not start.
org.apache.flink.util.FlinkException: Could not start: the port is taken
	at a.B.c(B.java:1)
Caused by: java.net.BindException: the port is taken
	... 3 more
`
	warning = `2026-01-01 10:00:01,000 WARN  a.B [] - While closing.
java.io.IOException: closed
	at a.B.c(B.java:2)
`
	badNumber = `java.lang.IllegalArgumentException: Could not parse value 'five' for key 'parallelism.default'.
	at a.B.c(B.java:1)
Caused by: java.lang.NumberFormatException: For input string: "five"
`
)

func TestCause(t *testing.T) {
	const gaveUp = `2026-01-01 10:00:00,000 ERROR a.B [] - Could not start cluster entrypoint A.
java.net.BindException: the port is taken
2026-01-01 10:00:00,001 ERROR a.B [] - WARNING: Thread 'flink-shutdown-hook-1' produced an uncaught exception.
java.lang.NoClassDefFoundError: scala/Option
`
	for log, want := range map[string]string{
		fatal:           "BindException: the port is taken",
		fatal + warning: "BindException: the port is taken",
		gaveUp:          "BindException: the port is taken",
		badNumber:       "IllegalArgumentException: Could not parse value 'five' for key 'parallelism.default'.\nNumberFormatException: For input string: \"five\"",
		"SLF4J: noise\nJAR file does not exist: gb\n": "JAR file does not exist: gb",
	} {
		cause, found := causeOf(t, log)
		assert.True(t, found)
		assert.Equal(t, want, cause.Root)
	}
	_, found := causeOf(t, "2026-01-01 10:00:00,000 INFO  a.B [] - All is well.\n")
	assert.False(t, found)
}

func FuzzCause(f *testing.F) {
	f.Add(fatal + warning)
	f.Add(badNumber)
	f.Add("Caused by: a.Error\nmore\n")
	f.Fuzz(func(t *testing.T, log string) {
		if cause, found := causeOf(t, log); found {
			assert.Contains(t, cause.Messages, cause.Root)
		}
	})
}
