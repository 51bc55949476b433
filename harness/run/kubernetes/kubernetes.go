// Package kubernetes is the platform Kubernetes: a real control plane, and a node that stands in for a kubelet.
package kubernetes

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/dist"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/sandbox"
)

// Platform implements cluster.Platform.
type Platform struct{}

const (
	programsDir  = "/opt/kubernetes"
	namespaceKey = "kubernetes.namespace"
	clusterID    = "flinklab"
)

// Preflight implements cluster.Platform.
func (Platform) Preflight(store dist.Store) error {
	_, err := store.CheckKubernetes(context.Background())
	return err
}

// Equip adds the programs of the control plane.
func (Platform) Equip(ctx context.Context, workshop kit.Workshop, k *kit.Kit) error {
	if _, equipped := k.Addons[experiment.Kubernetes.Name]; equipped { // for another tool
		return nil
	}
	if err := container.CheckJava(k); err != nil {
		return err
	}
	programs, err := workshop.Store.Kubernetes(ctx)
	if err != nil {
		return err
	}
	k.Mount(programs, programsDir)
	tried, err := workshop.Make(ctx, k, "kubernetes-version", "Trying the programs of Kubernetes", []string{programs.Digest}, func(b kit.Bench) error {
		return b.SaveOutput("version", programsDir+"/kube-apiserver", "--version")
	})
	if err != nil {
		return err
	}
	version, err := os.ReadFile(filepath.Join(tried.Dir, "version"))
	k.Addons[experiment.Kubernetes.Name] = kit.Addon{
		Name: "kubernetes", Version: strings.TrimPrefix(strings.TrimSpace(string(version)), "Kubernetes v"), Dir: programs.Dir, Classes: clientClasses,
	}
	return err
}

// clientClasses are those that the rehearsals do not reach, but real clusters load.
var clientClasses = regexp.MustCompile(`^org\.apache\.flink\.kubernetes\.([a-zA-Z]\w*[^.]*$|(artifact|cli|configuration|entrypoint|executors|kubeclient|taskmanager|utils)\.|shaded\.(` +
	`okhttp3|okio|org\.snakeyaml|com\.fasterxml\.jackson\.(core|databind|dataformat|annotation|datatype)|io\.fabric8\.kubernetes\.(client|internal|model|api\.builder)` +
	`)\.|shaded\.io\.fabric8\.kubernetes\.api\.model\.(apps\.Deployment)?[^.]*$)`)

// Compose submits through bin/flink. A session is started first.
func (Platform) Compose(r *cluster.Recipe) error {
	spec := r.Setup.Mode.Spec()
	preparePods(r)
	if r.Setup.Job().Composed {
		r.Harness[spec.Platform.SessionKey] = clusterID
	}
	if spec.Session {
		forSession, forClient := sharedNamespace(r)
		r.Cluster.Steps = []cluster.Step{r.Step(experiment.Session, spec.ClusterScripts[0], append(forSession, r.ClusterArgs(experiment.Session)...)...)}
		r.AddClient("run", spec.Target, append(forClient, "-D"+spec.Platform.SessionKey+"="+cluster.SessionID)...)
	} else {
		r.AddClient(r.Kit.Release.ApplicationAction(), spec.Target)
	}
	return addTemplates(r)
}

func preparePods(r *cluster.Recipe) {
	how := "without its image"
	if r.Setup.Deployment.FromImage {
		how = "from an image that is at hand"
	}
	r.Tuning = append(r.Tuning, "Kubernetes: a node of flinklab's runs each pod "+how+", and enforces no limit")
	container.Prepare(r, mountPathsOf(r.Setup))
}

// sharedNamespace gives the namespace that one of a session's two commands names to the other, where flinklab writes that one.
func sharedNamespace(r *cluster.Recipe) (forSession, forClient []string) {
	job := r.Setup.Job()
	_, hasSessionCommand := job.ClusterArgs[experiment.Session]
	for _, value := range r.Setup.Values {
		onSession := r.Setup.Delivery(value.Layer) == experiment.ToClusterCommand || value.Layer == setting.ClusterFile
		switch arg := []string{"-D" + namespaceKey + "=" + value.Text}; {
		case value.Key != namespaceKey:
		case onSession:
			forClient = arg
		case !hasSessionCommand && (value.Layer == setting.CLI || value.Layer == setting.ClientFile):
			forSession = arg
		}
	}
	if forSession != nil && forClient != nil {
		return nil, nil
	}
	return forSession, forClient
}

// addTemplates writes the layer pod-template. A user's own templates are among the copies of their files.
func addTemplates(r *cluster.Recipe) error {
	if !r.Setup.Job().Composed || !hasTemplates(r.Setup) {
		return nil
	}
	for _, role := range podtemplate.Roles {
		text, err := templateOf(r, role)
		if err != nil {
			return err
		}
		file := sandbox.File{Path: cluster.StageDirs[0] + "/conf/" + podtemplate.NameFor(role), Content: text}
		r.Cluster.Files = append(r.Cluster.Files, file)
		r.Harness[podtemplate.FileKey+"."+string(role)] = file.Path
	}
	return nil
}

func hasTemplates(setup experiment.Setup) bool {
	return slices.Contains(setup.Layers(), setting.PodTemplate) || slices.Contains(setup.Layers(), setting.Properties)
}

// templateOf is the template of one of a scenario's pods, with the layer properties as a variable.
func templateOf(r *cluster.Recipe, role experiment.Role) ([]byte, error) {
	values := r.Setup.Delivered(experiment.InPodTemplate)
	if properties := r.Properties(role); properties != "" {
		values = append(values, experiment.Value{Key: podtemplate.Place{Kind: podtemplate.Variable, Role: role, Name: setting.PropertiesVariable}.Key(), Text: properties})
	}
	return podtemplate.Render(podtemplate.For(role, r.Setup.Files), role, values)
}
