package reports

import (
	"path"
	"path/filepath"

	"flinklab/harness/judge/verdict"
)

// movedTo is the report with every path relative to dir.
func (r Report) movedTo(dir string) Report {
	moved := r.copyUnder(route(dir, r.Root))
	moved.Root = dir
	return moved
}

// route is the slash-separated way from one folder to another.
func route(from, to string) string {
	way, err := filepath.Rel(resolve(from), resolve(to))
	if err != nil {
		way = to
	}
	return filepath.ToSlash(way)
}

// resolve follows links as far as the folder exists, because ".." leaves a link's target and not the link.
func resolve(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(resolve(parent), filepath.Base(dir))
	}
	return dir
}

// under puts a folder before paths.
type under string

func (u under) one(file string) string {
	if file == "" {
		return ""
	}
	return path.Join(string(u), file)
}

func (u under) all(files []string) []string { return each(files, u.one) }

// copyUnder copies the report with folder before every path. In the copy, no list that JSON shows is nil.
func (r Report) copyUnder(folder string) Report {
	u := under(folder)
	r.Command, r.Artefacts = orEmpty(r.Command), orEmpty(r.Artefacts)
	r.Runs = each(r.Runs, u.run)
	if r.Kind.comparesFlinks() || r.Kind == KindUpgrade || r.Kind == KindPlan {
		r.Changes = orEmpty(r.Changes)
	}
	if r.Kind == KindExplain || r.Kind.failsOnProblems() {
		r.Assumptions = orEmpty(r.Assumptions)
		r.Findings = each(r.Findings, func(f verdict.Finding) verdict.Finding {
			f.Evidence = u.all(f.Evidence)
			return f
		})
	}
	if r.Patch != nil && r.Patch.File != "" {
		r.Patch = &verdict.Patch{File: u.one(r.Patch.File), In: r.Patch.In}
	}
	if r.Survey != nil {
		r.Survey = &verdict.Survey{Coverage: orEmpty(r.Survey.Coverage), Options: each(r.Survey.Options, u.surveyRow)}
	}
	return r
}

func (u under) run(run verdict.Run) verdict.Run {
	run.Folder, run.Repro, run.Evidence = u.one(run.Folder), u.one(run.Repro), u.all(run.Evidence)
	run.Settings = each(run.Settings, u.setting)
	if run.TaskManager != nil {
		taskManager := *run.TaskManager
		taskManager.Memory = orEmpty(taskManager.Memory)
		run.TaskManager = &taskManager
	}
	return run
}

func (u under) setting(s verdict.Setting) verdict.Setting {
	s.Evidence, s.Layers = u.all(s.Evidence), orEmpty(s.Layers)
	s.Declared = each(s.Declared, func(d verdict.Declaration) verdict.Declaration {
		d.Evidence = u.one(d.Evidence)
		return d
	})
	return s
}

func (u under) surveyRow(row verdict.SurveyRow) verdict.SurveyRow {
	row.Order, row.Ignored, row.Evidence = orEmpty(row.Order), orEmpty(row.Ignored), u.all(row.Evidence)
	return row
}
