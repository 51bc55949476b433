package dist

import (
	"bytes"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"flinklab/harness/badinput"
	"flinklab/harness/provision/cache"
)

const stallLimit = time.Minute

// remote is the URL of a .tgz.
type remote struct {
	url      url.URL
	patience time.Duration // how long the server may stay silent
}

func parseURL(text string) (source, error) {
	parsed, err := url.Parse(text)
	switch {
	case err != nil: // its message would repeat a password
		return nil, badinput.Errorf("the URL given for Flink is malformed: percent-encode any special character in it")
	case parsed.Scheme == "file" && parsed.Host == "":
		return parsePath(parsed.Path)
	case parsed.Scheme != "https" && parsed.Scheme != "http", parsed.Host == "":
		return nil, badinput.Errorf("%s cannot be fetched: give an https or http URL, or download it and give the file", public(*parsed))
	}
	return remote{url: *parsed, patience: stallLimit}, nil
}

// public is the URL without its user, password and query.
func public(u url.URL) string {
	u.User, u.RawQuery, u.ForceQuery, u.Fragment = nil, "", false, ""
	return u.String()
}

func (r remote) get(ctx context.Context, s Store) (Flink, error) {
	name := public(r.url)
	expected, err := r.expectedSum(ctx, s)
	if err != nil {
		return Flink{}, err
	}
	entry, err := s.ensure(ctx, job{kind: archiveKind, key: expected.hex, what: name, download: true, build: func(dir string) (string, error) {
		file := filepath.Join(cache.Scratch(dir), "flink.tgz")
		if err := r.save(ctx, file, expected); err != nil {
			return "", err
		}
		return installArchive(ctx, file, dir)
	}})
	if err != nil {
		return Flink{}, err
	}
	if last, _ := s.Cache.Recall(r.subject()); last != expected.hex {
		s.Cache.Remember(r.subject(), expected.hex)
	}
	return s.describeArchive(entry, name, expected)
}

func (r remote) subject() string { return "checksum of " + r.url.String() }

// expectedSum asks the server each time, since a nightly build keeps its URL.
// If the server cannot be reached, the archive from last time is used.
func (r remote) expectedSum(ctx context.Context, s Store) (checksum, error) {
	if s.SHA512 != "" {
		return s.givenSum()
	}
	name := public(r.url)
	last, known := s.Cache.Recall(r.subject())
	earlier := checksum{last, "the earlier download"}
	if s.Offline {
		if !known {
			return checksum{}, offlineError(name, cache.ErrMissing)
		}
		return earlier, nil
	}

	beside := r.url
	beside.Path += checksumSuffix
	if beside.RawPath != "" {
		beside.RawPath += checksumSuffix
	}
	var text bytes.Buffer
	err := r.download(ctx, beside, &text, maxChecksumBytes)
	switch {
	case err == nil:
		return readChecksum(&text, public(beside))
	case badinput.Is(err):
		return checksum{}, fmt.Errorf("cannot get the checksum %s: %w\ncheck the URL, or give the checksum with --sha512", public(beside), err)
	case known && ctx.Err() == nil:
		if _, cached := s.Cache.Find(archiveKind, last); cached {
			s.reporter().Note(fmt.Sprintf("Using the earlier download of %s, which cannot be checked for a newer one: %v", name, err))
			return earlier, nil
		}
	}
	return checksum{}, fmt.Errorf("cannot get the checksum %s: %w", public(beside), err)
}

func (r remote) save(ctx context.Context, path string, expected checksum) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	sum := sha512.New()
	if err := errors.Join(r.download(ctx, r.url, io.MultiWriter(file, sum), maxBytes), file.Close()); err != nil {
		return err
	}
	return expected.check(hex.EncodeToString(sum.Sum(nil)))
}

func (r remote) download(ctx context.Context, from url.URL, to io.Writer, limit int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(r.patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", r.patience)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.String(), nil)
	if err != nil {
		return withoutURL(err)
	}
	// Some servers label a .tgz as gzip-encoded, and net/http would then decompress it.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	if err := statusError(response.StatusCode); err != nil {
		return err
	}
	tooLarge := badinput.Errorf("it is larger than %d bytes, which is the limit", limit)
	if response.ContentLength > limit {
		return tooLarge
	}
	size, err := io.Copy(timerResetter{to, silence, r.patience}, io.LimitReader(response.Body, limit+1))
	switch {
	case size > limit:
		return tooLarge
	case err != nil:
		return fmt.Errorf("the download was cut off after %d bytes: %w", size, err)
	}
	return nil
}

func statusError(code int) error {
	err := fmt.Errorf("the server answers %d %s", code, http.StatusText(code))
	switch code {
	case http.StatusOK:
		return nil
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return badinput.Wrap(err)
	}
	return err
}

// withoutURL drops the URL that net/http puts in its errors, query and all.
func withoutURL(err error) error {
	var failed *url.Error
	if errors.As(err, &failed) {
		return failed.Err
	}
	return err
}

// timerResetter restarts a timer at each write.
type timerResetter struct {
	io.Writer
	timer *time.Timer
	delay time.Duration
}

func (l timerResetter) Write(p []byte) (int, error) {
	l.timer.Reset(l.delay)
	return l.Writer.Write(p)
}
