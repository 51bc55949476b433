package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnInitContainerThatLacksRightsDoesNotEndThePod(t *testing.T) {
	for _, output := range []string{"chown: changing ownership of '/state': Invalid argument", "sysctl: Operation not permitted"} {
		assert.True(t, needsOutside.MatchString(output), output)
	}
	assert.False(t, needsOutside.MatchString("the schema is not valid"))
}
