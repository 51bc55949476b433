package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func TestIsolation(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	hostFolder := t.TempDir()

	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		runtime := open(t, name)
		assert.Equal(t, name, runtime.Name())
		sh(t, start(t, runtime), "touch /work/neighbour /tmp/neighbour")
		box := start(t, runtime)

		assert.Empty(t, sh(t, box, "shopt -s dotglob nullglob; echo /work/* /tmp/* /home/*"))
		assert.Equal(t, "localhost\nroot", sh(t, box, "uname -n; id -un"))
		assert.Empty(t, sh(t, box, "tail -n +2 /proc/net/route"), "no route leads out")
		assert.Empty(t, sh(t, box, `for name; do if [[ -e $name ]]; then echo "$name"; fi; done`,
			hostFolder, "/run/docker.sock", "/etc/hadoop", "/etc/hbase", fmt.Sprintf("/proc/%d", os.Getpid())))
		assert.Empty(t, sh(t, box, `for name in / /usr /etc /opt "$JAVA_HOME" /proc/sys/kernel/hostname; do
			if [[ -w $name ]]; then echo "$name"; fi; done`), "only the scratch space is writable")

		status := sh(t, box, "cat /proc/self/status")
		for _, line := range []string{`CapEff:\s+0+\n`, `CapPrm:\s+0+\n`, `CapBnd:\s+0+\n`, `NoNewPrivs:\s+1\n`} {
			assert.Regexp(t, line, status)
		}
		assert.Equal(t, "0\n1\n2\n3", sh(t, box, "ls /proc/self/fd"), "ls itself opens the last")

		output, _ := run(t, box, bash(`exec 3<>"/dev/tcp/127.0.0.1/$1"`, port))
		assert.Contains(t, output, "Connection refused", "the host's loopback is another one")
	})
}

const server = `public class Server {
	public static void main(String[] args) throws Exception {
		java.net.Socket client = new java.net.ServerSocket(8081).accept();
		String facts = java.net.InetAddress.getLocalHost() + " " + System.getProperty("user.name") + " "
			+ System.getProperty("user.home") + " " + System.getProperty("java.version");
		client.getOutputStream().write(facts.getBytes());
		client.close();
	}
}`

func servesJava(t *testing.T, runtime sandbox.Runtime) {
	t.Helper()
	box := start(t, runtime)
	require.NoError(t, box.Write(t.Context(), sandbox.File{Path: "/work/Server.java", Content: []byte(server)}))
	facts := sh(t, box, `javac -J-XX:TieredStopAtLevel=1 Server.java
		"$JAVA_HOME/bin/java" Server &
		until [[ $(cat /proc/net/tcp*) == *":1F91 "* ]]; do kill -0 $!; sleep 0.02; done
		cat </dev/tcp/localhost/8081`)
	var version string
	_, err := fmt.Sscanf(facts, "localhost/127.0.0.1 root /work %s", &version)
	require.NoError(t, err, facts)
	version, _, _ = strings.Cut(version, "-") // a release file may leave out "-ea" and the like
	assert.Contains(t, runtime.JDK().Version, version)
	assert.Regexp(t, fmt.Sprintf(`^(1\.)?%d\b`, runtime.JDK().Major), version)
}

func TestJava(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		servesJava(t, open(t, name))
		assert.Equal(t, open(t, name).JDK(), open(t, name).JDK())
	})
}

func TestMounts(t *testing.T) {
	sandboxtest.EachRuntime(t, func(t *testing.T, name string) {
		runtime := open(t, name)
		first, second := folder(t, name, "/opt/one", "1"), folder(t, name, "/opt/deep/$two 2", "2")
		file := filepath.Join(first.Host, "file")
		require.NoError(t, os.Chmod(file, 0o750))
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Unix(1_600_000_000, 900_000_000)))
		require.NoError(t, os.Symlink("file", filepath.Join(first.Host, "link")))
		require.NoError(t, os.Mkdir(filepath.Join(first.Host, "bare"), 0o755))
		linked := filepath.Join(t.TempDir(), "a link")
		require.NoError(t, os.Symlink(second.Host, linked))
		second.Host = linked

		box := start(t, runtime, first, second)
		assert.Equal(t, "12", sh(t, box, `cat /opt/one/link "$1/file"; test -d /opt/one/bare -a -L /opt/one/link`, second.Path))
		assert.Equal(t, "750 1600000000", sh(t, box, "stat -c '%a %Y' /opt/one/file"))
		for _, change := range []string{"echo x >/opt/one/file", "rm /opt/one/file", "touch /opt/one/new", "chmod 777 /opt/one/file"} {
			output, _ := run(t, box, bash(change))
			assert.Contains(t, output, "Read-only file system", change)
		}

		for want, mount := range map[string]sandbox.Mount{
			"under /opt":   {Host: first.Host, Path: "/opt/../usr", Key: "k"},
			"overlaps":     {Host: first.Host, Path: "/opt/one/in", Key: "k"},
			"no key":       {Host: first.Host, Path: "/opt/x"},
			"not a folder": {Host: file, Path: "/opt/x", Key: "k"},
			"no such file": {Host: file + "s", Path: "/opt/x", Key: "k"},
		} {
			_, err := runtime.Start(t.Context(), first, mount)
			assert.ErrorContains(t, err, want)
		}
	})
}
