package intake_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"flinklab/harness/input/intake"
	"flinklab/harness/run/ask"
	"flinklab/harness/run/lab"
	"flinklab/harness/sandbox"
)

const usualRelease = "1.19.3"

// flinks holds one JVM for each release and class path, which all tests share.
var flinks = map[string]intake.Flink{}

func TestMain(m *testing.M) {
	sandbox.Init()
	code := m.Run()
	for _, flink := range flinks {
		_ = flink.Classes.(*ask.Classes).Close()
	}
	os.Exit(code)
}

func realFlink(t *testing.T, version string, submission *intake.Submission) intake.Flink {
	t.Helper()
	needs := ask.Needs{Modes: submission.PlatformModes(), SQLClient: submission.UsesSQLClient()}
	name := fmt.Sprint(version, needs)
	if flink, started := flinks[name]; started {
		return flink
	}
	ctx := context.WithoutCancel(t.Context())
	l, err := lab.New(ctx, lab.Options{Sandbox: sandbox.Options{Runtime: testRuntime()}})
	require.NoError(t, err)
	k, err := l.Open(ctx, version)
	require.NoError(t, err)
	classes, err := l.Classes(ctx, k, needs)
	require.NoError(t, err)
	flinks[name] = intake.Flink{Label: version, Release: k.Release, Catalogue: k.Catalogue, Stock: k.Stock, Classes: classes}
	return flinks[name]
}

func testRuntime() string {
	if runtime.GOOS == "linux" {
		return sandbox.Local
	}
	return sandbox.Docker
}

// eachRelease runs a test on the usual release, and in `make test-all` on later ones too.
func eachRelease(t *testing.T, test func(t *testing.T, version string)) {
	t.Helper()
	versions := []string{usualRelease}
	if os.Getenv("FLINKLAB_TEST_ALL") != "" {
		versions = append(versions, "1.20.5", "2.3.0")
	}
	for _, version := range versions {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}
