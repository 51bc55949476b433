package kubernetes

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"flinklab/harness/input/standin"
)

// variables resolves a container's own variables as a kubelet does: sources first, then the list in its order.
func (p *pod) variables(container corev1.Container) (map[string]string, error) {
	variables := map[string]string{}
	for _, source := range container.EnvFrom {
		var data map[string][]byte
		var err error
		if source.ConfigMapRef != nil {
			data, err = p.data(configMaps, source.ConfigMapRef.Name)
		} else {
			data, err = p.data(secrets, source.SecretRef.Name)
		}
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			variables[source.Prefix+name] = string(value)
		}
	}
	for _, variable := range container.Env {
		value := expand(variable.Value, variables)
		if variable.ValueFrom != nil {
			var err error
			value, err = p.resolve(*variable.ValueFrom, container)
			if err != nil {
				return nil, err
			}
		}
		variables[variable.Name] = value
	}
	return variables, nil
}

func (p *pod) resolve(source corev1.EnvVarSource, container corev1.Container) (string, error) {
	fromObject := func(kind resource, name, key string) (string, error) {
		data, err := p.data(kind, name)
		if value, found := data[key]; found {
			return string(value), nil
		}
		return standin.Placeholder, err
	}
	switch {
	case source.FieldRef != nil:
		return p.field(source.FieldRef.FieldPath), nil
	case source.ResourceFieldRef != nil:
		list, name, _ := strings.Cut(source.ResourceFieldRef.Resource, ".")
		amount := map[string]corev1.ResourceList{"requests": container.Resources.Requests, "limits": container.Resources.Limits}[list][corev1.ResourceName(name)]
		divisor := cmp.Or(source.ResourceFieldRef.Divisor.AsApproximateFloat64(), 1)
		return strconv.FormatFloat(math.Ceil(amount.AsApproximateFloat64()/divisor), 'f', 0, 64), nil
	case source.ConfigMapKeyRef != nil:
		return fromObject(configMaps, source.ConfigMapKeyRef.Name, source.ConfigMapKeyRef.Key)
	case source.SecretKeyRef != nil:
		return fromObject(secrets, source.SecretKeyRef.Name, source.SecretKeyRef.Key)
	}
	return standin.Placeholder, nil
}

// field is one of those that the API server lets a variable name.
func (p *pod) field(path string) string {
	if list, entry, isEntry := strings.Cut(strings.TrimSuffix(path, "']"), "['"); isEntry {
		return map[string]map[string]string{"metadata.labels": p.Labels, "metadata.annotations": p.Annotations}[list][entry]
	}
	if strings.HasPrefix(path, "status.podIP") {
		return p.address()
	} else if strings.HasPrefix(path, "status.") {
		return loopback
	}
	return map[string]string{
		"metadata.name": p.Name, "metadata.namespace": p.Namespace, "metadata.uid": string(p.UID),
		"spec.nodeName": cmp.Or(p.Spec.NodeName, nodeName), "spec.serviceAccountName": p.Spec.ServiceAccountName,
	}[path]
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces each $(NAME) that names a variable, and each $$ by $.
func expand(text string, variables map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, found := variables[match[2:len(match)-1]]; found {
			return value
		}
		return match
	})
}

// environment has the variables that a kubelet gives every container, and then the container's own.
func (p *pod) environment(variables map[string]string) []string {
	p.node.mutex.Lock()
	all := slices.Concat(p.node.imageEnv, []string{"HOSTNAME=" + p.Name, "KUBERNETES_SERVICE_HOST=" + loopback, "KUBERNETES_SERVICE_PORT=" + apiPort})
	p.node.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		all = append(all, name+"="+variables[name])
	}
	return all
}
