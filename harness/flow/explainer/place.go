package explainer

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/patch"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// draft is the user's inputs, ready to be edited.
func (e *Explainer) draft() patch.Draft {
	sources := patch.Sources{Files: e.submission.Sources(), Command: e.submission.CommandOrigin(), Args: e.options.Args, Session: e.options.Session}
	if e.options.Script != "" {
		sources.Script, _ = filepath.Abs(e.options.Script) // It has been read by this path.
	}
	return patch.New(sources)
}

// place gives each finding the path of its file, and the user's own line.
func (e *Explainer) place(explanation explain.Explanation, draft patch.Draft) {
	for i := range explanation.Findings {
		input, _ := explanation.Cause(i)
		e.placeOne(&explanation.Findings[i], input, draft)
	}
}

func (e *Explainer) placeOne(f *verdict.Finding, input explain.Input, draft patch.Draft) {
	path, line := draft.Locate(f.Origin)
	if label, number := patch.SplitOrigin(f.Origin); path == "" && number > 0 {
		path = e.findSource(label)
	}
	f.File, f.Line = fromHere(path), patch.Excerpt(line, f.Key, f.Value, input.Spelling, input.Typed, input.Stray)
	// An excerpt of a line with several flags would also keep another flag's value, if that is the same.
	isOneOfSeveral := input.Layer == setting.Flag && strings.Contains(f.Line, "…")
	switch {
	case (path == "" || isOneOfSeveral) && strings.HasPrefix(input.Spelling, "-"):
		f.Line = input.Written()
	case secret.HasToken(f.Key + f.Value): // What was hidden may look like a variable, or be mere punctuation.
		f.Line = ""
	}
}

// fromHere is a path as seen from the working folder, if it lies in that.
func fromHere(path string) string {
	here, _ := os.Getwd() // Without one, the path stays absolute.
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// mostSearched is how many files and folders are looked at for the source of the job's code.
const mostSearched = 20_000

// findSource finds the one file of this name below the script's folder, or else the working folder. It is not read.
func (e *Explainer) findSource(name string) string {
	if e.sourceFiles == nil {
		e.sourceFiles = map[string][]string{}
		root, _ := filepath.Abs(filepath.Dir(e.options.Script)) // Without a working folder nothing is found.
		searched := 0
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch searched++; {
			case searched > mostSearched:
				clear(e.sourceFiles) // A file that was not seen may have the same name.
				return fs.SkipAll
			case err != nil:
			case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case !entry.IsDir():
				e.sourceFiles[entry.Name()] = append(e.sourceFiles[entry.Name()], path)
			}
			return nil
		})
	}
	if paths := e.sourceFiles[name]; len(paths) == 1 {
		return paths[0]
	}
	return ""
}
