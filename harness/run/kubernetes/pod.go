package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/container"
)

const nodeName = "flinklab"

// pod is one pod on the node.
type pod struct {
	*corev1.Pod
	node   *node
	runner *container.Runner
	// running is the main container, once it has been created. The node's mutex guards it.
	running *container.Container
	// number counts the pods of its role that were let run, from 1. The node's mutex guards it.
	number int

	// wanted ends when the pod is deleted, and alive when its processes are to be killed at once.
	wanted, alive context.Context
	delete, kill  context.CancelFunc
	ended         chan struct{}
}

func startPod(n *node, object *corev1.Pod) *pod {
	p := &pod{Pod: object.DeepCopy(), node: n, runner: n.runner, ended: make(chan struct{})}
	p.alive, p.kill = context.WithCancel(n.life)
	p.wanted, p.delete = context.WithCancel(p.alive)
	go func() {
		defer close(p.ended)
		p.report(p.run())
	}()
	return p
}

func (p *pod) role() experiment.Role {
	return experiment.Role(cmp.Or(p.Annotations[experiment.RoleAnnotation], p.Labels["component"]))
}

func (p *pod) address() string { return p.node.recipe.Setup.Deployment.AddressOf(p.role()) }

func (p *pod) isRunning() bool {
	select {
	case <-p.ended:
		return false
	default:
		return p.number > 0
	}
}

// main is the container that Flink runs in.
func (p *pod) main() corev1.Container {
	name := cmp.Or(p.node.recipe.Setup.Deployment.Containers[p.role()].Name, podtemplate.MainContainer)
	at := slices.IndexFunc(p.Spec.Containers, func(c corev1.Container) bool { return c.Name == name })
	return p.Spec.Containers[max(0, at)]
}

func (p *pod) log() string {
	if p.role() == experiment.JobManager && p.number == 1 {
		return evidence.JobManagerLog
	}
	return fmt.Sprintf("logs/%s-%d.log", evidence.Slug(string(p.role())), p.number)
}

// run runs the init containers, one after another, and then the main container until it ends.
func (p *pod) run() error {
	if !until(p.wanted, func() bool { return p.node.admit(p) }) {
		return nil
	}
	binding := corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: p.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: nodeName}}
	if p.Spec.NodeName == "" {
		if err := onPod(p.node.api.Post(), p.Pod).SubResource("binding").Body(&binding).Do(p.wanted).Error(); err != nil {
			return err
		}
	}
	p.noteWhatIsIgnored()
	for _, container := range p.Spec.InitContainers {
		if err := p.runInit(container); err != nil {
			return err
		}
	}
	main, err := p.create(p.main())
	if err != nil {
		return err
	}
	p.node.mutex.Lock()
	p.running = main
	p.node.mutex.Unlock()
	if p.role() == experiment.Client { // Its command is a step, which runs when the cluster is up.
		<-p.wanted.Done()
		return nil
	}
	process, err := p.start(p.wanted, main, p.role().Title()+"'s pod", p.log())
	if err != nil {
		return err
	}
	p.setPhase(corev1.PodRunning)
	<-process.Ended
	return process.Failure()
}

// needsOutside matches what a program prints for want of its own image, its rights, or a network.
var needsOutside = regexp.MustCompile(`(?i): (command )?not found|No such file or directory|Read-only file system|` +
	`resolve host|name resolution|Name or service not known|bad address|Network is unreachable|Operation not permitted|changing (ownership|group) of`)

// initTime is how long an init container may take. One that waits for another service would wait for ever.
const initTime = 10 * time.Second

func (p *pod) runInit(container corev1.Container) error {
	if len(container.Command) == 0 || container.RestartPolicy != nil {
		p.runner.Note("the init container %s is a sidecar, or runs its image's entrypoint, and was not started", container.Name)
		return nil
	}
	log := strings.TrimSuffix(p.log(), ".log") + "-" + container.Name + ".log"
	created, err := p.create(container)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(p.wanted, initTime)
	defer cancel()
	process, err := p.start(limited, created, "the init container "+container.Name+" of "+p.role().Title()+"'s pod", log)
	if err != nil {
		return err
	}
	<-process.Ended
	output, _ := process.Output.Text()
	switch {
	case process.Succeeded():
		return created.Close()
	case limited.Err() != nil:
		p.runner.Note("the init container %s had not ended after %s, and the pod went on without it", container.Name, initTime)
		return created.Close()
	case needsOutside.Match(output):
		p.runner.Note("the init container %s failed for want of its image, its rights or a network, as its log suggests, and the pod went on without it", container.Name)
		return created.Close()
	}
	// The sandbox's programs stand in for those of its image, so this is no answer of Flink's.
	failure := process.Failure()
	failure.Refusal = false
	return failure
}

func (p *pod) noteWhatIsIgnored() {
	for _, container := range p.Spec.Containers {
		if container.Name != p.main().Name {
			p.runner.Note("the sidecar %s was not started", container.Name)
		}
	}
	// A user's manifests have a line for each of these, and the operator adds a probe of its own.
	if main := p.main(); p.node.recipe.Setup.Deployment.Tool == "" && (cmp.Or(main.LivenessProbe, main.ReadinessProbe, main.StartupProbe) != nil || main.Lifecycle != nil) {
		p.runner.Note("probes and lifecycle hooks were not run")
	}
}

// report tells the harness and the API server how the pod has ended.
func (p *pod) report(err error) {
	if p.alive.Err() != nil {
		return
	}
	failure, isFailure := errors.AsType[*evidence.Failure](err)
	switch deleted := p.wanted.Err() != nil; {
	case deleted && p.node.recipe.Setup.Deployment.Tool == experiment.KubernetesOperator: // The resource's status will say why.
	case deleted && p.role() == experiment.JobManager && p.number > 0:
		p.node.fail(&evidence.Failure{What: "Flink deleted the JobManager's pod", Refusal: true, Logs: []string{p.log()}})
	case deleted: // Flink gives back a TaskManager that it has no use for.
	case isFailure:
		p.node.fail(failure)
	default:
		p.node.fail(&evidence.Failure{What: fmt.Sprintf("the node could not start %s's pod: %v", p.role().Title(), err)})
	}
	if p.wanted.Err() == nil {
		p.setPhase(corev1.PodFailed)
		return
	}
	onPod(p.node.api.Delete(), p.Pod).Body(&metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &p.UID}}).Do(p.alive)
}

// setPhase gives no error, since a pod that is gone needs no status, and an API server that is gone shows elsewhere.
func (p *pod) setPhase(phase corev1.PodPhase) {
	ready := corev1.ConditionFalse
	if phase == corev1.PodRunning {
		ready = corev1.ConditionTrue
	}
	patch, _ := json.Marshal(map[string]corev1.PodStatus{"status": { // plain data always encodes
		Phase: phase, HostIP: loopback, PodIP: p.address(),
		Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionTrue}, {Type: corev1.PodReady, Status: ready}},
	}})
	onPod(p.node.api.Patch(types.MergePatchType), p.Pod).SubResource("status").Body(patch).Do(p.alive)
}
