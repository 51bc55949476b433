package kubernetes

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

const (
	stateDir = sandbox.Work + "/kubernetes"
	loopback = experiment.Loopback
	apiPort  = "6443"
)

// credentials are made for one sandbox.
type credentials struct {
	token                        string
	certificate, key, signingKey []byte
}

func newCredentials() (c credentials, err error) {
	c.token = rand.Text()
	c.certificate, c.key, err = cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return c, err
	}
	c.signingKey, err = keyutil.MakeEllipticPrivateKeyPEM()
	return c, err
}

const kubeconfigText = `apiVersion: v1
kind: Config
current-context: %[1]s
clusters: [{name: %[1]s, cluster: {server: "https://%[2]s", certificate-authority: %[3]s/server.crt}}]
users: [{name: %[1]s, user: {token: %[4]s}}]
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}]
`

// auditPolicy has the API server tell of each pod that it is asked to create. Flink only logs a rejection, and asks again.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, verbs: [create], resources: [{group: "", resources: [pods]}]}]
`

func (c credentials) files() []sandbox.File {
	return []sandbox.File{
		{Path: stateDir + "/server.crt", Content: c.certificate},
		{Path: stateDir + "/server.key", Content: c.key},
		{Path: stateDir + "/signing.key", Content: c.signingKey},
		{Path: stateDir + "/tokens.csv", Content: []byte(c.token + ",admin,admin,system:masters\n")},
		{Path: stateDir + "/audit.yaml", Content: []byte(auditPolicy)},
		{Path: standin.Kubeconfig, Content: fmt.Appendf(nil, kubeconfigText, standin.KubeContext, net.JoinHostPort(loopback, apiPort), stateDir, c.token)},
	}
}

var (
	etcdCommand = strings.Fields(programsDir + `/etcd --data-dir=` + stateDir + `/etcd --unsafe-no-fsync --heartbeat-interval=10 --election-timeout=50
		--listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379 --listen-peer-urls=http://127.0.0.1:2380`)

	// An etcd 3.4 cannot tell a watch of its progress, which the watch cache and WatchList need.
	// Namespaces appear as they are used. The service accounts and classes that a pod names need not exist.
	apiServerCommand = strings.Fields(programsDir + `/kube-apiserver --etcd-servers=http://127.0.0.1:2379 --watch-cache=false --feature-gates=AllBeta=false
		--bind-address=` + loopback + ` --advertise-address=` + loopback + ` --secure-port=` + apiPort + ` --endpoint-reconciler-type=none
		--tls-cert-file=` + stateDir + `/server.crt --tls-private-key-file=` + stateDir + `/server.key --token-auth-file=` + stateDir + `/tokens.csv
		--service-account-key-file=` + stateDir + `/signing.key --service-account-signing-key-file=` + stateDir + `/signing.key
		--service-account-issuer=https://kubernetes.default.svc --service-cluster-ip-range=10.0.0.0/24 --allow-privileged
		--enable-admission-plugins=NamespaceAutoProvision --disable-admission-plugins=NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass
		--enable-priority-and-fairness=false --profiling=false --audit-policy-file=` + stateDir + `/audit.yaml --audit-log-path=-`)

	controllersCommand = strings.Fields(programsDir + `/kube-controller-manager --kubeconfig=` + standin.Kubeconfig + `
		--leader-elect=false --secure-port=0 --feature-gates=AllBeta=false --kube-api-qps=1000 --kube-api-burst=1000`)
)

// controllersFor lists the controllers that make the pods of a tool.
func controllersFor(tool experiment.Tool) string {
	if tool == experiment.PlainManifests {
		return "--controllers=deployment,replicaset,statefulset,job,garbagecollector"
	}
	return "--controllers=deployment,replicaset,garbagecollector"
}

// followAudit passes on the API server's words on each pod that it rejects.
func followAudit(log io.Reader, rejected func(message string)) {
	lines := bufio.NewReader(log)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		status := gjson.Get(line, "responseStatus")
		if code := status.Get("code").Int(); code == http.StatusBadRequest || code == http.StatusUnprocessableEntity {
			rejected(status.Get("message").String())
		}
	}
}

func startAPIServer(life context.Context, box sandbox.Sandbox, rejected func(message string)) *cluster.Process {
	audit, stdout := io.Pipe()
	server := cluster.StartProcess(life, box, "the API server", "logs/kube-apiserver.log", sandbox.Command{Args: apiServerCommand, Stdout: stdout})
	go followAudit(audit, rejected)
	go func() {
		<-server.Ended
		_ = stdout.Close()
	}()
	return server
}
