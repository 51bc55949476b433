package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var accounts = map[string]JDK{
	"IMPLEMENTOR=\"Debian\"\nJAVA_RUNTIME_VERSION=\"17.0.15+6\"\nJAVA_VERSION=\"17.0.15\"\n": {Version: "17.0.15 (Debian)", Major: 17},
	"JAVA_VERSION=\"1.8.0_452\"\r\n":                           {Version: "1.8.0_452", Major: 8},
	"JAVA_VERSION_DATE=\"2025-09-16\"\nJAVA_VERSION=\"25\"":    {Version: "25", Major: 25},
	"    java.vendor = Temurin\n    java.version = 11.0.2\n":   {Version: "11.0.2 (Temurin)", Major: 11},
	"    java.version = 26-ea\n    java.version.date = 2026\n": {Version: "26-ea", Major: 26},
}

func TestDescribeJDK(t *testing.T) {
	for account, want := range accounts {
		got, err := describeJDK("/jdk", account, "one")
		require.NoError(t, err)
		assert.Equal(t, want.Version, got.Version)
		assert.Equal(t, want.Major, got.Major)
		rebuilt, _ := describeJDK("/jdk", account, "two")
		assert.NotEqual(t, got.Key, rebuilt.Key)
	}
	_, err := describeJDK("/jdk", "exec format error", "")
	assert.ErrorContains(t, err, "exec format error")
}

func FuzzDescribeJDK(f *testing.F) {
	for account := range accounts {
		f.Add(account)
	}
	f.Fuzz(func(t *testing.T, account string) {
		if jdk, err := describeJDK("/jdk", account, ""); err == nil {
			assert.Regexp(t, `^jdk\d+-[0-9a-f]+$`, jdk.Key)
		}
	})
}
