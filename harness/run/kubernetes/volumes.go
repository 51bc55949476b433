package kubernetes

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
)

const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// flinksMountPaths are where Flink itself puts volumes.
var flinksMountPaths = []string{
	kit.FlinkHome + "/conf", kit.FlinkHome + "/pod-template", kit.FlinkHome + "/artifacts", "/opt/kerberos/kerberos-keytab", serviceAccountDir,
}

// mountPathsOf lists where the pods of a setup will have volumes.
func mountPathsOf(setup experiment.Setup) []string {
	mountPaths := slices.Clone(flinksMountPaths)
	for _, value := range setup.Values {
		switch value.Key {
		case "kubernetes.flink.conf.dir", "user.artifacts.base-dir":
			mountPaths = append(mountPaths, value.Text)
		case "kubernetes.secrets":
			for entry := range strings.SplitSeq(setting.Option{Type: setting.Map}.Canonical(value.Text), ",") {
				_, mountPath, _ := strings.Cut(entry, ":")
				mountPaths = append(mountPaths, mountPath)
			}
		}
	}
	for _, file := range setup.Files {
		if file.Layer == setting.PodTemplate {
			template, _ := podtemplate.Parse(file.Name, file.Text) // It was checked as it was read.
			mountPaths = append(mountPaths, template.MountPaths...)
		}
	}
	for _, object := range setup.Deployment.Objects {
		for _, found := range gjson.Get(object, "@dig:mountPath").Array() {
			mountPaths = append(mountPaths, found.String())
		}
	}
	return mountPaths
}

// madeByFlink matches the objects that Flink creates a moment after the Deployment that names them.
var madeByFlink = regexp.MustCompile(`^(flink-config|pod-template|hadoop-config|kerberos-keytab|kerberos-krb5conf)-`)

// data reads a ConfigMap or a Secret. One of the user's own cluster is not there, and counts as empty.
func (p *pod) data(kind resource, name string) (map[string][]byte, error) {
	var configMap corev1.ConfigMap
	var secret corev1.Secret
	into := map[resource]any{configMaps: &configMap, secrets: &secret}[kind]
	isComing := madeByFlink.ReplaceAllString(name, "") == p.Labels["app"] && name != p.Labels["app"]
	// Only its configuration is sure to come. The user may have an object of their own that is named like the others.
	deadline := time.Now().Add(patience)
	var err error
	until(p.wanted, func() bool {
		isComing = isComing && (strings.HasPrefix(name, "flink-config-") || time.Now().Before(deadline))
		err = p.node.api.get(p.wanted, path.Join(kind.group, "namespaces", p.Namespace, kind.name, name), into)
		return !isComing || !apierrors.IsNotFound(err)
	})
	if apierrors.IsNotFound(err) && !isComing {
		p.runner.Note("%s/%s is not in the sandbox, so it counts as empty, and a variable from it has a placeholder", kind.name, name)
		return nil, nil
	}
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	maps.Copy(data, configMap.BinaryData)
	for key, text := range configMap.Data {
		data[key] = []byte(text)
	}
	return data, err
}

// mounts gives a container its volumes and its service account.
func (p *pod) mounts(wanted corev1.Container, variables map[string]string) ([]experiment.Mount, error) {
	credentials := p.node.credentials
	mounts := []experiment.Mount{{Volume: string(p.UID), Target: serviceAccountDir, ReadOnly: true, Texts: map[string]string{
		"token": credentials.token, "ca.crt": string(credentials.certificate), "namespace": p.Namespace,
	}}}
	for _, at := range wanted.VolumeMounts {
		mount := experiment.Mount{
			Volume: string(p.UID) + "/" + at.Name, SubPath: at.SubPath + expand(at.SubPathExpr, variables), Target: at.MountPath, ReadOnly: at.ReadOnly, Texts: map[string]string{},
		}
		for _, volume := range p.Spec.Volumes {
			if volume.Name != at.Name {
				continue
			}
			if err := p.fill(&mount, volume); err != nil {
				return nil, err
			}
		}
		mounts = append(mounts, mount)
	}
	return mounts, nil
}

func (p *pod) fill(mount *experiment.Mount, volume corev1.Volume) error {
	add := func(kind resource, name string, items []corev1.KeyToPath) error {
		data, err := p.data(kind, name)
		for key, content := range data {
			at := slices.IndexFunc(items, func(item corev1.KeyToPath) bool { return item.Key == key })
			if at >= 0 {
				key = items[at].Path
			}
			if at >= 0 || len(items) == 0 {
				mount.Texts[key] = string(content)
			}
		}
		mount.ReadOnly = true
		return err
	}
	switch {
	case volume.ConfigMap != nil:
		return add(configMaps, volume.ConfigMap.Name, volume.ConfigMap.Items)
	case volume.Secret != nil:
		return add(secrets, volume.Secret.SecretName, volume.Secret.Items)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.ConfigMap == nil {
				continue
			}
			if err := add(configMaps, source.ConfigMap.Name, source.ConfigMap.Items); err != nil {
				return err
			}
		}
	case volume.EmptyDir == nil:
		p.runner.Note("the volume %s is storage of your cluster's, so an empty folder stands in", volume.Name)
	}
	return nil
}
