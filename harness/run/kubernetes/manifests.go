package kubernetes

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/run/standalone"
	"flinklab/harness/sandbox"
)

// Manifests is the platform on which a user's own Deployments and Jobs start a Standalone cluster.
type Manifests struct{ Platform }

// Compose takes the steps of a Standalone cluster, and makes them the commands of the user's pods.
func (Manifests) Compose(r *cluster.Recipe) error {
	preparePods(r)
	objects, err := objectsOf(r.Setup.Deployment)
	if err = errors.Join(err, standalone.Platform{}.Compose(r)); err != nil {
		return err
	}
	for _, step := range slices.Concat(r.Cluster.Steps, r.Job.Steps) {
		if c, hasOwn := r.Setup.Deployment.Containers[step.Role]; hasOwn {
			c.Command = standalone.CommandOf(c, step)
			setCommand(objects, step.Role, c)
		}
	}
	if r.Setup.Mode.Spec().Session {
		return addApplyStep(r, &r.Cluster, objects...)
	}
	return addApplyStep(r, &r.Job, objects...)
}

func setCommand(objects []object, role experiment.Role, c experiment.Container) {
	for _, o := range objects {
		pod := o.Object
		if template, has, _ := unstructured.NestedFieldNoCopy(pod, "spec", "template"); has {
			pod, _ = template.(map[string]any)
		}
		if its, _, _ := unstructured.NestedString(pod, "metadata", "annotations", experiment.RoleAnnotation); its != string(role) {
			continue
		}
		found, _, _ := unstructured.NestedFieldNoCopy(pod, "spec", "containers")
		containers, _ := found.([]any)
		for _, each := range containers {
			if fields, _ := each.(map[string]any); fields["name"] == c.Name {
				fields["command"], fields["args"] = c.Entrypoint, c.Command
			}
		}
	}
}

// Start implements cluster.Platform.
func (Manifests) Start(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) (cluster.Instance, error) {
	k, err := start(life, box, r)
	return standalonePods{&applier{instance: k}}, err
}

type standalonePods struct{ *applier }

func (standalonePods) RESTPorts(r *cluster.Recipe) []int { return standalone.RESTPorts(r) }

// Complete runs the client as the command of its own pod, or else in the JobManager's, as with kubectl exec.
func (s standalonePods) Complete(step cluster.Step) cluster.Step {
	if step.Objects != nil {
		return s.applier.Complete(step)
	}
	role := experiment.JobManager
	if _, hasOwn := s.node.recipe.Setup.Deployment.Containers[experiment.Client]; hasOwn {
		role = experiment.Client
	}
	step.Env = standalone.OwnVariables(step)
	step.In = sandbox.ExecFunc(func(ctx context.Context, command sandbox.Command) (int, error) {
		var c *container.Container
		if !until(ctx, func() bool { c = s.node.containerOf(role); return c != nil }) {
			return 0, ctx.Err()
		}
		if role == experiment.Client {
			command.Args = c.Words()
		}
		command.Args = c.InHome(command.Args)
		return c.Exec(ctx, command)
	})
	return step
}
