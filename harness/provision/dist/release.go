package dist

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/badinput"
	"flinklab/harness/model/release"
	"flinklab/harness/provision/cache"
)

const releaseKind = "flink-release"

// published is a version that Apache has published, or the newest of a series or of all.
type published struct {
	text  string
	exact bool
	match *semver.Constraints
}

func parseRelease(text string) (source, error) {
	text = strings.TrimPrefix(strings.ToLower(text), "v")
	rule := ">=" + oldest.String()
	if text != "latest" {
		version, err := semver.NewVersion(text)
		if err != nil {
			return nil, badinput.Errorf("%q is not a version: %s", text, forms)
		}
		if err := supported(version); err != nil {
			return nil, err
		}
		rule = text // Without a patch number, any patch matches.
	}
	match, err := semver.NewConstraint(rule)
	if err != nil {
		return nil, badinput.Errorf("%q is not a version: %s", text, forms)
	}
	return published{text: text, exact: strings.Count(text, ".") == 2, match: match}, nil
}

func (r published) get(ctx context.Context, s Store) (Flink, error) {
	version, err := r.resolve(ctx, s)
	if err != nil {
		return Flink{}, err
	}
	entry, err := s.ensure(ctx, job{
		kind: releaseKind, key: version, what: "Flink " + version, download: true,
		build: func(dir string) (string, error) { return "", assembleRelease(ctx, version, dir) },
	})
	if err != nil {
		return Flink{}, err
	}
	flink, err := s.describe(entry, "pip "+scriptsPackage+"=="+version)
	if err != nil {
		return Flink{}, err
	}
	flink.Label = flink.Version.Original()
	return flink, nil
}

// resolve asks pip what a series or "latest" means today. If pip fails, it takes the newest match in the cache.
func (r published) resolve(ctx context.Context, s Store) (string, error) {
	if r.exact {
		return r.text, nil
	}
	cached := r.newest(s.Cache.Keys(releaseKind))
	if s.Offline || s.CachedPatch && cached != "" && r.text != "latest" {
		if cached == "" {
			return "", offlineError("Flink "+r.text, cache.ErrMissing)
		}
		return cached, nil
	}
	published, err := publishedVersions(ctx)
	if err != nil {
		if cached == "" || ctx.Err() != nil {
			return "", fmt.Errorf("cannot tell which Flink %s is: %w", r.text, err)
		}
		s.reporter().Note(fmt.Sprintf("pip cannot list Flink's releases: %s is taken to be %s, the newest in the cache", r.text, cached))
		return cached, nil
	}
	if newest := r.newest(published); newest != "" {
		return newest, nil
	}
	return "", noSuchRelease(r.text, published)
}

// cached returns the entry that would serve without a download.
func (r published) cached(s Store) (cache.Entry, error) {
	if r.exact {
		return s.Cache.Lookup(releaseKind, r.text)
	}
	return s.Cache.Lookup(releaseKind, r.newest(s.Cache.Keys(releaseKind)))
}

func (r published) newest(versions []string) string {
	var best *semver.Version
	for _, text := range versions {
		if version, err := semver.StrictNewVersion(text); err == nil && r.match.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return ""
	}
	return best.Original()
}

func noSuchRelease(text string, published []string) error {
	var usable []string
	for _, candidate := range published {
		if version, err := semver.StrictNewVersion(candidate); err == nil && supported(version) == nil {
			usable = append(usable, candidate)
		}
	}
	return badinput.Errorf("pip has no Flink %s; it has: %s\nfor any other build, give its folder, its .tgz or its URL", text, strings.Join(usable, ", "))
}

// assembleRelease joins the two packages in which Apache publishes a distribution.
func assembleRelease(ctx context.Context, version, dir string) error {
	archives, err := downloadRelease(ctx, version, cache.Scratch(dir))
	if err != nil {
		return err
	}
	for _, archive := range archives {
		install := copyWheel
		if strings.HasSuffix(archive, ".tar.gz") {
			install = copySourcePackage
		}
		if err := install(ctx, archive, dir); err != nil {
			return fmt.Errorf("pip delivered a %s that cannot be used: %w", filepath.Base(archive), notInput(err))
		}
	}
	stated, err := readVersion(dir)
	if err != nil {
		return fmt.Errorf("pip delivered no usable Flink: %w", notInput(err))
	}
	if stated.String() != version {
		return fmt.Errorf("pip delivered Flink %s instead", stated.Original())
	}
	return nil
}

func copyWheel(ctx context.Context, archive, dir string) error {
	wheel, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer func() { _ = wheel.Close() }()
	// A wheel's missing run bits are no fault of the release.
	return errors.Join(copyParts(ctx, wheel, "pyflink", dir), os.RemoveAll(filepath.Join(dir, release.LackedRunBit)))
}

// copySourcePackage finds Flink's folders under NAME/deps. NAME is not always spelt as the file is.
func copySourcePackage(ctx context.Context, archive, dir string) error {
	unpacked, err := unpackTarball(ctx, archive, dir)
	found, _ := fs.Glob(os.DirFS(unpacked), "*/deps") // the pattern is well formed
	if err != nil || len(found) == 0 {
		return err
	}
	return copyUnpacked(ctx, unpacked, found[0], dir)
}
