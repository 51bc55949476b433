package sandbox_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/sandbox"
)

func TestFiles(t *testing.T) {
	eachSandbox(t, func(t *testing.T, box sandbox.Sandbox) {
		for name, test := range map[string]func(*testing.T, sandbox.Sandbox){
			"round trip": roundTrip, "bad paths": badPaths, "links": links, "changing": changing, "large": large,
		} {
			t.Run(name, func(t *testing.T) { test(t, box) })
		}
	})
}

func roundTrip(t *testing.T, box sandbox.Sandbox) {
	want := map[string]string{
		"empty": "", ".hidden": "a\x00b\r\n--\r", "-": "dash", "deep/er/配置 *.yaml": "x\n\n",
		"odd\n\xff\\": "name", "big": strings.Repeat("0123456789", 30_000),
	}
	var files []sandbox.File
	for name, content := range want {
		files = append(files, sandbox.File{Path: "/tmp/trip/" + name, Content: []byte(content)})
	}
	require.NoError(t, box.Write(t.Context(), sandbox.File{Path: "/tmp/trip/-", Content: []byte("the old one"), Mode: 0o400}))
	require.NoError(t, box.Write(t.Context(), append(files, sandbox.File{Path: "/work/run", Mode: 0o777})...))
	got, err := readAll(t, box, "/tmp/trip/")
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, "644\n777", sh(t, box, "stat -c %a /tmp/trip/- /work/run; mkdir /work/bare"))

	got, err = readAll(t, box, "/work/bare")
	require.NoError(t, err)
	assert.Empty(t, got)

	enough := errors.New("enough")
	assert.ErrorIs(t, box.Read(t.Context(), "/tmp", func(string, io.Reader) error { return enough }), enough)
}

func badPaths(t *testing.T, box sandbox.Sandbox) {
	for _, name := range []string{"", "relative", "/etc/x", "/work/../etc/x", "/workshop/x"} {
		require.ErrorContains(t, box.Write(t.Context(), sandbox.File{Path: name}), "not a path under", name)
		_, err := readAll(t, box, name)
		require.ErrorContains(t, err, "not a path under", name)
	}
	sh(t, box, "mkdir taken; touch plain")
	require.ErrorContains(t, box.Write(t.Context(), sandbox.File{Path: "/work/taken"}), "taken")
	for _, name := range []string{"/work/missing/logs", "/work/plain"} {
		_, err := readAll(t, box, name)
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}

func links(t *testing.T, box sandbox.Sandbox) {
	host := t.TempDir()
	secret := filepath.Join(host, "secret")
	require.NoError(t, os.WriteFile(secret, []byte("host"), 0o644))
	sh(t, box, `mkdir links; cd links; echo -n real >real; mkfifo pipe
		ln -s "$1" folder; ln -s "$1/secret" file; ln -s "../../../../../../../..$1" climb; ln -s real near`, host)

	got, err := readAll(t, box, "/work/links")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"real": "real"}, got)
	for _, link := range []string{"/work/links/folder", "/work/links/climb"} {
		_, err = readAll(t, box, link)
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.Error(t, box.Write(t.Context(), sandbox.File{Path: link + "/secret"}))
	}
	require.NoError(t, box.Write(t.Context(), sandbox.File{Path: "/work/links/file"}, sandbox.File{Path: "/work/links/pipe"}))
	kept, err := os.ReadFile(secret)
	require.NoError(t, err)
	assert.Equal(t, "host", string(kept))
}

// changing makes the first file too large for any buffer, so that it is still being read.
func changing(t *testing.T, box sandbox.Sandbox) {
	sh(t, box, "mkdir logs; cd logs; truncate -s 16M a-grows b-shrinks; echo >c-vanishes; echo -n last >d-stays")
	sizes := map[string]int64{}
	require.NoError(t, box.Read(t.Context(), "/work/logs", func(name string, content io.Reader) (err error) {
		switch name {
		case "a-grows":
			sh(t, box, "truncate -s 32M logs/a-grows; rm logs/c-vanishes")
		case "b-shrinks":
			sh(t, box, "truncate -s 0 logs/b-shrinks")
		}
		sizes[name], err = io.Copy(io.Discard, content)
		return err
	}))
	assert.Less(t, sizes["b-shrinks"], int64(16<<20))
	delete(sizes, "b-shrinks")
	assert.Equal(t, map[string]int64{"a-grows": 16 << 20, "d-stays": 4}, sizes)
}

func large(t *testing.T, box sandbox.Sandbox) {
	sh(t, box, "mkdir large; truncate -s 128M large/log")
	var before, after runtime.MemStats
	var size int64
	runtime.ReadMemStats(&before)
	require.NoError(t, box.Read(t.Context(), "/work/large", func(_ string, content io.Reader) (err error) {
		size, err = io.Copy(io.Discard, content)
		return err
	}))
	runtime.ReadMemStats(&after)
	assert.EqualValues(t, 128<<20, size)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20))
}
