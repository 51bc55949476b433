// Package project finds the jobs of a repository by the content of its files, and reads flinklab.yaml for what cannot be found. It runs nothing of the repository.
package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/input/intake"
	"flinklab/harness/model/given"
	"flinklab/harness/text/suggest"
)

// Project is the jobs of a repository. Its paths lead from the working folder.
type Project struct {
	Root string
	// Flink is the release for the jobs whose files state none.
	Flink  string
	Jobs   []Job
	Unread []Unread
	// Files counts those that were looked at.
	Files int
}

// Job is one submission, in one environment.
type Job struct {
	// Env is empty for a job that is the same in all environments.
	Name, Env string
	Request   intake.Request
	intake.Listing
}

// Unread is something that may be Flink's, and is no part of any job.
type Unread struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// ID names the job among all of its project.
func (j Job) ID() string { return strings.TrimSuffix(j.Name+"@"+j.Env, "@") }

// Inputs are the paths that the job is read from. Its other files are named in those.
func (j Job) Inputs() []string {
	r := j.Request
	switch {
	case r.Script != "":
		return []string{r.Script}
	case len(r.Files) > 0:
		return r.Files
	case len(r.Args) > 0 && r.Args[0] == sqlClient:
		return r.Args[len(r.Args)-1:]
	}
	return []string{cmp.Or(r.Conf, r.ClusterConf, given.CommandLine)}
}

// Find looks for the jobs below some paths. vars, as NAME=VALUE, go to those that mention them. Every error is the user's to fix.
func Find(vars []string, paths ...string) (Project, error) {
	root := Root(paths[0])
	return findIn(root, []string{root}, vars, paths)
}

// findIn follows the links that lead into one of some folders.
func findIn(root string, within, vars, paths []string) (Project, error) {
	file, err := readFile(root)
	if err != nil {
		return Project{}, err
	}
	w := walker{root: root, excluded: patterns{}.with(root, file.Exclude...), left: MaxFiles}
	for _, path := range paths {
		if err := w.start(path); err != nil {
			return Project{}, err
		}
	}
	slices.Sort(w.files)
	w.files = slices.Compact(w.files)
	f := finder{root: root, within: within, file: file}
	f.find(w.files)
	p := Project{Root: root, Flink: flinkIn(root, file.Flink), Unread: append(f.unread(), w.unread...), Files: len(w.files)}
	for _, job := range f.inEnvironments(vars) {
		if slices.ContainsFunc(slices.Concat(job.Read, job.Inputs(), []string{root}), func(file string) bool {
			return slices.ContainsFunc(paths, func(path string) bool { return intake.IsWithin(path, file) })
		}) {
			p.Jobs = append(p.Jobs, job)
		}
	}
	return p, nil
}

// Root is the nearest folder with a project file or a Git repository. Without one it is the working folder, if that holds the path.
func Root(path string) string {
	start, _ := filepath.Abs(path) // The walk reports a path that is not there.
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, mark := range []string{FileName, ".git"} {
			if _, err := os.Lstat(filepath.Join(dir, mark)); err == nil {
				return dir
			}
		}
	}
	if here, _ := os.Getwd(); intake.IsWithin(here, start) {
		return here
	}
	if info, err := os.Stat(start); err == nil && !info.IsDir() {
		return filepath.Dir(start)
	}
	return start
}

// RequireJobs is the error for a project with none.
func (p Project) RequireJobs() error {
	if len(p.Jobs) > 0 {
		return nil
	}
	var unread strings.Builder
	for _, each := range p.Unread {
		fmt.Fprintf(&unread, "\nNot read: %s: %s", each.Path, each.Why)
	}
	return fmt.Errorf("found no job of Flink's (files looked at: %d). flinklab looks for scripts that submit, Compose files, manifests, FlinkDeployments, overlays, charts, "+
		"configuration files and SQL, and leaves out what Git ignores.\nTo name your inputs, give --conf, --script, -f, or the arguments of bin/flink after --%s", p.Files, &unread)
}

// Select gives the jobs of an environment that have one of these names. Without names or an environment, all count.
func (p Project) Select(names []string, env string) []Job {
	return slices.DeleteFunc(slices.Clone(p.Jobs), func(job Job) bool {
		return env != "" && job.Env != "" && job.Env != env || len(names) > 0 && !slices.Contains(names, job.Name) && !slices.Contains(names, job.ID())
	})
}

// Has is the error for a name or an environment that no job has.
func (p Project) Has(names []string, env string) error {
	var known, environments []string
	for _, job := range p.Jobs {
		known, environments = append(known, job.Name, job.ID()), append(environments, job.Env)
	}
	if environments = distinct(environments); env != "" && len(environments) == 0 {
		return fmt.Errorf("no job has an environment: of those found, none is in an overlay, and none mentions a variable that %s has for one", FileName)
	} else if env != "" && !slices.Contains(environments, env) {
		return fmt.Errorf("no job has the environment %s; %s", env, suggest.Hint(env, environments))
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no job %s; %s", name, suggest.Hint(name, distinct(known)))
		}
	}
	return nil
}

func distinct(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}
