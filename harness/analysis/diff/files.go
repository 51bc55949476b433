package diff

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/model/release"
)

var jarVersion = regexp.MustCompile(`-\d+\.\d+[\w.]*(-SNAPSHOT|-rc\d+)?\.jar$`)

// Unversioned is a jar's path without its version.
func Unversioned(jar string) string { return jarVersion.ReplaceAllString(jar, ".jar") }

// A jar or a script cannot do its work without these.
const (
	hasClasses = "(it has classes)"
	isRunnable = "(it can be run)"
)

// files gives the lines by which each script, logging file and jar is compared.
func (a Artefact) files() (map[string][]string, error) {
	files := map[string][]string{}
	lacked, _ := fs.ReadFile(a.Home, release.LackedRunBit) // A sound release has no such list.
	return files, fs.WalkDir(a.Home, ".", func(name string, entry fs.DirEntry, err error) error {
		isJar := path.Ext(name) == ".jar"
		isText := strings.HasPrefix(name, "bin/") || path.Ext(name) == ".sh" || (strings.HasPrefix(name, "conf/") && path.Ext(name) != ".yaml")
		// Only the releases from pip have the runner of Python functions in bin.
		if err != nil || entry.IsDir() || (!isJar && !isText) || strings.HasPrefix(name, "bin/pyflink-udf-runner.") {
			return err
		}
		content, err := fs.ReadFile(a.Home, name)
		if err != nil {
			return err
		}
		switch key := Unversioned(name); {
		case files[key] != nil:
			files[key] = append(files[key], "(there are two versions of it)")
		case isJar:
			files[key] = a.outline(name, content)
		case release.IsScript(name) && !slices.Contains(strings.Split(string(lacked), "\n"), name):
			files[key] = append(statements(content), isRunnable)
		default:
			files[key] = statements(content)
		}
		return nil
	})
}

// statements leaves out comments and empty lines, but for those that end a continued line.
func statements(text []byte) []string {
	lines, isContinued := []string{}, false
	for line := range strings.SplitSeq(string(text), "\n") {
		bare := strings.TrimSpace(line)
		if isContinued || (bare != "" && bare[0] != '#') || strings.HasPrefix(bare, "#!") {
			lines, isContinued = append(lines, line), strings.HasSuffix(line, `\`)
		}
	}
	return lines
}

// outline is what a jar keeps from one build to the next: that it has classes, its services, and whether it is of this release.
func (a Artefact) outline(name string, content []byte) []string {
	lines := []string{}
	if strings.HasPrefix(path.Base(name), "flink-") && strings.HasSuffix(name, "-"+a.Version+".jar") {
		lines = append(lines, "(it has the release's version)")
	}
	jar, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return lines
	}
	for _, file := range jar.File {
		if ext := path.Ext(file.Name); ext == ".class" || ext == ".jar" {
			lines = append(lines, hasClasses)
		} else if service, isService := strings.CutPrefix(file.Name, "META-INF/services/"); isService {
			providers, _ := fs.ReadFile(jar, file.Name) // A file that cannot be read provides nothing.
			for _, provider := range statements(providers) {
				lines = append(lines, strings.TrimSpace(provider)+" as "+service)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func fileChanges(before, after map[string][]string) (changes []Change) {
	for _, p := range pairKeys(before, after) {
		switch {
		case p.after == nil:
			changes = append(changes, Change{Kind: FileLost, Key: *p.before, Before: *p.before, Fails: true})
		case p.before == nil:
			changes = append(changes, Change{Kind: FileAdded, Key: *p.after, After: *p.after})
		case !slices.Equal(before[*p.before], after[*p.after]):
			lost, added := differing(before[*p.before], after[*p.after])
			change := Change{Kind: ScriptChanged, Key: *p.before, Before: strings.Join(lost, "\n"), After: strings.Join(added, "\n")}
			change.Fails = slices.Contains(lost, hasClasses) || slices.Contains(lost, isRunnable)
			if path.Ext(change.Key) == ".jar" {
				change.Kind = JarChanged
			} else if len(lost)+len(added) == 0 {
				change.Detail = "it has the same lines in another order"
			}
			changes = append(changes, change)
		}
	}
	return changes
}
