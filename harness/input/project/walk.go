package project

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flinklab/harness/input/intake"
	"flinklab/harness/model/given"
)

// MaxFiles is the most files that are walked. What is ignored does not count.
const MaxFiles = 100_000

// pattern is a line of a .gitignore in a folder.
type pattern struct {
	dir, glob            string
	takesBack, forFolder bool
}

type patterns []pattern

func (p patterns) with(dir string, lines ...string) patterns {
	p = slices.Clip(p)
	for _, line := range lines {
		if line = strings.TrimRight(line, " \r"); line == "" || line[0] == '#' {
			continue
		}
		next := pattern{dir: dir}
		line, next.takesBack = strings.CutPrefix(line, "!")
		line, next.forFolder = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		} else if strings.HasSuffix(line, "/**") {
			line += "/*" // Git does not take the folder itself to match.
		}
		next.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		p = append(p, next)
	}
	return p
}

func (p patterns) withGitignore(dir string) patterns {
	text, _ := readStart(filepath.Join(dir, ".gitignore")) // Most folders have none.
	return p.with(dir, strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n")...)
}

func (p patterns) match(path string, isFolder bool) bool {
	for _, each := range slices.Backward(p) {
		below, isBelow := strings.CutPrefix(path, strings.TrimSuffix(each.dir, "/")+"/")
		if isBelow && (isFolder || !each.forFolder) && doublestar.MatchUnvalidated(each.glob, below) {
			return !each.takesBack
		}
	}
	return false
}

// walker lists the files of a repository, by their paths from the working folder.
type walker struct {
	root     string
	excluded patterns
	files    []string
	unread   []Unread
	left     int
}

// start walks a path that the user named, so it is taken even if it is ignored.
func (w *walker) start(path string) error {
	path, _ = filepath.Abs(path) // Stat fails too without a working folder.
	if info, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no file or folder %s", given.FromHere(path))
	} else if !info.IsDir() {
		w.files = append(w.files, given.FromHere(path))
		return nil
	}
	var ignored patterns
	for dir := path; dir != w.root && intake.IsWithin(w.root, dir); {
		dir = filepath.Dir(dir)
		ignored = slices.Concat(patterns{}.withGitignore(dir), ignored)
	}
	return w.walk(path, ignored)
}

func (w *walker) walk(dir string, ignored patterns) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.unread = append(w.unread, Unread{given.FromHere(dir), "the folder cannot be opened"})
	}
	if isOwnOutput(entries) {
		return nil
	}
	ignored = ignored.withGitignore(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == ".git" || entry.Name() == "flinklab-runs" || ignored.match(path, entry.IsDir()) || w.excluded.match(path, entry.IsDir()) {
			continue
		}
		if w.left--; w.left < 0 {
			return fmt.Errorf("there are more than the limit of %d files; name the folders with your jobs, or exclude others in %s", MaxFiles, FileName)
		}
		switch isLink := entry.Type()&fs.ModeSymlink != 0; {
		case entry.IsDir():
			if err := w.walk(path, ignored); err != nil {
				return err
			}
		case isLink && intake.LeadsOut(path, w.root):
			w.unread = append(w.unread, Unread{given.FromHere(path), "it is a link that leads out of the repository"})
		case entry.Type().IsRegular(): // A link that stays inside leads to what is walked anyway.
			w.files = append(w.files, given.FromHere(path))
		}
	}
	return nil
}

// isOwnOutput reports a folder of flinklab's evidence, which has copies of the user's files.
func isOwnOutput(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	return has("run.json") && (has(".flinklab-checksums.json") || has("explain.json"))
}
