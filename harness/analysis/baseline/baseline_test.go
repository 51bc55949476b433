package baseline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/baseline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

func problem(kind, key, origin string) verdict.Finding {
	return verdict.Finding{Kind: kind, Key: key, Origin: origin, Span: given.SpanOf(origin), Severity: verdict.Problem, Basis: verdict.WasObserved}
}

func read(t *testing.T, text string) (baseline.Baseline, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baseline.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return baseline.Read(path)
}

func TestAProblemIsAcceptedByKindAndKey(t *testing.T) {
	text := string(baseline.Baseline{}.Updated([]verdict.Finding{problem("dropped", "a.b", "run.sh:3"), problem("ignored-file", "", "config.yaml")}).Text())
	accepted, err := read(t, "\uFEFF"+strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n")))
	require.NoError(t, err)
	for finding, fails := range map[*verdict.Finding]bool{
		new(problem("dropped", "a.b", "other.sh:90")):        false,
		new(problem("ignored-file", "", "config.yaml")):      false,
		new(problem("ignored-file", "", "conf/config.yaml")): false, // as a released baseline names it
		new(problem("ignored-file", "", "my-config.yaml")):   true,
		new(problem("dropped", "a.c", "run.sh:3")):           true,
		new(problem("bad-value", "a.b", "run.sh:3")):         true,
		new(problem("ignored-file", "", "flink-conf.yaml")):  true,
	} {
		assert.Equal(t, fails, accepted.Apply([]verdict.Finding{*finding})[0].Fails(), finding)
	}
}

func TestWritingKeepsCommentsAndDropsWhatIsFixed(t *testing.T) {
	accepted, err := read(t, "# Ask the platform team.\ndropped a.b  # until March\nremoved c.d\n")
	require.NoError(t, err)
	text := string(accepted.Updated([]verdict.Finding{problem("dropped", "a.b", "")}).Text())
	assert.Contains(t, text, "\n# Ask the platform team.\ndropped a.b  # until March\n")
	assert.NotContains(t, text, "c.d")
}

func TestAnotherFileIsRefusedUnquoted(t *testing.T) {
	for _, text := range []string{"password: hunter2\n", "export hunter2\n"} {
		_, err := read(t, text)
		require.ErrorContains(t, err, "baseline.txt:1")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
