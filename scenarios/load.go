package scenarios

import (
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/text/suggest"
)

//go:embed suites
var embedded embed.FS

// DefaultSuite is run when nothing is named.
const DefaultSuite = "report"

// Suites lists the built-in suites.
var Suites = []string{DefaultSuite, "precedence", "regressions", "containers"}

// Load reads suites, files, folders and built-in scenarios. A name of a suite means the suite; ./report means a folder.
// Its error is Problems, with the mistakes of all of them.
func Load(sources ...string) ([]*Scenario, error) {
	l := loader{seen: map[string]bool{}}
	for _, source := range sources {
		if slices.Contains(Suites, source) {
			suites, _ := fs.Sub(embedded, "suites") // the name is valid
			l.folder(suites, source, "", true)
			continue
		}
		info, err := os.Stat(source)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			l.builtIn(source)
		case err != nil:
			l.problems.add(Position{File: source}, "%v", err)
		case info.IsDir():
			l.folder(os.DirFS(source), ".", source, false)
		default:
			l.file(source, false, func() (fs.File, error) { return os.Open(source) })
		}
	}
	names := map[string]*Scenario{}
	for _, s := range l.found {
		if first, taken := names[s.Name]; taken && s.Name != "" {
			l.problems.add(s.At, "the name %q is already used at %s:%d", s.Name, first.At.File, first.At.Line)
		}
		names[s.Name] = s
	}
	return l.found, l.problems.orNil()
}

type loader struct {
	found    []*Scenario
	problems Problems
	seen     map[string]bool
}

// builtIn takes one scenario of a built-in suite.
func (l *loader) builtIn(name string) {
	all, _ := Load(Suites...) // TestBuiltInSuitesExpand shows that they load
	names := slices.Clone(Suites)
	for _, s := range all {
		names = append(names, s.Name)
		if s.Name == name {
			l.found = append(l.found, s)
			return
		}
	}
	hint := "`flinklab list` shows those that are built in"
	if nearest := suggest.Hint(name, names); strings.HasPrefix(nearest, "did you mean") {
		hint = nearest
	}
	l.problems.add(Position{File: name}, "there is no such file, folder, suite or scenario; %s", hint)
}

func (l *loader) folder(files fs.FS, root, shownAs string, builtIn bool) {
	count := 0
	err := fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != root && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case entry.IsDir():
			// A saved run holds Flink's own YAML files.
			if _, absent := fs.Stat(files, path.Join(name, evidence.ManifestFile)); hidden || absent == nil {
				return fs.SkipDir
			}
		case !hidden && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name))):
			count++
			l.file(filepath.Join(shownAs, name), builtIn, func() (fs.File, error) { return files.Open(name) })
		}
		return nil
	})
	if err != nil {
		l.problems.add(Position{File: shownAs}, "%v", err)
	} else if count == 0 {
		l.problems.add(Position{File: shownAs}, "the folder holds no .yaml or .yml file")
	}
}

func (l *loader) file(name string, builtIn bool, open func() (fs.File, error)) {
	identity := name
	if !builtIn {
		identity, _ = filepath.Abs(name) // if this fails, a file that is named twice is reported as duplicate scenarios
	}
	if l.seen[identity] {
		return
	}
	l.seen[identity] = true
	var content []byte
	file, err := open()
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(file, MaxFileSize+1))
		_ = file.Close() // it was only read
	}
	if err != nil {
		l.problems.add(Position{File: name}, "%v", err)
		return
	}
	found, problems := parse(name, content)
	if len(problems) > 0 {
		if advice := adviceOnForeign(name, content); advice != "" {
			l.problems.add(Position{File: name}, "%s", advice)
			return
		}
	}
	for _, s := range found {
		s.BuiltIn = builtIn
	}
	l.found, l.problems = append(l.found, found...), append(l.problems, problems...)
}
