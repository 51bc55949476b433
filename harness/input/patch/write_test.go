package patch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/patch"
)

const (
	misspelt = "a: 1\r\nb.c: 2\r\nd: 3"
	renamed  = "a: 1\r\nb.d: 2\r\nd: 3"
)

// linked lays a file behind a link, and drafts an edit of it.
func linked(t *testing.T) (dir, file string, draft patch.Draft) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	file = filepath.Join(dir, "real.yaml")
	require.NoError(t, os.WriteFile(file, []byte(misspelt), 0o640))
	require.NoError(t, os.Symlink("real.yaml", filepath.Join(dir, "config.yaml")))
	sources, edit := read(t, filepath.Join(dir, "config.yaml"), misspelt, patch.Edit{Op: patch.Rewrite, At: inFile("config.yaml:2", "b.c"), Keys: []string{"b.d"}})
	draft, err = patch.New(sources).With(edit)
	require.NoError(t, err)
	return dir, file, draft
}

func holds(t *testing.T, want, file string) {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, want, string(content))
}

func TestWritingKeepsLinksModesAndLineEnds(t *testing.T) {
	dir, file, draft := linked(t)
	written, err := draft.Write()
	require.NoError(t, err)
	assert.Len(t, written, 1)
	holds(t, renamed, filepath.Join(dir, "config.yaml"))
	holds(t, renamed, file)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
	left, _ := os.ReadDir(dir)
	assert.Len(t, left, 2)
}

func TestWritingRefusesAFileThatItWouldDamage(t *testing.T) {
	for why, prepare := range map[string]func(file string) error{
		"has changed since it was read": func(file string) error { return os.WriteFile(file, []byte(misspelt+"4"), 0o600) },
		"has another hard link":         func(file string) error { return os.Link(file, file+".2") },
	} {
		_, file, draft := linked(t)
		require.NoError(t, prepare(file))
		before, _ := os.ReadFile(file)
		_, err := draft.Write()
		require.ErrorContains(t, err, why)
		holds(t, string(before), file)
	}
}

func TestAConversionReplacesNoOtherFile(t *testing.T) {
	dir := t.TempDir()
	old, other := filepath.Join(dir, "flink-conf.yaml"), filepath.Join(dir, "config.yaml")
	require.NoError(t, os.WriteFile(old, []byte("a: 1.10\n"), 0o600))
	require.NoError(t, os.WriteFile(other, []byte("mine: 1\n"), 0o600))
	sources, edit := read(t, old, "a: 1.10\n", patch.Edit{Op: patch.Convert, At: inFile("flink-conf.yaml", "")})
	draft, err := patch.New(sources).With(edit)
	require.NoError(t, err)
	_, err = draft.Write()
	require.ErrorContains(t, err, "would replace config.yaml")

	require.NoError(t, os.Remove(other))
	_, err = draft.Write()
	require.NoError(t, err)
	holds(t, "a: '1.10'\n", other)
	assert.NoFileExists(t, old)
}

func TestEachCommandThatThePatchNamesAppliesItBehindALink(t *testing.T) {
	for _, words := range []string{"patch -p1", "git apply --unidiff-zero"} {
		dir, file, draft := linked(t)
		diff, in := draft.Diff(dir)
		require.Contains(t, diff, "`"+words+"`")
		command := exec.CommandContext(t.Context(), "sh", "-c", words)
		command.Dir, command.Stdin = in, strings.NewReader(diff)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		holds(t, renamed, file)
	}
}
