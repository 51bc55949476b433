package standalone

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/sandbox"
)

// InContainers is the platform with each process in a container of its own, as Compose and docker run start them.
type InContainers struct{ Platform }

// Equip implements cluster.Platform.
func (InContainers) Equip(_ context.Context, _ kit.Workshop, k *kit.Kit) error {
	return container.CheckJava(k)
}

// Compose implements cluster.Platform.
func (p InContainers) Compose(r *cluster.Recipe) error {
	var targets []string
	for _, c := range r.Setup.Deployment.Containers {
		for _, mount := range c.Mounts {
			targets = append(targets, mount.Target)
		}
	}
	container.Prepare(r, targets)
	return p.Platform.Compose(r)
}

// Start implements cluster.Platform.
func (InContainers) Start(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) (cluster.Instance, error) {
	e := &engine{recipe: r, runner: container.NewRunner(life, box, r), created: map[experiment.Role]func() (*container.Container, error){}}
	return e, e.runner.Resolve()
}

// engine holds the containers of one submission.
type engine struct {
	instance
	recipe  *cluster.Recipe
	runner  *container.Runner
	created map[experiment.Role]func() (*container.Container, error)
}

func (e *engine) Collect(_ context.Context, to cluster.Collector) error {
	e.runner.Collect(to)
	return nil
}

// Complete makes a step the command of its container. A client that has none runs in the JobManager's, as with docker exec.
func (e *engine) Complete(step cluster.Step) cluster.Step {
	spec, hasOwn := e.recipe.Setup.Deployment.Containers[step.Role]
	if e.recipe.Setup.Job().Composed && step.Role != experiment.Client {
		spec, hasOwn = scenarioContainer(e.recipe, step), true
	}
	step.Env = OwnVariables(step)
	create := e.created[experiment.JobManager]
	if hasOwn {
		spec.Command = CommandOf(spec, step)
		waits := step.Role == experiment.TaskManager && sharesConf(spec, e.recipe.Setup.Deployment.Containers[experiment.JobManager])
		create = sync.OnceValues(func() (*container.Container, error) {
			if waits && e.recipe.Setup.Deployment.FromImage {
				e.runner.Note("both containers write to one mounted configuration, so what each gets from the other depends on which starts first; here the JobManager did")
				_ = e.runner.Shell(`until [[ -s $1 ]] || ((SECONDS > 30)); do sleep 0.1; done`, cluster.StageDirs[0]+"/trace/jobmanager-1.jsonl") // A lost sandbox shows next.
			}
			return e.runner.Create(spec)
		})
		e.created[step.Role], step.Args = create, slices.Concat(spec.Entrypoint, spec.Command)
	}
	step.In = sandbox.ExecFunc(func(ctx context.Context, command sandbox.Command) (int, error) {
		c, err := create()
		if err != nil {
			return 0, err
		}
		if hasOwn {
			command.Args = c.Words()
		}
		command.Args = c.InHome(command.Args)
		return c.Exec(ctx, command)
	})
	return step
}

// sharesConf reports whether the entrypoints of two containers would write to the same file.
func sharesConf(a, b experiment.Container) bool {
	return slices.ContainsFunc(a.Mounts, func(mount experiment.Mount) bool {
		isConf := strings.HasSuffix(path.Clean(mount.Target), "/conf") || slices.Contains([]string{conffile.LegacyName, conffile.StandardName}, path.Base(mount.Target))
		return isConf && !mount.ReadOnly && slices.ContainsFunc(b.Mounts, func(other experiment.Mount) bool { return other.Volume == mount.Volume })
	})
}

// CommandOf is a container's command, with the arguments that a step of this platform has for its process.
func CommandOf(c experiment.Container, step cluster.Step) []string {
	switch {
	case c.AsTyped:
		return c.Command
	case step.Role == experiment.Client:
		return slices.Concat(c.Command, step.Args)
	}
	return slices.Concat(c.Command, step.Args[2:]) // after the script and start-foreground
}

// OwnVariables are those of a step that still hold in a container, which has folders of its own.
// The client keeps those for its log, and for the SQL gateway's jar where the release lacks that.
func OwnVariables(step cluster.Step) []string {
	return slices.DeleteFunc(slices.Clone(step.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		isClients := (name == "FLINK_LOG_DIR" || name == "FLINK_OPT_DIR") && step.Role == experiment.Client
		return strings.HasPrefix(name, "FLINK_") && strings.HasSuffix(name, "_DIR") && name != "FLINK_PID_DIR" && !isClients
	})
}

// scenarioContainer is the container of a step, with the layer file mounted as its configuration.
func scenarioContainer(r *cluster.Recipe, step cluster.Step) experiment.Container {
	conf := experiment.Mount{Volume: string(step.Role), Target: kit.FlinkHome + "/conf", ReadOnly: r.Setup.Deployment.ReadOnlyConf, Texts: map[string]string{}}
	for _, file := range r.Cluster.Files {
		conf.Texts[path.Base(file.Path)] = string(file.Content)
	}
	c := experiment.Container{Name: string(step.Role), Mounts: []experiment.Mount{conf}}
	for word, script := range cmdline.ImageCommands {
		if string(script) == path.Base(step.Args[0]) {
			c.Command = []string{word}
		}
	}
	if properties := r.Properties(step.Role); properties != "" {
		c.Env = []string{setting.PropertiesVariable + "=" + properties}
	}
	return c
}
