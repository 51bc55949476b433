package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"flinklab/harness/sandbox"
)

// tunnelScript joins its standard streams to the API server once that listens. A sandbox has no port that the host could reach.
const tunnelScript = `until exec 3<>/dev/tcp/` + loopback + `/` + apiPort + `; do sleep 0.05; done 2>/dev/null
cat <&0 >&3 &
exec cat <&3`

// api is a client of the API server. It knows only the core types, which keeps the command small.
type api struct{ *rest.RESTClient }

func init() { klog.SetLogger(klog.Logger{}) } // client-go would log among the progress lines

func newAPI(life context.Context, box sandbox.Sandbox, c credentials) (api, error) {
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return api{}, err
	}
	client, err := rest.RESTClientFor(&rest.Config{
		Host: net.JoinHostPort(loopback, apiPort), APIPath: "/api", BearerToken: c.token, TLSClientConfig: rest.TLSClientConfig{CAData: c.certificate},
		ContentConfig: rest.ContentConfig{GroupVersion: &corev1.SchemeGroupVersion, NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion()},
		QPS:           -1,
		Dial: func(context.Context, string, string) (net.Conn, error) {
			if life.Err() != nil {
				return nil, errors.New("it has ended")
			}
			near, far := net.Pipe()
			go func() {
				_, _ = box.Exec(life, sandbox.Command{Args: []string{"bash", "-c", tunnelScript}, Stdin: far, Stdout: far}) // the request reports it
				_ = far.Close()
			}()
			return near, nil
		},
	})
	return api{client}, err
}

// patience is how long one request may take.
const patience = 15 * time.Second

// get reads the object or the list at a path.
func (a api) get(ctx context.Context, path string, into any) error {
	body, err := a.Get().AbsPath(path).Timeout(patience).DoRaw(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// onPod aims a request at a pod.
func onPod(request *rest.Request, pod *corev1.Pod) *rest.Request {
	return request.Namespace(pod.Namespace).Resource("pods").Name(pod.Name).Timeout(patience)
}
