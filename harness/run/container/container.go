// Package container starts one of Flink's containers beside a sandbox, for Compose and for a pod alike.
// With an image, that is a real container, and the image's own entrypoint runs. Without one, it is a process of the sandbox.
package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

// HostsFile makes the names of the containers resolve in every JVM.
const HostsFile = sandbox.Work + "/hosts"

// Prepare adds to a recipe what its containers need. The targets are where they have volumes.
func Prepare(r *cluster.Recipe, targets []string) {
	r.JVMFlags = append(r.JVMFlags, "-Djdk.net.hosts.file="+HostsFile)
	if r.Setup.Deployment.FromImage {
		return
	}
	for _, target := range targets {
		if folder, free := folderFor(target); free && !slices.Contains(r.Folders, folder) {
			r.Folders = append(r.Folders, folder)
		}
	}
	slices.Sort(r.Folders)
}

// CheckJava refuses a JDK that cannot be given HostsFile.
func CheckJava(k *kit.Kit) error {
	const firstWithHostsFile = 9
	if major := k.Runtime.JDK().Major; major < firstWithHostsFile {
		return fmt.Errorf("containers and the Kubernetes modes need Java 11 or newer, and the JDK is Java %d; choose another with --java-home or --image", major)
	}
	return nil
}

// Runner creates the containers of one cluster. It is safe for concurrent use.
type Runner struct {
	life   context.Context
	box    sandbox.Sandbox
	recipe *cluster.Recipe
	store  func() (sandbox.Sandbox, error) // of the volumes of containers from images

	// filling is held while volumes are written, since containers may share them.
	filling sync.Mutex
	volumes map[string]string // the path of each that has been filled
	created int

	mutex sync.Mutex
	hosts string
	notes []string
}

// NewRunner makes a runner whose containers end with life.
func NewRunner(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) *Runner {
	runner := &Runner{life: life, box: box, recipe: r, volumes: map[string]string{}}
	if r.Setup.Deployment.FromImage {
		runner.store = sync.OnceValues(runner.prepareForImages)
		go func() { _, _ = runner.store() }() // The first container waits for it, and gets the error.
	}
	return runner
}

// Note tells of something in a container that cannot be honoured.
func (r *Runner) Note(format string, args ...any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if text := "not tested: " + fmt.Sprintf(format, args...); !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// Collect passes the notes on.
func (r *Runner) Collect(to cluster.Collector) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, note := range r.notes {
		to.Note(note)
	}
}

// Resolve makes these names, and those of the user's deployment, stand for the addresses of their containers.
func (r *Runner) Resolve(names ...string) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	d, text := r.recipe.Setup.Deployment, experiment.Loopback+" localhost\n"
	for _, name := range slices.Concat(d.Hosts, names) {
		text += d.AddressOf(d.RoleAt(name)) + " " + name + "\n"
	}
	if text == r.hosts {
		return nil // A running JVM could find the file half written.
	}
	r.hosts = text
	return r.box.Write(r.life, sandbox.File{Path: HostsFile, Content: []byte(text)})
}

// Container is ready for commands. Nothing runs in it until it is given one.
type Container struct {
	runner *Runner
	box    sandbox.Executor
	spec   experiment.Container
	// image has what the spec leaves open. Home is Flink's folder.
	image sandbox.Image
	home  string
	// own are the variables without which the harness could not watch the container. They come after the spec's.
	own []string
	end func() error
}

// Create mounts a container's volumes.
func (r *Runner) Create(spec experiment.Container) (*Container, error) {
	c := &Container{runner: r, spec: spec, home: kit.FlinkHome}
	create := c.createInSandbox
	if r.recipe.Setup.Deployment.FromImage {
		create = c.createFromImage
	}
	if err := create(); err != nil || !r.recipe.Setup.Deployment.OwnAddresses || len(spec.Hosts) == 0 {
		return c, err
	}
	return c, c.nameHost()
}

// hostnameScript stands in for hostname, since the containers share the kernel's name for the host.
const hostnameScript = `#!/bin/bash
case ${1-} in -i | -I | --ip-address*) echo %s ;; *) echo %s ;; esac
`

func (c *Container) nameHost() error {
	d, name := c.runner.recipe.Setup.Deployment, c.spec.Hosts[0]
	folder := cluster.PlatformDir + "/hosts/" + string(d.RoleAt(name))
	c.own = append(c.own, "HOSTNAME="+name, "PATH="+folder+":"+cmp.Or(sandbox.ValueOf("PATH", slices.Concat(c.image.Env, c.spec.Env, c.own)), "/usr/sbin:/usr/bin:/sbin:/bin"))
	script := fmt.Appendf(nil, hostnameScript, d.AddressOf(d.RoleAt(name)), shellescape.Quote(name))
	return c.runner.box.Write(c.runner.life, sandbox.File{Path: folder + "/hostname", Content: script, Mode: 0o755})
}

// Close ends a container whose commands have ended. What it wrote to its volumes stays there.
func (c *Container) Close() error { return c.end() }

// Words is the container's own command line: its entrypoint, and then its command.
func (c *Container) Words() []string {
	entrypoint, command := c.spec.Entrypoint, c.spec.Command
	if entrypoint == nil {
		entrypoint = c.image.Entrypoint
		if len(command) == 0 {
			command = c.image.Command
		}
	}
	words := slices.Concat(entrypoint, command)
	if !c.runner.recipe.Setup.Deployment.FromImage && len(words) > 0 && words[0] == standin.Entrypoint {
		return withoutEntrypoint(words[1:])
	}
	return words
}

// InHome gives one of Flink's scripts by its path in the container.
func (c *Container) InHome(args []string) []string {
	if script, isFlinks := strings.CutPrefix(args[0], kit.FlinkHome+"/"); isFlinks {
		return append([]string{c.home + "/" + script}, args[1:]...)
	}
	return args
}

// openScript lets the user of any image write where the harness looks for evidence.
const openScript = `chmod -f 777 /tmp; chmod -Rf a+rwX "$@"; true`

// Exec runs a command with the container's variables and folder, and without its entrypoint.
func (c *Container) Exec(ctx context.Context, command sandbox.Command) (int, error) {
	if err := c.runner.OpenFolders(); err != nil {
		return 0, err
	}
	command.Env, command.Dir = slices.Concat(c.image.Env, command.Env, c.spec.Env, c.own), c.image.Dir
	return c.box.Exec(ctx, command)
}

// OpenFolders is called after the harness has made folders in which a container will write.
func (r *Runner) OpenFolders() error {
	if !r.recipe.Setup.Deployment.FromImage {
		return nil
	}
	return r.Shell(openScript, cluster.StageDirs[0], cluster.StageDirs[1], standin.Dir, cluster.InputDir)
}

// Shell runs a script of the harness's own in the sandbox. A user's text goes only into its arguments.
func (r *Runner) Shell(script string, args ...string) error { return r.shellIn(r.box, script, args...) }

func (r *Runner) shellIn(box sandbox.Executor, script string, args ...string) error {
	var output strings.Builder
	code, err := box.Exec(r.life, sandbox.Command{Args: append([]string{"bash", "-c", script, "flinklab"}, args...), Stderr: &output})
	if err == nil && code != 0 {
		return errors.New(strings.TrimSpace(output.String()))
	}
	return err
}
