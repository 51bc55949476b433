package dist

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serve answers /flink.tgz with a handler, and /flink.tgz.sha512 with what sum returns, if anything.
func serve(t *testing.T, sum func() string, archive http.HandlerFunc) (server *httptest.Server, address string) {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("/flink.tgz", archive)
	if sum != nil {
		routes.HandleFunc("/flink.tgz.sha512", sending(sum))
	}
	server = httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server, server.URL + "/flink.tgz"
}

func sending(content func() string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content()) }
}

func always(text string) func() string { return func() string { return text } }

func TestAURLIsDownloadedOnceAndKeepsItsSecrets(t *testing.T) {
	s, tarball := newStore(t), tarballOf(t, madeUpFlink(t, "2.4-SNAPSHOT").under("flink/"))
	var downloads atomic.Int32
	server, address := serve(t, always(sha512Of(tarball)+"  flink.tgz\n"), func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		_, password, _ := r.BasicAuth()
		assert.Equal(t, "secret", password)
		assert.Equal(t, "token=secret", r.URL.RawQuery)
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, tarball)
	})
	spec := strings.Replace(address, "://", "://me:secret@", 1) + "?token=secret"

	var runs sync.WaitGroup
	for range 4 {
		run := storeAt(t, s.Cache.Dir())
		runs.Go(func() {
			_, err := run.Flink(t.Context(), spec)
			assert.NoError(t, err)
		})
	}
	runs.Wait()
	flink := mustGet(t, s, spec)
	assert.EqualValues(t, 1, downloads.Load())
	assert.Equal(t, address, flink.Source)
	assert.NotContains(t, fmt.Sprint(readFiles(t, s.Cache.Dir())), "secret")

	assert.Equal(t, address+".sha512", flink.CheckedAgainst)

	server.Close()
	flink.CheckedAgainst = "the earlier download"
	assert.Equal(t, flink, mustGet(t, offline(s), spec))
	assert.Equal(t, flink, mustGet(t, s, spec))
	_, err := newStore(t).Flink(t.Context(), spec)
	assertFault(t, err, "connection refused")
	assert.NotContains(t, err.Error(), "secret")
}

func TestANewBuildAtTheSameURL(t *testing.T) {
	s, content := newStore(t), madeUpFlink(t, "2.4-SNAPSHOT")
	var tarball atomic.Value
	current := func() string { return fmt.Sprint(tarball.Load()) }
	_, address := serve(t, func() string { return sha512Of(current()) }, sending(current))

	tarball.Store(tarballOf(t, content))
	first := mustGet(t, s, address)
	content["opt/extra.jar"] = "newer"
	tarball.Store(tarballOf(t, content))
	assert.Equal(t, first.SHA512, mustGet(t, offline(s), address).SHA512)
	assert.NotEqual(t, first.Label, mustGet(t, s, address).Label)
}

func TestAURLNeedsTheRightChecksum(t *testing.T) {
	s, tarball := newStore(t), tarballOf(t, madeUpFlink(t, "1.20.5"))
	for says, sum := range map[string]func() string{
		"checksum is wrong":          always(sha512Of("other")),
		"404 Not Found\ncheck the":   nil,
		"not hold exactly one SHA-5": always("<html>Sign in</html>"),
	} {
		_, address := serve(t, sum, sending(always(tarball)))
		_, err := s.Flink(t.Context(), address)
		assertBadInput(t, err, says)
		assertNothingKept(t, s)
	}

	_, address := serve(t, nil, sending(always(tarball)))
	s.SHA512 = sha512Of(tarball)
	_, err := offline(s).Flink(t.Context(), address)
	assertFault(t, err, "--offline")
	mustGet(t, s, address)
}

func TestDownloadFaults(t *testing.T) {
	tarball := tarballOf(t, madeUpFlink(t, "1.20.5"))
	begin := func(w http.ResponseWriter, length int64) {
		w.Header().Set("Content-Length", fmt.Sprint(length))
		_, _ = io.WriteString(w, tarball[:100])
		_ = http.NewResponseController(w).Flush()
	}
	for _, test := range []struct {
		says     string
		check    func(*testing.T, error, string)
		patience time.Duration
		archive  http.HandlerFunc
	}{
		{"cut off after 100 bytes", assertFault, stallLimit, func(w http.ResponseWriter, _ *http.Request) { begin(w, 200) }},
		{"which is the limit", assertBadInput, stallLimit, func(w http.ResponseWriter, _ *http.Request) { begin(w, maxBytes+1) }},
		{"404", assertBadInput, stallLimit, http.NotFound},
		{"503", assertFault, stallLimit, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }},
		{"sent nothing for 100ms", assertFault, 100 * time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
			begin(w, 200)
			<-r.Context().Done()
		}},
	} {
		s := newStore(t)
		s.SHA512 = sha512Of(tarball)
		_, address := serve(t, nil, test.archive)
		parsed, err := parseURL(address)
		require.NoError(t, err)
		from := parsed.(remote)
		from.patience = test.patience
		_, err = from.get(t.Context(), s)
		test.check(t, err, test.says)
		assertNothingKept(t, s)
	}
}

func checksumFiles(sum string) []string {
	grouped := regexp.MustCompile(`.{8}`).ReplaceAllString(strings.ToUpper(sum), " $0")
	return []string{
		sum,
		"\ufeff" + sum + " *flink.tgz\r\n",
		sum + "  20260101-flink.tgz\n",
		"SHA512 (flink.tgz) = " + sum + "\n",
		"flink.tgz:" + grouped[:72] + "\n         " + grouped[72:] + "\n",
	}
}

func TestChecksumsAsToolsWriteThem(t *testing.T) {
	sum := sha512Of("")
	for _, text := range checksumFiles(sum) {
		got, err := readChecksum(strings.NewReader(text), "here")
		require.NoError(t, err, text)
		assert.Equal(t, sum, got.hex)
	}
	for _, text := range []string{"", sum[:64], sum + "0", sum + " a.tgz\n" + sha512Of("b") + " b.tgz"} {
		_, err := readChecksum(strings.NewReader(text), "here")
		assertBadInput(t, err, "128 hexadecimal digits")
	}
}

func FuzzChecksum(f *testing.F) {
	for _, text := range checksumFiles(sha512Of("")) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if sum, err := readChecksum(strings.NewReader(text), "here"); err == nil {
			assert.Regexp(t, `^[0-9a-f]{128}$`, sum.hex)
		}
	})
}

func FuzzSource(f *testing.F) {
	for _, text := range []string{"1.19.3", "v1.20", "01.020.3", "latest", "2.4-SNAPSHOT", "http://u:p@127.0.0.1/a.tgz?q", "file:///", "image:flink:2", "a\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		from, err := parseSource(text)
		assert.NotEqual(t, from == nil, err == nil)
		if wanted, ok := from.(published); ok {
			assert.Regexp(t, `^(latest|[0-9.]+)$`, wanted.text, "it becomes an argument of pip")
		}
	})
}
