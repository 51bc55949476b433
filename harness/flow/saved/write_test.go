package saved

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASummaryThatStartsWithANoticeIsKnownAgain(t *testing.T) {
	out, source := t.TempDir(), Runs{Dirs: []string{"../../../testdata/explanations/adaptive"}}
	report, err := source.Report(out)
	require.NoError(t, err)
	report.JobNotRun, report.ImageNotRun = "No jar is named.", "A release stands in."
	require.NoError(t, Write(out, source, report))
	require.NoError(t, Write(out, source, report))
}
