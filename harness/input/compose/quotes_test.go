package compose_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/intake"
)

func TestAMessageOfComposeQuotesNoValue(t *testing.T) {
	for field, want := range map[string]string{
		`ports: ["${V}"]`:                "invalid containerPort: ${V}",
		`ports: ["80/${V}"]`:             "invalid proto: ${V}",
		`ports: ["${V}:80:80"]`:          "invalid IP address: ${V}",
		`ports: ["${W:-Marmalade}"]`:     "invalid containerPort: …",
		`ports: [PW=Marmalade]`:          "invalid containerPort: PW=…",
		`volumes: ["PW=Marmalade:/a"]`:   "undefined volume PW=…",
		`mem_limit: ${V}`:                "invalid size: '${V}'",
		`privileged: ${V}`:               "invalid boolean: ${V}",
		`extra_hosts: ["${V}"]`:          "missing IP: ${V}",
		`depends_on: ["${V}"]`:           `undefined service "${V}"`,
		`depends_on: [kafka]`:            `undefined service "kafka"`,
		`hostname: "${W:?give it here}"`: "W is missing a value: give it here",
	} {
		file := filepath.Join(t.TempDir(), "compose.yaml")
		require.NoError(t, os.WriteFile(file, []byte("services:\n  jobmanager:\n    image: flink\n    "+field+"\n"), 0o644))
		_, err := intake.Read(intake.Request{Files: []string{file}, Vars: []string{"V=Marmalade"}})
		require.ErrorContains(t, err, want, field)
		assert.NotContains(t, err.Error(), "armalade")
	}
}
