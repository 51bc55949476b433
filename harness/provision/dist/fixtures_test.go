package dist

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/badinput"
	"flinklab/harness/provision/cache"
)

// files maps names to contents.
type files map[string]string

// madeUpFlink is a distribution whose jar's name does not give its version away.
func madeUpFlink(t testing.TB, version string) files {
	return files{
		"bin/flink":          "#!/bin/sh\n",
		"bin/config.sh":      "#!/bin/sh\n",
		"conf/config.yaml":   "parallelism.default: 1\n",
		"lib/flink-dist.jar": zipOf(t, files{".flink-runtime.version.properties": "project.version=" + version + "\r\n"}),
		"opt/extra.jar":      "opt",
		"plugins/p/p.jar":    "plugin",
	}
}

func (f files) under(prefix string) files {
	moved := files{}
	for name, content := range f {
		moved[prefix+name] = content
	}
	return moved
}

func (f files) write(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
	}
	return dir
}

func readFiles(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(content)
		return err
	}))
	return found
}

func zipOf(t testing.TB, content files) string {
	t.Helper()
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		member, err := writer.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(content[name]))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return buffer.String()
}

// tarOf writes the files, and then the extra headers with no content.
func tarOf(t testing.TB, content files, extra ...tar.Header) string {
	t.Helper()
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		require.NoError(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content[name]))}))
		_, err := writer.Write([]byte(content[name]))
		require.NoError(t, err)
	}
	for _, header := range extra {
		require.NoError(t, writer.WriteHeader(&header))
	}
	_ = writer.Close() // fails where a header claims more than there is
	return buffer.String()
}

func tarballOf(t testing.TB, content files, extra ...tar.Header) string {
	t.Helper()
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, err := writer.Write([]byte(tarOf(t, content, extra...)))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return buffer.String()
}

func saved(t testing.TB, content string) string {
	return filepath.Join(files{"flink.tgz": content}.write(t, t.TempDir()), "flink.tgz")
}

func sha512Of(content string) string { return fmt.Sprintf("%x", sha512.Sum512([]byte(content))) }

// newStore returns a store with an empty cache, on a machine with nothing on its PATH.
func newStore(t *testing.T) Store {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	return storeAt(t, filepath.Join(t.TempDir(), "the cache"))
}

func storeAt(t *testing.T, dir string) Store {
	t.Helper()
	c, err := cache.OpenAt(dir)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return Store{Cache: c}
}

func offline(s Store) Store {
	s.Offline = true
	return s
}

// install puts a shell script on the PATH, and returns a function that counts its calls with a word.
func install(t *testing.T, name, script string) (calls func(word string) int) {
	t.Helper()
	path := filepath.Join(os.Getenv("PATH"), name)
	text := "#!/bin/sh\nPATH=/usr/bin:/bin\necho \"$*\" >>\"$0.calls\"\n" + script
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return func(word string) int {
		log, _ := os.ReadFile(path + ".calls")
		return strings.Count(string(log), word)
	}
}

func mustGet(t *testing.T, s Store, spec string) Flink {
	t.Helper()
	flink, err := s.Flink(t.Context(), spec)
	require.NoError(t, err)
	return flink
}

func assertBadInput(t *testing.T, err error, says string) {
	t.Helper()
	require.ErrorContains(t, err, says)
	assert.True(t, badinput.Is(err), "%v", err)
}

func assertFault(t *testing.T, err error, says string) {
	t.Helper()
	require.ErrorContains(t, err, says)
	assert.False(t, badinput.Is(err), "%v", err)
}

func assertNothingKept(t *testing.T, s Store) {
	t.Helper()
	removed, err := s.Cache.Purge()
	require.NoError(t, err)
	assert.Empty(t, removed)
	kept, err := filepath.Glob(filepath.Join(s.Cache.Dir(), "*", "*", "*"))
	require.NoError(t, err)
	assert.Empty(t, kept)
}
