package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func TestAnEmptyMountIsWritableAndHidesWhatWasThere(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		box := start(t, open(t, name), sandbox.Mount{Path: "/data", Empty: true}, sandbox.Mount{Path: "/etc/default", Empty: true})
		assert.Equal(t, "/data/a /etc/default/b", sh(t, box, "touch /data/a /etc/default/b && echo -n /data/* /etc/default/*"))
		assert.Equal(t, "refused", sh(t, box, "touch /etc/c 2>/dev/null || echo -n refused"))
	})
}
