package kubernetes

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"

	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/sandbox"
)

//go:embed container.sh
var containerScript string

// create makes one of the pod's containers. An init container has the programs of Flink's image in place of its own.
func (p *pod) create(wanted corev1.Container) (*container.Container, error) {
	variables, err := p.variables(wanted)
	if err != nil {
		return nil, err
	}
	expanded := func(words []string) (all []string) {
		for _, word := range words {
			all = append(all, expand(word, variables))
		}
		return all
	}
	own := p.node.recipe.Setup.Deployment.Containers[p.role()]
	spec := experiment.Container{
		Name: wanted.Name, Image: own.Image, Hosts: own.Hosts, Dir: wanted.WorkingDir, User: p.user(wanted),
		Entrypoint: expanded(wanted.Command), Command: expanded(wanted.Args), Env: p.environment(variables),
	}
	if spec.Mounts, err = p.mounts(wanted, variables); err != nil {
		return nil, err
	}
	// Flink makes its Services after the Deployment and before the ConfigMap, for which the mounts have waited.
	if err := p.node.resolveServices(p.wanted, p.runner); err != nil {
		return nil, err
	}
	return p.runner.Create(spec)
}

// user is empty where the image's own counts.
func (p *pod) user(wanted corev1.Container) string {
	var user, group *int64
	if context := p.Spec.SecurityContext; context != nil {
		user, group = context.RunAsUser, context.RunAsGroup
	}
	if context := wanted.SecurityContext; context != nil {
		user, group = cmp.Or(context.RunAsUser, user), cmp.Or(context.RunAsGroup, group)
	}
	if user == nil {
		return ""
	}
	return fmt.Sprintf("%d:%d", *user, *cmp.Or(group, user))
}

// start runs a container's command. The process is ended when the pod is deleted or killed, or when ctx ends.
func (p *pod) start(ctx context.Context, c *container.Container, title, log string) (*cluster.Process, error) {
	words := c.Words()
	if len(words) == 0 {
		return nil, errors.New("its container has no command")
	}
	input, signals := io.Pipe()
	process := cluster.StartProcess(p.node.life, c, title, log, sandbox.Command{Args: append([]string{"bash", "-c", containerScript, "container"}, words...), Stdin: input})
	p.node.mutex.Lock()
	p.node.logs = append(p.node.logs, process)
	p.node.mutex.Unlock()
	go func() {
		<-process.Ended
		_ = input.Close()
	}()
	go p.stopInTime(ctx, process, signals)
	return process, nil
}

func (p *pod) stopInTime(ctx context.Context, process *cluster.Process, signals io.WriteCloser) {
	defer func() { _ = signals.Close() }()
	select {
	case <-process.Ended:
		return
	case <-ctx.Done():
	}
	if p.alive.Err() == nil {
		_, _ = io.WriteString(signals, "TERM\n") // It may have ended just now.
	}
	select {
	case <-process.Ended:
	case <-p.alive.Done():
	case <-time.After(time.Duration(*p.Spec.TerminationGracePeriodSeconds) * time.Second):
	}
}
