// Package dist gets Flink, Hadoop and Kubernetes into the cache: through pip, Maven and conda, which bring the user's
// mirrors and credentials with them, or from a folder, an archive, a URL or a Docker image.
package dist

import (
	"context"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/badinput"
	"flinklab/harness/provision/cache"
	"flinklab/harness/text/progress"
)

// Store hands out distributions from a cache, and fetches what the cache lacks.
type Store struct {
	Cache    *cache.Cache
	Offline  bool              // never download
	Progress progress.Reporter // may be nil
	SHA512   string            // the checksum that an archive or URL must have
	// KubernetesDir holds the programs of a control plane, if the user has named a folder.
	KubernetesDir string
	// Operator names the Kubernetes operator: a version, a folder or image:NAME. It is DefaultOperator when empty.
	Operator string
	// CachedPatch means that any cached patch will do for a series, so that pip need not be asked for the newest.
	CachedPatch bool
}

// Flink is one distribution in the cache.
type Flink struct {
	Version *semver.Version // as the distribution states it
	Label   string          // the version for a release from pip, else with "+" and the start of Digest
	Home    string          // holds bin, conf, lib, opt and plugins
	Digest  string          // of the content of Home
	Source  string          // where it came from, for people; never holds credentials
	SHA256  string          // of the archive that the user named, else Digest
	Image   string          // the engine's id for the image that it came from, if the engine has that
	// SHA512 is that of its archive, if it came as one. CheckedAgainst says where the same was stated, if anywhere.
	SHA512, CheckedAgainst string
}

// notInput takes the mark of bad input off an error, for files that the user did not supply.
func notInput(err error) error {
	if input, is := errors.AsType[badinput.Error](err); is {
		return input.Err
	}
	return err
}

// Flink returns the distribution that text names: a version, a series, "latest", a folder,
// a .tgz, its URL, or image:NAME.
func (s Store) Flink(ctx context.Context, text string) (Flink, error) {
	from, err := parseSource(text)
	if err != nil {
		return Flink{}, err
	}
	return from.get(ctx, s)
}

// job describes how to make one cache entry.
type job struct {
	kind, key string
	what      string // for messages
	download  bool
	build     func(dir string) (about string, err error)
}

func (s Store) ensure(ctx context.Context, j job) (cache.Entry, error) {
	entry, err := s.Cache.Lookup(j.kind, j.key)
	switch {
	case err == nil:
		return entry, nil
	case j.download && s.Offline:
		return entry, offlineError(j.what, err)
	case !errors.Is(err, cache.ErrMissing):
		s.reporter().Note(fmt.Sprintf("Replacing %s: %v", j.what, err))
	}
	verb := "Copying "
	if j.download {
		verb = "Fetching "
	}
	done := s.reporter().Step(verb + j.what)
	entry, err = s.Cache.EnsureAbout(ctx, j.kind, j.key, j.build)
	done(err)
	if err != nil {
		return entry, fmt.Errorf("cannot get %s: %w", j.what, err)
	}
	return entry, nil
}

func offlineError(what string, cause error) error {
	return fmt.Errorf("cannot get %s with --offline: %w\nrun `flinklab fetch` for it without --offline, or set FLINKLAB_CACHE to a cache that has it", what, cause)
}

func (s Store) reporter() progress.Reporter {
	if s.Progress == nil {
		return progress.Silent{}
	}
	return s.Progress
}

// describe names an entry that holds a Flink by its version and content.
func (s Store) describe(entry cache.Entry, source string) (Flink, error) {
	// Opening flink-dist takes longer than all the rest of a warm call.
	subject := "version of " + entry.Digest
	stated, _ := s.Cache.Recall(subject)
	version, err := semver.NewVersion(stated)
	if err != nil {
		version, err = readVersion(entry.Dir)
		if err != nil {
			return Flink{}, fmt.Errorf("cannot use %s: %w", source, err)
		}
		s.Cache.Remember(subject, version.Original())
	}
	flink := Flink{
		Version: version,
		Label:   version.Original() + "+" + entry.Digest[:8],
		Home:    entry.Dir,
		Digest:  entry.Digest,
		Source:  source,
		SHA256:  entry.About,
	}
	if flink.SHA256 == "" {
		flink.SHA256 = entry.Digest
	}
	return flink, nil
}
