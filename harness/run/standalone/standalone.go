// Package standalone is the platform on which Flink's own scripts start every process.
package standalone

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/dist"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

// Platform implements cluster.Platform. It has no software and no process of its own.
type Platform struct{}

// Preflight implements cluster.Platform.
func (Platform) Preflight(dist.Store) error { return nil }

// Equip implements cluster.Platform.
func (Platform) Equip(context.Context, kit.Workshop, *kit.Kit) error { return nil }

// Compose starts one JobManager and one TaskManager side by side. An application's JobManager comes with its job.
func (Platform) Compose(r *cluster.Recipe) error {
	daemon := func(role experiment.Role, script string, args []string) cluster.Step {
		return r.Step(role, script, append([]string{"start-foreground"}, args...)...)
	}
	taskManager := daemon(experiment.TaskManager, "taskmanager.sh", r.ClusterArgs(experiment.TaskManager))
	switch spec := r.Setup.Mode.Spec(); {
	case !spec.Session:
		args := append(r.JobArgs(), r.Setup.Args...)
		if class, arg := r.TestJob(); class != "" {
			args = append(args, "--job-classname", class, arg)
		}
		r.Job.Steps = []cluster.Step{daemon(experiment.JobManager, spec.JobScript, append(args, r.Setup.ProgramArgs...)), taskManager}
		return nil
	case r.Setup.Environment == "":
		r.AddClient("run", "")
	default:
		r.AddPlainJava()
	}
	if r.Setup.Environment != "local" { // which is its own cluster
		r.Cluster.Steps = []cluster.Step{daemon(experiment.JobManager, "jobmanager.sh", r.ClusterArgs(experiment.JobManager)), taskManager}
	}
	return nil
}

// Start implements cluster.Platform.
func (Platform) Start(context.Context, sandbox.Sandbox, *cluster.Recipe) (cluster.Instance, error) {
	return instance{}, nil
}

// Repro implements cluster.Platform.
func (Platform) Repro(setup experiment.Setup, _, _ string) (cluster.Repro, error) {
	return cluster.Repro{
		Setup: setup, Needs: "No other Flink cluster may run on the machine, as it would hold the ports.",
		Preamble: "unset HADOOP_CLASSPATH # or the client might pick a YARN session",
	}, nil
}

type instance struct{}

func (instance) Ready() error                                     { return nil }
func (instance) Complete(step cluster.Step) cluster.Step          { return step }
func (instance) SessionID() string                                { return "" }
func (instance) Deployed() bool                                   { return false }
func (instance) Failure() *evidence.Failure                       { return nil }
func (instance) Collect(context.Context, cluster.Collector) error { return nil }
func (instance) Reset() error                                     { return errors.New("its daemons end only with their sandbox") }

var firstNumber = regexp.MustCompile(`\d+`)

func (instance) RESTPorts(r *cluster.Recipe) []int { return RESTPorts(r) }

// RESTPorts has every layer's port, since which one Flink takes is not for the harness to know.
func RESTPorts(r *cluster.Recipe) []int {
	const usual = 8081
	ports := []int{usual}
	for _, value := range slices.Concat(r.Setup.Values, r.Added) {
		port, err := strconv.Atoi(firstNumber.FindString(value.Text))
		if err == nil && slices.Contains([]string{"rest.port", "rest.bind-port", "web.port", "jobmanager.web.port"}, value.Key) {
			ports = append(ports, port)
		}
	}
	return ports
}
