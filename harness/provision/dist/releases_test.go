package dist

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReleasesBetween(t *testing.T) {
	s := newStore(t)
	installPip(t, "pip", "2.1.0", "2.1.0rc1", "2.0.0", "1.20.10", "1.20.9", "1.19.3", "1.18.1")
	older, newer := mustGet(t, s, "1.19.3"), mustGet(t, s, "2.1.0")
	mustGet(t, s, "1.20.10")

	releases, err := s.ReleasesBetween(t.Context(), older, newer)
	require.NoError(t, err)
	assert.Equal(t, []string{"1.20.9", "1.20.10", "2.0.0"}, releases)

	ownBuild := newer
	ownBuild.Label += "+12345678"
	releases, err = offline(s).ReleasesBetween(t.Context(), older, ownBuild)
	require.ErrorContains(t, err, "--offline")
	assert.Equal(t, []string{"1.20.10", "2.1.0"}, releases)
}
