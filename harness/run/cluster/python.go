package cluster

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/sandbox"
)

//go:embed flinklab_caller.py
var pythonCaller []byte

const (
	pythonMountDir = "/opt/flinklab/python"
	pythonProgram  = standin.PythonHome + "/bin/python"
	// systemPrefix is never mounted. A local sandbox shows it anyway, and an image has its own.
	systemPrefix = "/usr"
)

// pythonMounts show an interpreter's installation and its packages, read-only.
func pythonMounts(python *experiment.Python) []sandbox.Mount {
	if python == nil {
		return nil
	}
	// Installing or removing a package changes the time of its folder.
	var stamps []any
	for _, name := range append([]string{python.Executable}, python.Packages...) {
		if info, err := os.Stat(name); err == nil {
			stamps = append(stamps, name, info.ModTime().UnixNano())
		}
	}
	var mounts []sandbox.Mount
	for i, folder := range append([]string{python.Prefix}, python.Packages...) {
		if folder != systemPrefix && mountedAt(mounts, folder) == folder {
			mounts = append(mounts, sandbox.Mount{Host: folder, Path: fmt.Sprintf("%s/%d", pythonMountDir, i), Key: experiment.Digest([]any{folder, stamps})})
		}
	}
	return mounts
}

// mountedAt is the sandbox's path for one of the host.
func mountedAt(mounts []sandbox.Mount, host string) string {
	for _, mount := range mounts {
		if rest, within := strings.CutPrefix(host+"/", mount.Host+"/"); within {
			return path.Join(mount.Path, rest)
		}
	}
	return host
}

// pythonFiles make a virtual environment of the mounts, in which each call to Java tells the tracer where it was made.
func pythonFiles(python *experiment.Python) []sandbox.File {
	if python == nil {
		return nil
	}
	mounts := pythonMounts(python)
	executable, prefix := mountedAt(mounts, python.Executable), mountedAt(mounts, python.Prefix)
	// Python looks for pyvenv.cfg beside the name that it was started under. It may have been built to find libpython by its path on the host.
	program := fmt.Sprintf("#!/bin/bash\nexport LD_LIBRARY_PATH=%s PYTHONDONTWRITEBYTECODE=1\nexec -a %s %s \"$@\"\n",
		shellescape.Quote(prefix+"/lib"), pythonProgram, shellescape.Quote(executable))
	var start strings.Builder
	for _, folder := range python.Packages {
		fmt.Fprintf(&start, "import site; site.addsitedir(%+q)\n", mountedAt(mounts, folder))
	}
	packages := standin.PythonHome + "/lib/python" + python.Version + "/site-packages"
	return []sandbox.File{
		{Path: pythonProgram, Content: []byte(program), Mode: 0o755},
		{Path: pythonProgram + "3", Content: []byte(program), Mode: 0o755},
		{Path: standin.PythonHome + "/pyvenv.cfg", Content: []byte("home = " + path.Dir(executable) + "\ninclude-system-site-packages = false\n")},
		{Path: packages + "/flinklab.pth", Content: []byte(start.String() + "import flinklab_caller\n")},
		{Path: packages + "/flinklab_caller.py", Content: pythonCaller},
	}
}

// TryPython loads PyFlink in a sandbox. The error is the last thing that the interpreter said.
func TryPython(ctx context.Context, runtime sandbox.Runtime, python experiment.Python) error {
	// An image is unlikely to have the host's own Python, and that shows before the packages are copied into it.
	if python.Prefix == systemPrefix {
		bare := python
		bare.Packages = nil
		if err := runPython(ctx, runtime, &bare, "pass"); err != nil {
			return err
		}
	}
	return runPython(ctx, runtime, &python, "import pyflink.datastream, pyflink.table")
}

func runPython(ctx context.Context, runtime sandbox.Runtime, python *experiment.Python, code string) error {
	box, err := runtime.Start(ctx, pythonMounts(python)...)
	if err != nil {
		return err
	}
	defer func() { _ = box.Close() }() // it ends with this process at the latest
	if err := box.Write(ctx, pythonFiles(python)...); err != nil {
		return err
	}
	var output strings.Builder
	exit, err := box.Exec(ctx, sandbox.Command{Args: []string{pythonProgram, "-c", code}, Stderr: &output})
	if err != nil || exit == 0 {
		return err
	}
	said := strings.TrimSpace(output.String())
	return fmt.Errorf("%.300s", cmp.Or(said[strings.LastIndex(said, "\n")+1:], fmt.Sprint("exit code ", exit)))
}
