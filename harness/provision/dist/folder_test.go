package dist

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/model/release"
	"flinklab/harness/provision/cache"
)

func TestAFolderIsCopiedWithoutPipOrMaven(t *testing.T) {
	s := offline(newStore(t))
	want := madeUpFlink(t, "1.20.5")
	home := want.write(t, filepath.Join(t.TempDir(), "my [flink]"))
	files{"log/old.log": "", "lib/._a.jar": "", "conf/.DS_Store": ""}.write(t, home)
	elsewhere := files{"flink-conf.yaml": "a: b"}.write(t, t.TempDir())
	require.NoError(t, os.Symlink(filepath.Join(elsewhere, "flink-conf.yaml"), filepath.Join(home, "conf/flink-conf.yaml")))
	want["conf/flink-conf.yaml"] = "a: b"
	before, err := cache.StampOf(filepath.Join(home, "bin/flink"))
	require.NoError(t, err)
	original := readFiles(t, home)

	flink := mustGet(t, s, home)
	assert.Equal(t, want, readFiles(t, flink.Home))
	assert.Equal(t, "1.20.5+"+flink.Digest[:8], flink.Label)
	assert.Equal(t, home, flink.Source)
	assert.Equal(t, flink.Digest, flink.SHA256)

	after, err := cache.StampOf(filepath.Join(home, "bin/flink"))
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.Equal(t, original, readFiles(t, home))

	t.Setenv("HOME", filepath.Dir(home))
	t.Chdir(home)
	for _, spelling := range []string{".", home + "/", "~/my [flink]", "file://" + home} {
		assert.Equal(t, flink.Home, mustGet(t, s, spelling).Home, spelling)
	}
}

func TestFoldersAreKnownByContent(t *testing.T) {
	s := newStore(t)
	first, second := madeUpFlink(t, "2.3.0").write(t, t.TempDir()), madeUpFlink(t, "2.3.0").write(t, t.TempDir())
	flink := mustGet(t, s, first)
	assert.Equal(t, flink.Home, mustGet(t, s, second).Home)

	files{"opt/extra.jar": "OPT"}.write(t, first)
	assert.NotEqual(t, flink.Label, mustGet(t, s, first).Label)
}

func TestAFileIsHashedAgainOnlyWhenItChanges(t *testing.T) {
	s, file, hashed := newStore(t), saved(t, "one"), 0
	hash := func() int {
		_, err := s.hashOnce("subject", []string{file}, func() (string, error) { hashed++; return "sum", nil })
		require.NoError(t, err)
		return hashed
	}
	time.Sleep(settleTime)
	assert.Equal(t, 1, hash())
	assert.Equal(t, 1, hash())
	require.NoError(t, os.WriteFile(file, []byte("two"), 0o600))
	assert.Equal(t, 2, hash())
}

func TestTheVersionComesFromTheJar(t *testing.T) {
	s := newStore(t)
	for stated, want := range map[string]string{"2.4-SNAPSHOT": "2.4.0-SNAPSHOT", "1.20.6-rc1": "1.20.6-rc1", "1.18-SNAPSHOT": "1.18.0-SNAPSHOT", "7.0.0": "7.0.0"} {
		flink := mustGet(t, s, madeUpFlink(t, stated).write(t, t.TempDir()))
		assert.Equal(t, want, flink.Version.String())
		assert.Equal(t, stated+"+"+flink.Digest[:8], flink.Label)
	}

	unfiltered := madeUpFlink(t, "")
	unfiltered["lib/flink-dist.jar"] = zipOf(t, files{
		".flink-runtime.version.properties": "project.version=${project.version}",
		"META-INF/MANIFEST.MF":              "Manifest-Version: 1.0\r\nImplementation-Version: 2.1.0\r\n",
	})
	assert.Equal(t, "2.1.0", mustGet(t, s, unfiltered.write(t, t.TempDir())).Version.String())
}

func TestFoldersThatAreRefused(t *testing.T) {
	put := func(name, content string) func(string) error {
		return func(home string) error { return os.WriteFile(filepath.Join(home, name), []byte(content), 0o600) }
	}
	link := func(target string) func(string) error {
		return func(home string) error { return os.Symlink(target, filepath.Join(home, "lib/link")) }
	}
	for says, spoil := range map[string]func(home string) error{
		"not a Flink distribution": func(home string) error { return os.RemoveAll(filepath.Join(home, "lib")) },
		"has no bin/flink":         func(home string) error { return os.RemoveAll(filepath.Join(home, "bin")) },
		"more than 4 GiB":          func(home string) error { return os.Truncate(filepath.Join(home, "opt/extra.jar"), maxBytes+1) },
		"too old":                  put("lib/flink-dist.jar", madeUpFlink(t, "1.17.2")["lib/flink-dist.jar"]),
		"states no version":        put("lib/flink-dist.jar", zipOf(t, files{"A.class": ""})),
		"jar cannot be read":       put("lib/flink-dist.jar", "cut"),
		"remove one":               put("lib/flink-dist-2.jar", ""),
		"lib/link: no such file":   link("nowhere"),
		"back to its own folder":   link("."),
	} {
		t.Run(says, func(t *testing.T) {
			s, home := newStore(t), madeUpFlink(t, "1.19.3").write(t, t.TempDir())
			require.NoError(t, spoil(home))
			_, err := s.Flink(t.Context(), home)
			assertBadInput(t, err, home+": ")
			assert.Contains(t, err.Error()[len(home):], says)
			assertNothingKept(t, s)
		})
	}
}

func TestScriptsWithoutARunBitGetItAndAreListed(t *testing.T) {
	s, home := newStore(t), madeUpFlink(t, "1.20.5").write(t, t.TempDir())
	assert.NotContains(t, readFiles(t, mustGet(t, s, home).Home), release.LackedRunBit)
	for _, script := range []string{"bin/config.sh", "bin/flink"} {
		require.NoError(t, os.Chmod(filepath.Join(home, script), 0o600))
	}
	flink := mustGet(t, s, home)
	assert.Equal(t, "bin/config.sh\nbin/flink", readFiles(t, flink.Home)[release.LackedRunBit])
	info, err := os.Stat(filepath.Join(flink.Home, "bin/flink"))
	require.NoError(t, err)
	assert.NotZero(t, info.Mode()&0o100)
}
