package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/reports"
)

// Each archive in testdata/explain is a submission. Its file "args" has the arguments of explain, and "want" has a pattern
// for the start of a line that summarise must give or, after a "!", must not. Job.java is compiled into job.jar.
// With FLINKLAB_RECORD set to a folder, the evidence is kept there for scripts/record.sh.
func TestExplainCases(t *testing.T) {
	archives, err := filepath.Glob("testdata/explain/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, file := range archives {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name, func(t *testing.T) {
			if !slices.Contains([]string{"two-jobs", "usage", "closed-modules", "held", "kubernetes-template", "gateway-calls", "zookeeper", "split-jvm-option"}, name) {
				slow(t)
			}
			if strings.HasPrefix(name, "kubernetes") {
				sandboxtest.NeedKubernetes(t)
			}
			explainArchive(t, file, "--runtime", "local")
		})
	}
}

func explainArchive(t *testing.T, file string, flags ...string) {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	require.NoError(t, err)
	dir, lines := t.TempDir(), map[string][]string{}
	for _, f := range archive.Files {
		write(t, dir, f.Name, string(f.Data))
		lines[f.Name] = strings.Split(strings.TrimSpace(string(f.Data)), "\n")
	}
	if lines["Job.java"] != nil {
		compileJob(t, dir, "Job.java")
	}
	result := flinklab(t, dir, slices.Concat([]string{"explain", "--out", "out", "--format", "json"}, flags, strings.Fields(os.ExpandEnv(lines["args"][0])))...)
	if kept := os.Getenv("FLINKLAB_RECORD"); kept != "" {
		require.NoError(t, os.CopyFS(filepath.Join(kept, strings.TrimSuffix(filepath.Base(file), ".txtar")), os.DirFS(filepath.Join(dir, "out"))), result.stderr)
	}
	explained{outcome: result}.keepsSecret(t, dir, "made0up")
	result.givesWhatIsWanted(t, archive)
}

// Each archive has a recording in testdata/cases, at the root. So every right answer is checked, also where its cluster is not started.
func TestEachRecordingGivesWhatIsWanted(t *testing.T) {
	archives, err := filepath.Glob("testdata/[ce]*/*.txtar") // containers and explain
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, file := range archives {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			require.NoError(t, err)
			result := flinklab(t, "../testdata/cases", "report", name, "--format", "json")
			if strings.Contains(string(txtar.Format(archive)), "--strict") && result.report(t).FailsStrictly() {
				result.code = 1 // report has no such flag.
			}
			result.givesWhatIsWanted(t, archive)
		})
	}
}

func (o outcome) givesWhatIsWanted(t *testing.T, archive *txtar.Archive) {
	t.Helper()
	at := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })
	require.GreaterOrEqual(t, at, 0, "the archive has no file want")
	summary := summarise(o.code, o.report(t))
	for want := range strings.SplitSeq(strings.TrimSpace(string(archive.Files[at].Data)), "\n") {
		pattern, unwanted := strings.CutPrefix(want, "!")
		if unwanted {
			assert.NotRegexp(t, "(?m)^("+pattern+")", summary)
		} else {
			assert.Regexp(t, "(?m)^("+pattern+")", summary)
		}
	}
}

func summarise(code int, report reports.Report) string {
	lines := []string{fmt.Sprint("exit ", code)}
	if report.ImageNotRun != "" {
		lines = append(lines, "image: "+report.ImageNotRun)
	}
	for _, f := range report.Findings {
		place := strings.TrimSpace(f.Kind + " " + strings.TrimSpace(f.Key+" "+f.Origin))
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s, %s, %s: %s; %s", place, f.Severity, f.Basis, f.Message, f.Advice), "\n", " "))
	}
	for i, run := range report.Runs {
		for _, s := range run.Settings {
			line := fmt.Sprintf("job %d: %s = %s from %s, %s", i+1, s.Key, s.Value, s.Winner, s.Grade)
			if s.Provisional {
				line += ", provisional"
			}
			lines = append(lines, line)
			for _, part := range s.Parts {
				lines = append(lines, fmt.Sprintf("job %d: %s at %s = %s from %s", i+1, s.Key, part.Where, part.Observed, part.Winner))
			}
		}
		lines = append(lines, "note: "+strings.Join(run.Notes, "; "), "reason: "+run.Reason)
	}
	return strings.Join(lines, "\n")
}

// compileJob makes job.jar of one source file, against the default Flink.
func compileJob(t *testing.T, dir, source string) {
	t.Helper()
	home := flinkHome(t, dir)
	for _, args := range [][]string{
		{"javac", "-nowarn", "-proc:none", "-cp", home + "/lib/*", "-d", "classes", source},
		{"jar", "cf", "job.jar", "-C", "classes", "."},
	} {
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}

// flinkHome is the folder of the default Flink.
func flinkHome(t *testing.T, dir string) string {
	t.Helper()
	fetched := flinklab(t, dir, "fetch", "--runtime", "local", "--mode", "standalone").exits(t, 0)
	_, home, _ := strings.Cut(strings.TrimSpace(fetched.stdout), " ")
	return home
}
