package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/model/given"
)

func TestALineOfPipedInputIsNamedByItsObjectAndField(t *testing.T) {
	const text = `kind: ConfigMap
metadata: {name: conf}
data:
  config.yaml: |
    a: 1
    b: 2
---
kind: FlinkDeployment
metadata:
  name: orders
spec:
  flinkConfiguration:
    stray-secret: x
  job:
    parallelism: 4
`
	piped, saved := NewFile(given.Text("stdin", []byte(text))), NewFile(given.File("in.yaml", []byte(text)))
	require.NoError(t, piped.Parse())
	require.NoError(t, saved.Parse())
	assert.Equal(t, "ConfigMap/conf data.config.yaml (stdin:6)", piped.Line(6).Place())
	assert.Equal(t, "FlinkDeployment/orders spec.flinkConfiguration (stdin:13)", piped.Line(13).Place())
	assert.Equal(t, "FlinkDeployment/orders spec.job.parallelism (stdin:15)", piped.Line(15).Place())
	assert.Equal(t, "in.yaml:15", saved.Line(15).Place())
}
