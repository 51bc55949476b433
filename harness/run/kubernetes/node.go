package kubernetes

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/sandbox"
)

// node stands in for a scheduler and a kubelet. It runs each pod that the API server has accepted, as processes of the sandbox.
type node struct {
	life        context.Context
	box         sandbox.Sandbox
	api         api
	credentials credentials
	recipe      *cluster.Recipe // the first in this sandbox

	mutex    sync.Mutex
	draining bool
	gone     map[types.UID]bool // the objects of earlier clusters
	imageEnv []string
	current
}

// current is what the node knows of the cluster that it runs.
type current struct {
	runner *container.Runner
	pods   []*pod
	logs   []*cluster.Process
	failed *evidence.Failure
}

func newNode(life context.Context, box sandbox.Sandbox, client api, c credentials, r *cluster.Recipe) *node {
	return &node{life: life, box: box, api: client, credentials: c, recipe: r, gone: map[types.UID]bool{}, current: current{runner: container.NewRunner(life, box, r)}}
}

// watchPods follows the API server until it ends the watch. A new watch starts with every pod that exists.
func (n *node) watchPods() {
	changes, err := n.api.Get().Resource("pods").Param("watch", "true").Watch(n.life)
	if err != nil {
		return
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		if object, isPod := change.Object.(*corev1.Pod); isPod {
			n.follow(object, change.Type == watch.Deleted || object.DeletionTimestamp != nil)
		}
	}
}

func (n *node) follow(object *corev1.Pod, deleted bool) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	// A controller may still make a pod for an owner that was deleted a moment ago.
	if n.draining || n.gone[object.UID] || slices.ContainsFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool { return n.gone[owner.UID] }) {
		return
	}
	switch at := slices.IndexFunc(n.pods, func(p *pod) bool { return p.UID == object.UID }); {
	case at >= 0 && deleted:
		n.pods[at].delete()
	case at < 0 && !deleted:
		n.pods = append(n.pods, startPod(n, object))
	}
}

// admit lets one pod of each role run. A second would want the same ports, on every address of the sandbox's.
func (n *node) admit(wanting *pod) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	number := 1
	for _, p := range n.pods {
		if p.isRunning() && p.role() == wanting.role() {
			return false
		}
		if p.number > 0 && p.role() == wanting.role() {
			number++
		}
	}
	wanting.number = number
	return true
}

// ports lists the ports with this name, of the pods that run.
func (n *node) ports(name string) []int {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var numbers []int
	for _, p := range n.pods {
		for _, port := range p.main().Ports {
			if port.Name == name && p.isRunning() {
				numbers = append(numbers, int(port.ContainerPort))
			}
		}
	}
	return numbers
}

// clusterID is empty until the cluster has a pod.
func (n *node) clusterID() string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if len(n.pods) == 0 {
		return ""
	}
	return n.pods[0].Labels["app"]
}

func (n *node) setImageEnv(variables []string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.imageEnv = variables
}

// fail keeps the first failure, since the others follow from it.
func (n *node) fail(failure *evidence.Failure) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.failed == nil && !n.draining {
		n.failed = failure
	}
}

func (n *node) failure() *evidence.Failure {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.failed == nil {
		return nil
	}
	return new(*n.failed)
}

func (n *node) collect(to cluster.Collector) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, process := range n.logs {
		to.SaveOutput(process)
	}
	n.runner.Collect(to)
}

// drain kills every pod and empties the volumes. The node then starts nothing until reopen.
func (n *node) drain() error {
	n.mutex.Lock()
	n.draining = true
	running := n.pods
	n.mutex.Unlock()
	for _, p := range running {
		p.kill()
	}
	for _, p := range running {
		<-p.ended
	}
	return n.runner.Shell(`for folder; do chmod -R u+w "$folder" && find "$folder" -mindepth 1 -delete || exit; done`, n.recipe.Folders...)
}

func (n *node) disown(object types.UID) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.gone[object] = true
}

func (n *node) reopen() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.draining, n.current = false, current{runner: container.NewRunner(n.life, n.box, n.recipe)}
}

// resolveServices makes the names of the Services resolve.
func (n *node) resolveServices(ctx context.Context, runner *container.Runner) error {
	found, err := n.api.list(ctx, services)
	var names []string
	for _, service := range found {
		inNamespace := service.GetName() + "." + service.GetNamespace()
		names = append(names, service.GetName(), inNamespace, inNamespace+".svc", inNamespace+".svc.cluster.local")
	}
	return errors.Join(err, runner.Resolve(names...))
}

// containerOf is the main container of a role, or nil while there is none.
func (n *node) containerOf(role experiment.Role) *container.Container {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, p := range n.pods {
		if p.role() == role && p.running != nil {
			return p.running
		}
	}
	return nil
}
