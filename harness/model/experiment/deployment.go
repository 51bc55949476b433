package experiment

import (
	"maps"
	"slices"

	"flinklab/harness/model/setting"
)

// Tool is what starts a cluster's containers in place of Flink's own scripts and client.
type Tool string

// The tools. With none, Flink's own scripts and client start the cluster.
const (
	ContainerEngine    Tool = "containers" // as for Compose and docker run
	PlainManifests     Tool = "manifests"
	KubernetesOperator Tool = "operator"
)

// Title names the tool in a sentence.
func (t Tool) Title() string {
	return map[Tool]string{ContainerEngine: "containers", PlainManifests: "plain manifests", KubernetesOperator: "the operator"}[t]
}

// Deployment says how a mode's processes come to run in containers.
type Deployment struct {
	Tool Tool `json:"tool,omitempty"`
	// FromImage means that the containers start from an image, through its entrypoint. Otherwise the release's scripts stand in.
	FromImage bool `json:"from_image,omitempty"`

	// PropertiesOn names the one container that gets a scenario's layer properties, if not both do.
	PropertiesOn Role `json:"properties_on,omitempty"`
	// ReadOnlyConf mounts a scenario's configuration folder read-only.
	ReadOnlyConf bool `json:"read_only_conf,omitempty"`
	// OperatorMode is the field spec.mode of a scenario's FlinkDeployment.
	OperatorMode string `json:"operator_mode,omitempty"`

	// OwnAddresses means that each of a user's containers has an address of its own. Otherwise every name stands for 127.0.0.1.
	OwnAddresses bool `json:"own_addresses,omitempty"`

	// The rest is a user's own. It may hold any secret, so it is never saved.

	// Containers has one for each role. Of a pod's, only the name, the image and the command count.
	Containers map[Role]Container `json:"-"`
	// Hosts are the names under which the containers know each other.
	Hosts []string `json:"-"`
	// Objects are those that Kubernetes is given, as JSON.
	Objects []string `json:"-"`
}

// IsUsed reports whether anything but the mode's own way starts the cluster.
func (d Deployment) IsUsed() bool { return d.Tool != "" || d.FromImage }

// Container is one container, as an engine is asked for it.
type Container struct {
	Name string
	// Image is the engine's name for it. If it is empty, the image is that of the Flink under test.
	Image string
	// Entrypoint is nil where the image's own counts.
	Entrypoint []string
	// Command is followed by the arguments of the process, unless it is AsTyped.
	Command   []string
	AsTyped   bool
	Env       []string
	Dir, User string
	Mounts    []Mount
	// Hosts are the names under which others find it. The first is its host name.
	Hosts []string
}

// Mount shows a volume in a container. The first mount of a volume fills it.
type Mount struct {
	Volume, SubPath string
	Target          string
	ReadOnly        bool
	// Host is the file or folder that the volume is a copy of, if any.
	Host string
	// Texts are files of the volume, by their paths in it. The path of a volume that is one file is empty.
	Texts map[string]string
}

// RoleAnnotation marks the pods of plain manifests, which need not have the labels that Flink gives its own.
const RoleAnnotation = "flinklab/role"

// Edited gives a copy in which each of the user's texts has passed through edit.
func (d Deployment) Edited(edit func(string) string) Deployment {
	each := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i := range texts {
			texts[i] = edit(texts[i])
		}
		return texts
	}
	d.Objects, d.Containers = each(d.Objects), maps.Clone(d.Containers)
	for role, c := range d.Containers {
		c.Entrypoint, c.Command, c.Env, c.Mounts = each(c.Entrypoint), each(c.Command), each(c.Env), slices.Clone(c.Mounts)
		for i, mount := range c.Mounts {
			c.Mounts[i].Texts = map[string]string{}
			for name, text := range mount.Texts {
				c.Mounts[i].Texts[name] = edit(text)
			}
		}
		d.Containers[role] = c
	}
	return d
}

// toolLayers lists, for each tool, the layers in which it differs from its mode.
var toolLayers = map[Tool]deliveries{
	ContainerEngine: {setting.ClientFile: Absent, setting.Set: Absent, setting.GatewaySession: Absent, setting.Statement: Absent},
	KubernetesOperator: {
		setting.Manifest: InManifest, setting.ManifestConfig: InManifest, setting.OperatorDefaults: InFile,
		setting.CLI: Absent, setting.Flag: Absent, setting.Session: Absent, setting.Deploy: Absent, setting.Set: Absent, setting.Env: Absent,
		setting.File: Absent, setting.ClientFile: Absent, setting.ClusterFile: Absent,
		setting.Request: Absent, setting.RequestConfig: Absent, setting.GatewaySession: Absent, setting.Statement: Absent,
	},
}

// delivery is how a layer reaches Flink, where the deployment decides that.
func (d Deployment) delivery(layer setting.Layer) (way Delivery, decides bool) {
	if layer == setting.Properties && d.FromImage {
		return InProperties, true
	}
	way, decides = toolLayers[d.Tool][layer]
	return way, decides
}

// ToolFor is the tool that starts a scenario's containers in a mode. Pods need none but the operator.
func ToolFor(mode Mode, withOperator bool) Tool {
	switch platform := mode.Spec().Platform; {
	case !platform.Scheduled:
		return ContainerEngine
	case platform.HasPods && withOperator:
		return KubernetesOperator
	}
	return ""
}

// ModeWith is the mode of a session, or of an application, that a tool starts.
func ModeWith(tool Tool, session bool) Mode {
	return ModesWhere(func(spec ModeSpec) bool {
		return spec.Session == session && spec.Platform.HasPods == (tool == KubernetesOperator) && spec.Platform.HasPods == spec.Platform.Scheduled
	})[0]
}
