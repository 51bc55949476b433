package intake

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/python"
	"flinklab/harness/model/given"
)

const keyClientPython = "python.client.executable"

func (c command) runsPython() bool {
	return c.Program == cmdline.Flink && (c.Has("py") || c.Has("pym"))
}

// readPython checks --python. For a Python job it takes the Flink that came with PyFlink, unless an input names another.
func (s *Submission) readPython() error {
	switch {
	case !s.job.runsPython() && s.request.Python != "":
		return errors.New("--python is for a Python job, and the command has neither -py nor -pym")
	case !s.job.runsPython():
		return nil
	case s.request.Jar != "":
		return errors.New("--jar does not apply to a Python job; --include gives a copy of a jar that its command names")
	}
	found, err := s.findPython(s.job.Value("pyclientexec"))
	if err != nil && s.request.Python != "" && !isFile(found.Name) {
		return fmt.Errorf("--python: %w", err)
	}
	if err == nil && s.Flink == "" && isFlinkHome(found.PyFlinkDir) {
		s.Flink = found.PyFlinkDir
		s.assume(given.FlinkOfPython, s.Flink)
	}
	return nil
}

// findPython takes --python; else what the submission names, if that is at hand; else the first on the PATH that has PyFlink.
func (s *Submission) findPython(named string) (python.Interpreter, error) {
	own := func(name string) string { return s.variableOf(command{}, name).text }
	inspect := func(name string) (python.Interpreter, error) {
		found, err := python.Inspect(name, own("HOME"))
		if err != nil {
			err = fmt.Errorf("%s %w", name, err)
		}
		return found, err
	}
	if given := s.request.Python; given != "" {
		return inspect(python.BehindShim(append(python.OnPath(own("PATH"), given), given)[0]))
	}
	names := []string{"python", "python3"}
	for _, name := range []string{named, s.variable("PYFLINK_CLIENT_EXECUTABLE").text, s.variable("VIRTUAL_ENV").text + "/bin/python"} {
		switch {
		case name == "" || name == "/bin/python":
		case pythonName.MatchString(name):
			names = append([]string{name}, names...)
		default:
			if found, err := inspect(s.job.resolve(name)); err == nil {
				return found, nil
			}
		}
	}
	for _, name := range names {
		for _, program := range python.OnPath(own("PATH"), name) {
			if found, err := inspect(python.BehindShim(program)); err == nil {
				return found, nil
			}
		}
	}
	return python.Interpreter{}, errors.New("no Python with PyFlink was found")
}

var pythonName = regexp.MustCompile(`^python[\d.]*$`)

// addPython prepares a Python job to run, or says why it cannot.
func (b *builder) addPython(l *line) {
	if !b.job.runsPython() || b.request.TestJob {
		return
	}
	b.whyNoPython = b.choosePython()
	if !b.whyNoPython.IsZero() {
		return
	}
	b.runsPythonJob, b.setup.User.NamedInArgs = true, true
	b.copyJars(l, l.Values("j"))
	// Python finds a module beside the script, or for -m in the working folder.
	folder := b.job.workingDir()
	for _, script := range l.Values("py") {
		inside, _ := b.copyFile(b.job, script.Text)
		l.replace(script.Arg, script.Offset, inside)
		host, _ := b.job.locate(script.Text)
		folder = filepath.Dir(host)
		b.copyPythonSource(host)
	}
	b.copyModules(folder)
}

// choosePython gives the reason, with its remedy, if the job cannot run.
func (b *builder) choosePython() (whyNot given.Reason) {
	if len(b.request.Code) > 0 {
		return given.CodeForPython.Of()
	}
	for _, script := range b.job.Values("py") {
		if _, found := b.job.locate(script.Text); !found {
			return given.ScriptMissing.Of(script.Text)
		}
	}
	named := ""
	for _, input := range b.listed.Inputs {
		switch {
		case input.Key == keyClientPython:
			named = input.Text
		case input.Key == "python.files" && input.Withheld().Reason.Code == given.FileMissing:
			return given.PythonFilesMissing.Of(input.Text)
		}
	}
	found, err := b.findPython(named)
	if err != nil {
		return given.NoPython.Of(err)
	}
	series := fmt.Sprintf("%d.%d.", b.flink.Release.Version.Major(), b.flink.Release.Version.Minor())
	if !b.flink.HasPyFlink && !strings.HasPrefix(found.PyFlinkVersion, series) {
		return given.OtherPyFlink.Of(found.Name, found.PyFlinkVersion, b.flink.Release.Version)
	}
	if err := b.flink.TryPython(found.Python); err != nil {
		return given.PythonFails.Of(found.Name, err)
	}
	b.assume(given.PythonFound, found.Name, found.PyFlinkVersion)
	b.setup.User.Python = &found.Python
	return whyNot
}

// copyModules copies the Python files in a folder, and the folders that hold some.
func (b *builder) copyModules(folder string) {
	entries, _ := os.ReadDir(folder) // the job's own import says what is missing
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		inside, _ := os.ReadDir(name)
		switch {
		case strings.HasSuffix(name, ".py"):
			b.copyPythonSource(name)
		case slices.ContainsFunc(inside, func(file os.DirEntry) bool { return strings.HasSuffix(file.Name(), ".py") }):
			b.copyMentioned(b.job, name)
		}
	}
}

// copyPythonSource also copies the files that the source names, as in add_jars.
func (b *builder) copyPythonSource(name string) {
	const longest = 1 << 20
	if _, found := b.copyFile(b.job, name); found {
		source, _ := readFile(name, longest) // the copying reports an error
		b.copyQuoted(string(source))
	}
}
