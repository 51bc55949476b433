package intake_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/intake"
	"flinklab/harness/model/experiment"
	"flinklab/reports"
)

// layPython writes a job, and the files by which an interpreter and its virtual environment are known.
func layPython(t *testing.T, pyFlink string) (here string) {
	t.Helper()
	files{
		"base/bin/python3.11": "\x7fELF", "base/lib/python3.11/os.py": "", "venv/pyvenv.cfg": "include-system-site-packages = false\n",
		"venv/lib/python3.11/site-packages/pyflink/version.py": `__version__ = "` + pyFlink + `"`, "venv/bin/activate": "",
		"src/job.py": "open('rules.txt')", "src/helper.py": "", "src/notes.md": "", "rules.txt": "", "connector.jar": "",
		"tool": "#!/bin/sh\ntouch ran\n",
	}.lay(t)
	here, err := os.Getwd()
	require.NoError(t, err)
	here, err = filepath.EvalSymlinks(here)
	require.NoError(t, err)
	require.NoError(t, errors.Join(os.Chmod("base/bin/python3.11", 0o755), os.Chmod("tool", 0o755), os.Symlink(here+"/base/bin/python3.11", "venv/bin/python")))
	return here
}

func buildPython(t *testing.T, request intake.Request, inSandbox error) built {
	t.Helper()
	submission, err := intake.Read(request)
	require.NoError(t, err)
	flink := realFlink(t, usualRelease, submission)
	flink.TryPython = func(experiment.Python) error { return inSandbox }
	var b built
	b.Case, b.UserInputs, err = submission.Case(flink)
	require.NoError(t, err)
	return b
}

func TestAPythonJobIsGivenAsTyped(t *testing.T) {
	here := layPython(t, "1.19.1")
	const job = "-p 3 -py src/job.py --jarfile connector.jar"
	for _, request := range []intake.Request{
		{Args: strings.Fields("run " + job + " --in x"), Python: "venv/bin/python"},
		{Args: strings.Fields("run " + job + " --in x"), Environment: []string{"PATH=" + here + "/base/bin:" + here + "/venv/bin"}},
		typed("run " + job + " -pyclientexec venv/bin/python --in x"),
	} {
		b := buildPython(t, request, nil)
		assert.Empty(t, reports.Word(b.JobNotRun))
		assert.False(t, b.Setup.Job().Scripted)
		assert.Empty(t, b.Setup.User.Jar)
		assert.Equal(t, strings.Fields(job), b.Setup.Args[:6])
		assert.Equal(t, []string{"--in", "x"}, b.Setup.ProgramArgs)
		assert.ElementsMatch(t, []string{"connector.jar", "src/job.py", "src/helper.py", "rules.txt"}, b.copied(t))
		assert.Equal(t, &experiment.Python{
			Executable: here + "/base/bin/python3.11", Prefix: here + "/base", Version: "3.11", Packages: []string{here + "/venv/lib/python3.11/site-packages"},
		}, b.Setup.User.Python)
	}
}

func TestATestJobStandsInForAPythonJobThatCannotRun(t *testing.T) {
	for _, c := range []struct {
		pyFlink, line, why string
		inSandbox          error
	}{
		{"1.19.1", "-py absent.py -pyclientexec venv/bin/python", "absent.py is not at hand", nil},
		{"1.19.1", "-pyfs hdfs:///a.zip -pym a -pyclientexec venv/bin/python", "--include gives copies", nil},
		{"1.19.1", "-py src/job.py -pyclientexec ./tool", "--python names one", nil},
		{"2.1.0", "-py src/job.py -pyclientexec venv/bin/python", "PyFlink 2.1.0, which does not fit Flink 1.19.3", nil},
		{"1.19.1", "-py src/job.py -pyclientexec venv/bin/python", "(no libffi); on Linux use --runtime local", errors.New("no libffi")},
	} {
		layPython(t, c.pyFlink)
		b := buildPython(t, typed("run --jarfile connector.jar "+c.line), c.inSandbox)
		assert.Contains(t, reports.Word(b.JobNotRun), c.why)
		assert.True(t, b.Setup.Job().Scripted, c.line)
		assert.NotContains(t, b.Setup.Args, "connector.jar")
		assert.NoFileExists(t, "ran", "a program that the submission names is never run on the host")
	}
}
