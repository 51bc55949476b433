package compose

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
)

var (
	comment   = regexp.MustCompile(`(?m)^\s*#.*\n`)
	continued = regexp.MustCompile(`\\[ \t\r]*\n`)
	flinkHome = regexp.MustCompile(`\$(FLINK_HOME\b|\{FLINK_HOME\})`)
)

// addBuild takes from the last stage of a Dockerfile its base, and the configuration files that it copies in. Those become mounts, as nothing is built.
func addBuild(c *workload.Container, build *types.BuildConfig, span given.Span) {
	dir, copied := experiment.FlinkHome, map[string]string{} // the host's file for each name in Flink's conf
	for line := range strings.Lines(continued.ReplaceAllString(comment.ReplaceAllString(textOf(build), ""), " ")) {
		words := strings.FieldsFunc(flinkHome.ReplaceAllString(line, experiment.FlinkHome), func(r rune) bool { return strings.ContainsRune(" \t\r\n\ufeff[],\"", r) })
		fromStage := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "--from") })
		if words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "--") }); len(words) < 2 {
			continue
		}
		target := words[len(words)-1]
		if !path.IsAbs(target) {
			target = path.Join(dir, target)
		}
		switch instruction := strings.ToUpper(words[0]); {
		case instruction == "FROM":
			c.BuiltFrom, dir, copied = words[1], experiment.FlinkHome, map[string]string{}
		case instruction == "WORKDIR":
			dir = target
		case (instruction == "COPY" || instruction == "ADD") && !fromStage:
			for _, source := range words[1 : len(words)-1] {
				findCopies(copied, filepath.Join(build.Context, source), target)
			}
		default: // Whatever else names such a file may change it.
			maps.DeleteFunc(copied, func(name, _ string) bool { return strings.Contains(line, name) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copied)) {
		if at, _ := c.MountOf(confDir + name); at < 0 {
			c.Mounts = append(c.Mounts, workload.Mount{Mount: experiment.Mount{Volume: c.Name + " " + copied[name], Host: copied[name], Target: confDir + name}, Span: span})
		}
	}
}

const confDir = experiment.FlinkHome + "/conf/"

// findCopies notes the configuration files that come of copying a file, the files of a pattern, or the content of a folder.
func findCopies(copied map[string]string, source, target string) {
	sources, _ := filepath.Glob(source) // A malformed pattern copies nothing.
	for _, name := range []string{conffile.LegacyName, conffile.StandardName} {
		below, isAbove := strings.CutPrefix(confDir+name, strings.TrimSuffix(target, "/")+"/")
		for _, source := range sources {
			if isFile(source) && (target == confDir+name || below == filepath.Base(source)) {
				copied[name] = source
			} else if inner := filepath.Join(source, below); isAbove && isFile(inner) {
				copied[name] = inner
			}
		}
	}
}

// textOf is empty where the Dockerfile is not at hand.
func textOf(build *types.BuildConfig) string {
	dockerfile := build.Dockerfile
	if !filepath.IsAbs(dockerfile) {
		dockerfile = filepath.Join(build.Context, dockerfile)
	}
	var content []byte
	if info, err := os.Stat(dockerfile); err == nil && info.Mode().IsRegular() && info.Size() < workload.MaxSize {
		content, _ = os.ReadFile(dockerfile)
	}
	return cmp.Or(build.DockerfileInline, string(content))
}
