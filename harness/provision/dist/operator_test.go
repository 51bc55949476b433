package dist

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOperatorComesFromMavenWithoutAShadedJar(t *testing.T) {
	const java17 = "\xca\xfe\xba\xbe\x00\x00\x00\x3d"
	plain := saved(t, zipOf(t, files{"org/apache/flink/kubernetes/operator/FlinkOperator.class": java17}))
	api := saved(t, zipOf(t, files{"META-INF/fabric8/things.flink.apache.org-v1.yml": "kind: CustomResourceDefinition\n"}))
	s := newStore(t)
	s.Operator = "1.14.0"
	install(t, "mvn", `
! grep -q shaded pom.xml && grep -q 'operator-parent</artifactId><version>1.14.0</version><type>pom</type><scope>import' pom.xml || exit 1
for word; do case $word in -DoutputDirectory=*) to=${word#*=} ;; esac; done
cp '`+plain+`' "$to/flink-kubernetes-operator-1.14.0.jar"
cp '`+plain+`' "$to/flink-kubernetes-standalone-1.14.0.jar"
cp '`+api+`' "$to/flink-kubernetes-operator-api-1.14.0.jar"`)

	operator, err := s.OperatorJars(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "1.14.0", operator.Version)
	assert.Equal(t, 17, operator.Java)
	definitions, err := OperatorDefinitions(operator.Dir)
	require.NoError(t, err)
	assert.Len(t, definitions, 1)
}
