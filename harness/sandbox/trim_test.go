package sandbox_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/sandbox"
)

func TestALargeLogKeepsOnlyItsEndsOnDisk(t *testing.T) {
	const end = 1 << 20
	eachSandbox(t, func(t *testing.T, box sandbox.Sandbox) {
		grow := func(file string) { sh(t, box, `yes | head -c 20M >>"$1"`, file) }
		awaitUnder := func(mebibytes string) {
			const small = `(($(stat -c '%b * %B' 'logs/a b.out') < $1 << 20))`
			require.Eventually(t, func() bool { _, code := run(t, box, bash(small, mebibytes)); return code == 0 }, time.Minute, 100*time.Millisecond)
		}
		go sandbox.TrimLogs(t.Context(), box, end, "/work/missing", "/work/logs")
		sh(t, box, "mkdir logs")
		grow("input")
		grow("logs/a b.out")
		awaitUnder("3")

		// The log grows while it is read. The end that the reader is to get stays, and what comes later is still trimmed.
		require.NoError(t, box.Read(t.Context(), "/work/logs", func(_ string, content io.Reader) error {
			for range 3 {
				grow("logs/a b.out")
				time.Sleep(700 * time.Millisecond)
			}
			awaitUnder("50")
			text, err := io.ReadAll(content)
			require.Len(t, text, 20<<20)
			lines := strings.Repeat("y\n", end/2)
			assert.True(t, string(text[:end]) == lines && string(text[len(text)-end:]) == lines)
			return err
		}))
		awaitUnder("3")
		assert.Equal(t, "0", sh(t, box, `tr -dc '\0' <input | wc -c`), "a file elsewhere was trimmed")
	})
}
