package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"flinklab/harness/input/standin"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/sandbox"
)

// instance is a running control plane with its node. It holds one cluster at a time.
type instance struct {
	life context.Context
	box  sandbox.Sandbox
	api  api
	node *node

	// ready is false from Start or Reset until the background work that they begin is done.
	ready atomic.Bool

	mutex     sync.Mutex
	processes []*cluster.Process
	rejection string
}

// Start implements cluster.Platform.
func (Platform) Start(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) (cluster.Instance, error) {
	return start(life, box, r)
}

func start(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) (*instance, error) {
	c, err := newCredentials()
	if err != nil {
		return nil, err
	}
	if err := box.Write(life, c.files()...); err != nil {
		return nil, err
	}
	k := &instance{life: life, box: box}
	// Requests end with the API server, and do not wait for it to come back.
	serving, stopServing := context.WithCancel(life)
	etcd, server := cluster.StartProcess(life, box, "etcd", "logs/etcd.log", sandbox.Command{Args: etcdCommand}), startAPIServer(life, box, k.rejected)
	k.processes = []*cluster.Process{etcd, server}
	go func() {
		<-server.Ended
		stopServing()
	}()
	k.api, err = newAPI(serving, box, c)
	if err != nil {
		return nil, err
	}
	k.node = newNode(life, box, k.api, c, r)
	if err := k.node.runner.Resolve(); err != nil {
		return nil, err
	}
	go k.finishStart()
	go sandbox.TrimLogs(life, box, evidence.LogEnd, container.LogDir)
	return k, nil
}

// finishStart starts the controllers and the node once the API server can take a cluster.
func (k *instance) finishStart() {
	// A Service can be made only when the server has set up its own.
	if !k.until(func() bool {
		return k.api.get(k.life, "/api/v1/namespaces/default/services/kubernetes", new(any)) == nil
	}) {
		return
	}
	controllers := append(slices.Clip(controllersCommand), controllersFor(k.node.recipe.Setup.Deployment.Tool))
	k.startProcess("the controller manager", "logs/kube-controller-manager.log", sandbox.Command{Args: controllers})
	go k.until(func() bool { k.node.watchPods(); return false })
	k.ready.Store(true)
}

// startProcess starts a process that has to stay up as long as the control plane.
func (k *instance) startProcess(title, log string, command sandbox.Command) *cluster.Process {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.processes = append(k.processes, cluster.StartProcess(k.life, k.box, title, log, command))
	return k.processes[len(k.processes)-1]
}

// until calls done again and again. It reports false if the sandbox ends first.
func (k *instance) until(done func() bool) bool { return until(k.life, done) }

func until(ctx context.Context, done func() bool) bool {
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(40 * time.Millisecond):
		}
	}
	return true
}

func (k *instance) rejected(message string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.rejection = cmp.Or(k.rejection, message)
}

func (k *instance) Ready() error {
	if !k.ready.Load() {
		return errors.New("the API server does not answer, or still has objects of the last cluster")
	}
	return nil
}

// Complete gives the step the sandbox's kubeconfig. Pods get the plugins that the step has.
func (k *instance) Complete(step cluster.Step) cluster.Step {
	k.node.setImageEnv(slices.DeleteFunc(slices.Clone(step.Env), func(variable string) bool {
		return !strings.HasPrefix(variable, "FLINK_PLUGINS_DIR=")
	}))
	step.Env = append(slices.Clip(step.Env), "KUBECONFIG="+standin.Kubeconfig)
	return step
}

// SessionID is well-formed before there is a session too, since the session's own script may read a file that holds it.
func (k *instance) SessionID() string {
	return cmp.Or(k.node.clusterID(), clusterID)
}

// Deployed is true where the API server does not tell, since only a refusal follows from false.
func (k *instance) Deployed() bool {
	if k.node.clusterID() != "" {
		return true
	}
	found, err := k.api.list(k.life, deployments)
	return err != nil || len(found) > 0
}

func (k *instance) RESTPorts(*cluster.Recipe) []int { return k.node.ports("rest") }

const rejectionLog = "logs/rejected-pod.log"

func (k *instance) Failure() *evidence.Failure {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, process := range k.processes {
		if failure := process.Failure(); failure != nil {
			failure.Refusal = false // The control plane is the harness's, not Flink's.
			return failure
		}
	}
	switch {
	case !k.ready.Load():
		return nil
	case k.rejection != "":
		return &evidence.Failure{What: "the API server rejected a pod", Refusal: true, Logs: []string{rejectionLog}}
	}
	return k.node.failure()
}

func (k *instance) Collect(ctx context.Context, to cluster.Collector) error {
	k.node.collect(to)
	k.mutex.Lock()
	processes, rejection := k.processes, k.rejection
	k.mutex.Unlock()
	if rejection != "" {
		to.SaveText(rejectionLog, rejection+"\n")
	}
	var err error
	if k.ready.Load() {
		err = k.saveObjects(ctx, to)
	}
	for _, process := range processes {
		to.SaveOutput(process)
		process.Output.Reset()
	}
	return err
}

// Reset starts to end the cluster. The control plane is ready again once it has no object of the cluster's, and no pod runs.
func (k *instance) Reset() error {
	k.ready.Store(false)
	go func() {
		if k.node.drain() != nil || !k.until(k.deleteObjects) {
			return // The wait for Ready ends the sandbox.
		}
		k.mutex.Lock()
		k.rejection = ""
		k.mutex.Unlock()
		k.node.reopen()
		k.ready.Store(true)
	}()
	return nil
}
