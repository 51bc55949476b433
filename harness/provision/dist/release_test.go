package dist

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const pipPreamble = `case "$*" in *--version) echo "pip 24.0 from /lib/pip (python 3.12)"; exit;; esac
`

// installPip publishes made-up releases: as source packages before Flink 2, and as wheels from then on.
func installPip(t *testing.T, name string, versions ...string) (calls func(string) int) {
	t.Helper()
	index := files{}
	for _, version := range versions {
		scripts, libraries := files{}, files{}
		for name, content := range madeUpFlink(t, version) {
			if strings.HasPrefix(name, "bin/") || strings.HasPrefix(name, "conf/") {
				scripts[name] = content
			} else {
				libraries[name] = content
			}
		}
		index[scriptsPackage+"=="+version+"/scripts.whl"] = zipOf(t, scripts.under("pyflink/"))
		if folder := librariesPackage + "==" + version; strings.HasPrefix(version, "1.") {
			// The file and its folder are spelt differently, as in Flink 2.0.1.
			index[folder+"/flink_libraries.tar.gz"] = tarballOf(t, libraries.under("flink-libraries/deps/"))
		} else {
			index[folder+"/libraries.whl"] = zipOf(t, libraries.under("pyflink/"))
		}
	}
	return install(t, name, pipPreamble+fmt.Sprintf(`
case "$*" in *"index versions"*) echo "Available versions: %[2]s"; exit;; esac
for wanted; do :; done
mkdir -p packages
cp '%[1]s'/"$wanted"/* packages && exit
echo "ERROR: Could not find a version that satisfies the requirement $wanted (from versions: %[2]s)"
exit 1`, index.write(t, t.TempDir()), strings.Join(versions, ", ")))
}

func TestAReleaseIsJoinedFromItsTwoPackagesOnce(t *testing.T) {
	s := newStore(t)
	calls := installPip(t, "pip", "1.19.3", "2.2.0")
	for _, version := range []string{"1.19.3", "2.2.0"} {
		flink := mustGet(t, s, version)
		assert.Equal(t, version, flink.Label)
		assert.Equal(t, "pip apache-flink=="+version, flink.Source)
		assert.Equal(t, madeUpFlink(t, version), readFiles(t, flink.Home))
		script, err := os.Stat(filepath.Join(flink.Home, "bin/flink"))
		require.NoError(t, err)
		assert.EqualValues(t, 0o755, script.Mode())

		before := calls("\n")
		assert.Equal(t, flink, mustGet(t, s, " v"+version+"\n"))
		require.NoError(t, s.Preflight([]string{version}))
		assert.Equal(t, before, calls("\n"), "a warm run started pip")
	}
}

func TestPipUnderItsOtherNames(t *testing.T) {
	for _, name := range []string{"pip3", "python3"} {
		s := newStore(t)
		install(t, "pip", "echo 'pyenv: pip: command not found'; exit 127")
		installPip(t, name, "1.19.3")
		assert.Equal(t, "1.19.3", mustGet(t, s, "1.19.3").Label)
		version, err := CheckPip(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "24.0", version)
	}
}

func TestSeriesAndLatest(t *testing.T) {
	s := newStore(t)
	installPip(t, "pip", "1.20.9", "1.20.10", "2.0.0", "2.0.1", "2.1.0", "9.0.0", "9.1.0rc1")
	mustGet(t, s, "1.20.9")
	assert.Equal(t, "1.20.9", mustGet(t, offline(s), "1.20").Label)
	assert.Equal(t, "1.20.9", mustGet(t, offline(s), "latest").Label)
	_, err := offline(s).Flink(t.Context(), "2.0")
	assertFault(t, err, "flinklab fetch")

	for spec, want := range map[string]string{"1.20": "1.20.10", "2.0": "2.0.1", "Latest": "9.0.0"} {
		assert.Equal(t, want, mustGet(t, s, spec).Label)
	}

	install(t, "pip", pipPreamble+"echo 'no route to host'; exit 1")
	assert.Equal(t, "1.20.10", mustGet(t, s, "1.20").Label)
	_, err = s.Flink(t.Context(), "2.1")
	assertFault(t, err, "no route to host")
}

func TestSpecsThatNameNoFlink(t *testing.T) {
	s := newStore(t)
	installPip(t, "pip", "1.17.2", "1.19.3")
	for spec, says := range map[string]string{
		"1.19.99":                 "pip has no Flink 1.19.99; it has: 1.19.3\n",
		"1.21":                    "pip has no Flink 1.21",
		"1.17.2":                  "too old",
		"1.2":                     "too old",
		"1.20.6-rc1":              "pip has only releases",
		"2.4-SNAPSHOT":            "pip has only releases",
		"1.99999999999999999999":  "not a version",
		"":                        "no Flink is named",
		"image:":                  "needs a name",
		"--index-url=x":           "no such file",
		"ftp://127.0.0.1/a.tgz":   "give an https or http URL",
		"http://u:%zz@127.0.0.1/": "malformed",
	} {
		_, err := s.Flink(t.Context(), spec)
		assertBadInput(t, err, says)
	}
	assertNothingKept(t, s)
}

func TestPipFaultsAreNotTheUsers(t *testing.T) {
	for says, script := range map[string]string{
		"$ pip --no-input":          `echo "ERROR: Could not find a version that satisfies the requirement apache-flink-libraries==1.19.3 (from versions: none)"; exit 1`,
		"in http://127.0.0.1/py":    `echo "Looking in http://me:secret@127.0.0.1/py"; exit 1`,
		"is full":                   `echo "OSError: [Errno 28] No space left on device"; exit 1`,
		"a.tar.gz that cannot be":   `mkdir -p packages; echo cut >packages/a.tar.gz`,
		"delivered no usable Flink": `mkdir -p packages`,
	} {
		s := newStore(t)
		install(t, "pip", pipPreamble+script)
		_, err := s.Flink(t.Context(), "1.19.3")
		assertFault(t, err, says)
		assertNothingKept(t, s)
	}
}

func TestACorruptFileIsFetchedAgainOrNamedOffline(t *testing.T) {
	s := newStore(t)
	installPip(t, "pip", "1.19.3")
	flink := mustGet(t, s, "1.19.3")
	jar := filepath.Join(flink.Home, "opt/extra.jar")
	require.NoError(t, os.Truncate(jar, 1))

	_, err := offline(s).Flink(t.Context(), "1.19.3")
	assertFault(t, err, jar)
	assertFault(t, offline(s).Preflight([]string{"1.19"}), jar)
	assert.Equal(t, madeUpFlink(t, "1.19.3"), readFiles(t, mustGet(t, s, "1.19.3").Home))
}

func TestAMovedCacheServesOffline(t *testing.T) {
	s := newStore(t)
	installPip(t, "pip", "1.19.3")
	flink := mustGet(t, s, "1.19.3")
	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.CopyFS(moved, os.DirFS(s.Cache.Dir())))
	require.NoError(t, os.RemoveAll(s.Cache.Dir()))

	again := mustGet(t, offline(storeAt(t, moved)), "latest")
	assert.Equal(t, flink.Digest, again.Digest)
	assert.Equal(t, madeUpFlink(t, "1.19.3"), readFiles(t, again.Home))
}

func TestPreflightNamesEveryFixAtOnce(t *testing.T) {
	s := newStore(t)
	home := madeUpFlink(t, "1.19.3").write(t, t.TempDir())
	require.NoError(t, s.Preflight([]string{home}))

	err := errors.Join(s.Preflight([]string{home, "1.19.3", "latest"}), s.PreflightHadoop())
	assertFault(t, err, "python3-pip")
	assertFault(t, err, "install Maven")
	assertFault(t, offline(s).PreflightHadoop(), "Hadoop 3.4.1 with --offline")
	assertBadInput(t, s.Preflight([]string{"1.17"}), "too old")

	s.SHA512 = sha512Of("")
	assertBadInput(t, s.Preflight([]string{home}), "--sha512 checks a .tgz or a URL")
}

func TestPipHasToBeNewEnough(t *testing.T) {
	for version, newEnough := range map[string]bool{"9.0.3": false, "21.1.3": false, "21.2": true, "25.0.dev0": true} {
		t.Setenv("PATH", t.TempDir())
		install(t, "pip", "echo 'pip "+version+" from /lib/pip (python 3.8)'")
		found, err := CheckPip(t.Context())
		if newEnough {
			assert.Equal(t, version, found)
			continue
		}
		assert.ErrorContains(t, err, "pip "+version+" is too old")
		installPip(t, "pip3", "1.19.3")
		found, _ = CheckPip(t.Context())
		assert.Equal(t, "24.0", found, "a newer pip under another name is used")
	}
}
