package rest

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/badinput"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func get(t *testing.T, options Options) (string, error) {
	t.Helper()
	if options.Timeout == 0 {
		options.Timeout = DefaultTimeout
	}
	client, err := New(options)
	require.NoError(t, err)
	body, err := client.JSON(t.Context(), "/overview")
	return string(body), err
}

func echo(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, `"`+r.Method+" "+r.URL.RequestURI()+" "+r.Header.Get("Authorization")+`"`)
}

func TestAddressesAndCredentials(t *testing.T) {
	server := serve(t, echo)
	host := strings.TrimPrefix(server.URL, "http://")
	for _, c := range []struct {
		options Options
		sent    string
	}{
		{Options{URL: host}, "/overview "},
		{Options{URL: server.URL + "/#/job/running"}, "/overview "},
		{Options{URL: server.URL + "/proxy/application_1_0001/", Token: "t0ken\n"}, "/proxy/application_1_0001/overview Bearer t0ken"},
		{Options{URL: server.URL + "/a%2Fb?user.name=me", User: "me", Password: "pw"}, "/a%2Fb/overview?user.name=me Basic bWU6cHc="},
		{Options{URL: "http://me:pw@" + host}, "/overview Basic bWU6cHc="},
	} {
		body, err := get(t, c.options)
		require.NoError(t, err)
		assert.Equal(t, `"GET `+c.sent+`"`, body)
	}
}

func TestASecuredYARNProxyIsToldToGoOn(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("checked_application_1700_0042"); err != nil || cookie.Value != "true" {
			_, _ = io.WriteString(w, "<html><h1>WARNING: The following page may not be safe!</h1></html>")
			return
		}
		echo(w, r)
	})
	_, err := get(t, Options{URL: server.URL + "/gateway/yarn/proxy/application_1700_0042/#/overview"})
	require.NoError(t, err)
	_, err = get(t, Options{URL: server.URL})
	assert.ErrorContains(t, err, "web page")
}

func TestBadOptionsAreRefusedWithoutQuotingThem(t *testing.T) {
	for _, options := range []Options{
		{URL: ""}, {URL: "ftp://localhost"}, {URL: "http://me:ZQ%zz@localhost"}, {URL: "localhost", Password: "ZQ"},
		{URL: "localhost", Token: "ZQ", User: "me", Password: "ZQ"}, {URL: "localhost", CAFile: "client.go"}, {URL: "localhost", CAFile: "none.pem"},
	} {
		options.Timeout = DefaultTimeout
		_, err := New(options)
		require.True(t, badinput.Is(err), "%+v", options)
		assert.NotContains(t, err.Error(), "ZQ")
	}
}

func TestARedirectIsFollowedOnlyWithinTheAddress(t *testing.T) {
	var reached atomic.Bool
	other := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away/overview":
			http.Redirect(w, r, other.URL+"/login?state=ZQ", http.StatusTemporaryRedirect)
		case "/moved/overview":
			http.Redirect(w, r, "/overview", http.StatusFound)
		case "/loop/overview":
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		default:
			echo(w, r)
		}
	})
	body, err := get(t, Options{URL: server.URL + "/moved", Token: "t"})
	require.NoError(t, err)
	assert.Equal(t, `"GET /overview Bearer t"`, body)

	_, err = get(t, Options{URL: server.URL + "/away", Token: "t"})
	require.ErrorContains(t, err, other.URL+"/login,")
	assert.NotContains(t, err.Error(), "ZQ")
	assert.False(t, reached.Load())

	_, err = get(t, Options{URL: server.URL + "/loop"})
	assert.ErrorContains(t, err, "more than 5 times")
}

func TestFaultsAreNamed(t *testing.T) {
	text := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
	}
	for says, handler := range map[string]http.HandlerFunc{
		"login page":                  text("\n<!DOCTYPE html><form>ZQ</form>"),
		"not JSON":                    text(`{"flink-version":"ZQ`),
		"401 Unauthorized; set FLINK": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "ZQ", http.StatusUnauthorized) },
		"503 Service Unavailable":     func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "ZQ", http.StatusServiceUnavailable) },
		"answer is cut off":           func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Content-Length", "99"); text("{")(w, r) },
		"limit of 16 MiB": func(w http.ResponseWriter, _ *http.Request) {
			for blanks := []byte(strings.Repeat(" ", 1<<20)); ; {
				if _, err := w.Write(blanks); err != nil {
					return
				}
			}
		},
	} {
		_, err := get(t, Options{URL: serve(t, handler).URL + "?key=ZQ"})
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "ZQ")
	}
}

func TestTheDeadlineCoversTheBody(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "{")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	_, err := get(t, Options{URL: server.URL, Timeout: 50 * time.Millisecond})
	assert.ErrorIs(t, err, ErrDeadline)
}

func TestACertificateIsTrustedOnlyWithItsFile(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := get(t, Options{URL: server.URL})
	require.ErrorContains(t, err, "--ca")

	file := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644))
	_, err = get(t, Options{URL: server.URL, CAFile: file})
	assert.NoError(t, err)
}
