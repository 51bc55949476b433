package kubernetes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReferencesAreExpandedAsByAKubelet(t *testing.T) {
	variables := map[string]string{"A": "$(B)", "B": "b"}
	for text, want := range map[string]string{"$(A)-$(B)": "$(B)-b", "$$(B)": "$(B)", "$(C)": "$(C)", "$B $(": "$B $(", "$$$(B)": "$b"} {
		assert.Equal(t, want, expand(text, variables), text)
	}
}

func TestOnlyAnInvalidPodCountsAsRejected(t *testing.T) {
	var messages []string
	followAudit(strings.NewReader(`{"responseStatus":{"code":201}}
{"responseStatus":{"code":409,"message":"exists"}}
no event
{"responseStatus":{"code":422,"message":"is invalid"}}
`), func(message string) { messages = append(messages, message) })
	assert.Equal(t, []string{"is invalid"}, messages)
}
