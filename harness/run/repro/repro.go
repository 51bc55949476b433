// Package repro writes a folder that shows one mismatch with Flink's own scripts, for a bug report.
// It transcribes the recipe that the harness follows, so it knows nothing of the modes.
package repro

import (
	"bytes"
	"embed"
	"maps"
	"os"
	"slices"
	"strings"
	"text/template"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/platforms"
	"flinklab/harness/text/progress"
	"flinklab/jobs"
)

//go:embed files
var embedded embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"line":  progress.Printable,
	"quote": quote,
}).ParseFS(embedded, "files/*.tmpl"))

// Mismatch is a run that failed or is a known bug, and what it ran on.
type Mismatch struct {
	Kit      *kit.Kit
	Case     experiment.Case
	Run      verdict.Run
	Artefact verdict.Artefact
}

// IsMismatch reports whether an outcome calls for a reproduction.
func IsMismatch(outcome verdict.Outcome) bool {
	return outcome == verdict.Fail || outcome == verdict.Known
}

// Write fills the folder.
func Write(folder evidence.Folder, m Mismatch) error {
	files, err := m.files()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := folder.Copy(name, bytes.NewReader(files[name])); err != nil {
			return err
		}
	}
	return os.Chmod(folder.Path("run.sh"), 0o755)
}

// page is what the templates see.
type page struct {
	Mismatch
	Platform   cluster.Repro
	Recipe     *cluster.Recipe
	Mismatches []verdict.Setting
	Views      []view
	// StandIn means that Flink's JVMs are started through java.sh.
	StandIn bool
}

func (m Mismatch) files() (map[string][]byte, error) {
	p, err := m.page()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, file := range slices.Concat(p.Recipe.Cluster.Files, p.Recipe.Job.Files) {
		name := strings.TrimPrefix(relativePaths.Replace(file.Path), outDir+"/")
		files[name] = file.Content
		if !strings.HasPrefix(name, "conf/") {
			files[name] = []byte(ownPaths.Replace(string(file.Content)))
		}
	}
	if p.Platform.Script != "" {
		files["platform.sh"] = []byte(p.Platform.Script)
	}
	packages, scripts := []string{"job"}, []string{"lib.sh"}
	if m.Case.Setup.Trace {
		packages = append(packages, "tracer", jobs.FlowPackage)
	}
	if p.StandIn {
		scripts = append(scripts, "java.sh")
	}
	for _, source := range jobs.Sources(packages...) {
		files["src/"+source.Name] = source.Content
	}
	for _, name := range scripts {
		files[name], err = embedded.ReadFile("files/" + name)
		if err != nil {
			return nil, err
		}
	}
	for _, name := range []string{"README.md", "run.sh"} {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, name+".tmpl", p); err != nil {
			return nil, err
		}
		files[name] = text.Bytes()
	}
	return files, nil
}

func (m Mismatch) page() (p page, err error) {
	p.Mismatch = m
	p.Mismatches = slices.DeleteFunc(slices.Clone(m.Run.Settings), func(s verdict.Setting) bool { return s.Grade == "" || !IsMismatch(s.Outcome) })
	p.Views, err = p.views()
	if err != nil {
		return p, err
	}
	if err := p.compose(""); err != nil {
		return p, err
	}
	p.StandIn = m.Case.Setup.Trace || m.Case.Setup.Environment != "" ||
		len(p.Recipe.ModuleFlags()) > 0 || slices.ContainsFunc(p.Views, func(v view) bool { return v.standIn })
	if p.StandIn {
		err = p.compose(javaHome)
	}
	return p, err
}

func (p *page) compose(javaHome string) (err error) {
	p.Platform, err = platforms.Of(p.Case.Setup.Mode)[0].Repro(p.Case.Setup, outDir, javaHome)
	if err != nil {
		return err
	}
	p.Recipe, err = platforms.NewRecipe(p.Kit, p.Platform.Setup, true)
	return err
}
