package sandbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACommandsOwnMarkShowsThatItStarted(t *testing.T) {
	for printed, started := range map[string]bool{"\x00": true, "\x00\x00data": true, "OCI runtime exec failed": false} {
		var passed strings.Builder
		marked := &markedOutput{to: &passed}
		for _, part := range []string{printed[:1], printed[1:]} {
			n, err := marked.Write([]byte(part))
			assert.NoError(t, err)
			assert.Len(t, part, n)
		}
		assert.Equal(t, started, marked.started)
		assert.Equal(t, strings.TrimPrefix(printed, "\x00"), passed.String())
	}
}
