package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/sandbox"
)

func TestLocalAsUnprivilegedUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run unprivileged")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "flinklab-test-") //nolint:usetesting // the parent of t.TempDir is root's alone
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chown(dir, nobody, nobody))
	program := filepath.Join(dir, "sandbox.test")
	require.NoError(t, exec.Command("install", os.Args[0], program).Run())

	suite := exec.Command(program, "-test.v", "-test.run", "^Test/^local$", "-test.skip", "^TestDocker")
	suite.Dir = dir
	suite.Env = append(os.Environ(), "TMPDIR="+dir, "HOME="+dir, "DOCKER_HOST=unix://"+dir+"/none")
	suite.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := suite.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Contains(t, string(output), "--- PASS: TestIsolation/local")
}

// A local sandbox is itself a host that forbids user namespaces.
func TestLocalOnAHostThatForbidsIt(t *testing.T) {
	box := start(t, open(t, sandbox.Local), sandbox.Mount{Host: filepath.Dir(os.Args[0]), Path: "/opt/test", Key: "test"})
	output, _ := run(t, box, sandbox.Command{
		Args: []string{"/opt/test/" + filepath.Base(os.Args[0]), "daemon"},
		Env:  []string{ownerVariable + "=" + sandbox.Local, "TMPDIR=/tmp"},
	})
	assert.Contains(t, output, "sudo sysctl -w user.max_user_namespaces=")
	assert.Empty(t, sh(t, box, "ls /tmp"))
}

func TestLocalLogsOutliveAKill(t *testing.T) {
	box := start(t, open(t, sandbox.Local))
	sh(t, box, "echo -n kept >log")
	sandbox.Kill(t, box)
	files, err := readAll(t, box, sandbox.Work)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"log": "kept"}, files)
}

func TestLocalFindsTheJDK(t *testing.T) {
	home := filepath.Join(t.TempDir(), "my jdk")
	require.NoError(t, os.MkdirAll(filepath.Join(home, "bin"), 0o755))
	require.NoError(t, os.Mkdir(filepath.Join(home, "lib"), 0o755))
	refused := func(given, want string) {
		t.Helper()
		_, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: sandbox.Local, JavaHome: given})
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "install a JDK")
	}
	t.Setenv("JAVA_HOME", "")
	t.Setenv("PATH", filepath.Join(home, "bin"))
	refused("", "javac is not on PATH")
	refused(home+"s", "no JDK at")
	refused(home, "not the top folder")

	// This stand-in has no release file, like some builds of Java 8.
	java := []byte("#!/bin/sh\necho '    java.version = 1.8.0_1' >&2")
	require.NoError(t, os.WriteFile(filepath.Join(home, "bin/java"), java, 0o755))
	refused(home, "is a JRE")
	require.NoError(t, os.WriteFile(filepath.Join(home, "bin/javac"), nil, 0o755))
	jdk := open(t, sandbox.Local).JDK()
	assert.Equal(t, sandbox.JDK{Home: "/opt/jdk", Version: "1.8.0_1", Major: 8, Key: jdk.Key}, jdk)

	t.Setenv("JAVA_HOME", home+"s")
	refused("", "from JAVA_HOME")
	runtime, err := sandbox.Open(t.Context(), sandbox.Options{JavaHome: home})
	require.NoError(t, err)
	assert.Equal(t, jdk, runtime.JDK())
}

func TestLocalNamesAnUnusableScratchFolder(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	_, err := sandbox.Open(t.Context(), sandbox.Options{Runtime: sandbox.Local})
	assert.ErrorContains(t, err, "set TMPDIR")
}
