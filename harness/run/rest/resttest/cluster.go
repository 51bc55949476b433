// Package resttest gives tests and benchmarks a REST endpoint on loopback: that of a real Flink, or a fake made from its replies.
package resttest

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/release"
	"flinklab/harness/provision/dist"
)

//go:embed Orders.java
var jobSource []byte

// Cluster is a real Standalone session, outside any sandbox. Its file says 2 slots and 1024m.
// One TaskManager was started with -D 6 slots, and the other with the file alone.
// The job "orders" has checkpoints and -p 3, and the job "audit" has neither.
type Cluster struct {
	URL  string
	Conf string // the folder of its file
	Jar  string

	home    string
	daemons []*exec.Cmd
	ended   sync.WaitGroup
}

const clusterFile = `jobmanager.bind-host: localhost
jobmanager.rpc.address: localhost
jobmanager.rpc.port: %d
jobmanager.memory.process.size: 1024m
rest.address: localhost
rest.bind-address: localhost
rest.port: %d
taskmanager.bind-host: localhost
taskmanager.host: localhost
taskmanager.memory.process.size: 1024m
taskmanager.numberOfTaskSlots: 2
parallelism.default: 2
heartbeat.timeout: 60000
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 7
s3.secret-key: ZQ7s3key9
acme.upstream: ZQ7free5text
io.tmp.dirs: %s
env.java.opts.all: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC %s
`

// moduleFlags are those of the stock file that this cluster needs on JDK 17.
var moduleFlags = []string{
	"--add-exports=java.base/sun.net.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.net=ALL-UNNAMED",
	"--add-opens=java.base/java.nio=ALL-UNNAMED", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED",
}

// Start starts a cluster whose files are in dir, with the machine's JDK.
func Start(ctx context.Context, flink dist.Flink, dir string) (*Cluster, error) {
	c := &Cluster{Conf: filepath.Join(dir, "conf"), Jar: filepath.Join(dir, "job.jar"), home: flink.Home}
	if err := c.start(ctx, flink, dir); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, flink dist.Flink, dir string) error {
	if err := c.configure(flink, dir); err != nil {
		return err
	}
	starting, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, args := range [][]string{{"jobmanager.sh"}, {"taskmanager.sh", "-Dtaskmanager.numberOfTaskSlots=6"}, {"taskmanager.sh"}} {
		daemon := c.script(ctx, args[0], append([]string{"start-foreground"}, args[1:]...)...)
		var output bytes.Buffer
		daemon.Stdout, daemon.Stderr = &output, &output
		if err := daemon.Start(); err != nil {
			return err
		}
		c.daemons = append(c.daemons, daemon)
		c.ended.Go(func() { fail(fmt.Errorf("%s ended: %w\n%s", args[0], daemon.Wait(), &output)) })
	}
	source, jar := filepath.Join(dir, "Orders.java"), c.Jar
	return inTurn(
		func() error { return os.WriteFile(source, jobSource, 0o644) },
		running(exec.CommandContext(ctx, "javac", "-proc:none", "-cp", filepath.Join(flink.Home, "lib", "*"), source)),
		running(exec.CommandContext(ctx, "jar", "cfe", jar, "Orders", "-C", dir, "Orders.class")),
		func() error { return c.await(starting, `"slots-total":8`) },
		running(c.script(ctx, "flink", "run", "-d", "-p", "3", jar, "orders")),
		running(c.script(ctx, "flink", "run", "-d", jar, "audit")),
		func() error { return c.await(starting, `"slots-available":3,"jobs-running":2`) },
	)
}

func (c *Cluster) configure(flink dist.Flink, dir string) error {
	var ports [2]int
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	c.URL = fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	return inTurn(
		func() error { return os.CopyFS(c.Conf, os.DirFS(filepath.Join(flink.Home, "conf"))) },
		func() error { return os.RemoveAll(filepath.Join(c.Conf, conffile.LegacyName)) },
		func() error {
			text := fmt.Sprintf(clusterFile, ports[0], ports[1], dir, strings.Join(moduleFlags, " "))
			return os.WriteFile(filepath.Join(c.Conf, release.Release{Version: flink.Version}.ConfFile()), []byte(text), 0o644)
		},
	)
}

func (c *Cluster) script(ctx context.Context, name string, args ...string) *exec.Cmd {
	command, dir := exec.CommandContext(ctx, filepath.Join(c.home, "bin", name), args...), filepath.Dir(c.Conf)
	command.Env = append(os.Environ(), "FLINK_CONF_DIR="+c.Conf, "FLINK_LOG_DIR="+dir, "FLINK_PID_DIR="+dir)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return command
}

// await waits until /overview holds a text.
func (c *Cluster) await(ctx context.Context, wanted string) error {
	var body []byte
	for deadline := time.Now().Add(45 * time.Second); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if reply, err := http.Get(c.URL + "/overview"); err == nil {
			body, _ = io.ReadAll(reply.Body) // Half a reply is asked for again.
			_ = reply.Body.Close()
		}
		if strings.Contains(string(body), wanted) {
			return nil
		}
	}
	return errors.Join(fmt.Errorf("the cluster never showed %s, and last showed: %s", wanted, body), context.Cause(ctx))
}

// Flink runs bin/flink against the cluster. Its job is in Jar, and takes its name as its argument.
func (c *Cluster) Flink(ctx context.Context, args ...string) error {
	return running(c.script(ctx, "flink", args...))()
}

// Close ends the cluster's processes.
func (c *Cluster) Close() {
	for _, daemon := range c.daemons {
		_ = syscall.Kill(-daemon.Process.Pid, syscall.SIGKILL) // It may have ended by itself.
	}
	c.daemons = nil
	c.ended.Wait()
}

func running(command *exec.Cmd) func() error {
	return func() error {
		output, err := command.CombinedOutput()
		if err != nil {
			return errors.Join(err, errors.New(string(output)))
		}
		return nil
	}
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
