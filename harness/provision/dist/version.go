package dist

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/badinput"
	versions "flinklab/harness/model/release"
)

const distJars = "lib/flink-dist*.jar"

var (
	oldest = versions.Oldest

	// versionFiles are the places in flink-dist that state its version, the one that Flink reads first.
	versionFiles = []struct {
		name string
		line *regexp.Regexp
	}{
		{".flink-runtime.version.properties", regexp.MustCompile(`(?m)^project\.version\s*=\s*(\S+)`)},
		{"META-INF/MANIFEST.MF", regexp.MustCompile(`(?m)^Implementation-Version: *(\S+)`)},
	}
)

// readVersion checks that home is a Flink that can be tested, and returns the version that it states.
func readVersion(home string) (*semver.Version, error) {
	jars, _ := fs.Glob(os.DirFS(home), distJars) // the pattern is well formed
	switch {
	case len(jars) == 0:
		return nil, badinput.Errorf("it is not a Flink distribution: it has no %s; give the binary distribution, the folder that holds bin and lib", distJars)
	case len(jars) > 1:
		return nil, badinput.Errorf("it has both %s and %s: remove one", jars[0], jars[1])
	}
	jar, err := zip.OpenReader(filepath.Join(home, jars[0]))
	if err != nil {
		return nil, badinput.Errorf("its %s cannot be read: %w", jars[0], err)
	}
	defer func() { _ = jar.Close() }()
	version := statedVersion(jar)
	if version == nil {
		return nil, badinput.Errorf("its %s states no version that can be read, such as 1.20.5 or 2.4-SNAPSHOT", jars[0])
	}
	if err := supported(version); err != nil {
		return nil, err
	}
	for _, needed := range []string{"bin/flink", "bin/config.sh"} {
		if _, err := os.Stat(filepath.Join(home, needed)); err != nil {
			return nil, badinput.Errorf("it is not a whole Flink distribution: it has no %s", needed)
		}
	}
	return version, nil
}

func statedVersion(jar fs.FS) *semver.Version {
	for _, place := range versionFiles {
		file, err := jar.Open(place.name)
		if err != nil {
			continue
		}
		text, err := io.ReadAll(io.LimitReader(file, 1<<20))
		_ = file.Close()
		if found := place.line.FindSubmatch(text); err == nil && found != nil {
			if version, err := semver.NewVersion(string(found[1])); err == nil {
				return version
			}
		}
	}
	return nil
}

// supported counts the candidates and snapshots of a release as that release.
func supported(version *semver.Version) error {
	if semver.New(version.Major(), version.Minor(), 0, "", "").LessThan(oldest) {
		return badinput.Errorf("version %s of Flink is too old: give %d.%d or newer", version.Original(), oldest.Major(), oldest.Minor())
	}
	return nil
}
