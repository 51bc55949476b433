package scenarios

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/input/manifest"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

func (r *reader) containers(node *yaml.Node) *Containers {
	var containers Containers
	r.read(node, "containers", fields{
		"properties-on":  func(n *yaml.Node) { containers.PropertiesOn = choice(r, n, "container", "jobmanager", "taskmanager") },
		"read-only-conf": func(n *yaml.Node) { containers.ReadOnlyConf = r.truth(n) },
	})
	return &containers
}

func (r *reader) operator(node *yaml.Node) *Operator {
	var operator Operator
	r.read(node, "kubernetes-operator", fields{"mode": func(n *yaml.Node) { operator.Mode = choice(r, n, "mode of the operator", "native", "standalone") }})
	return &operator
}

// NeedsImage reports whether the scenario's processes have to start through an image's entrypoint.
func (s *Scenario) NeedsImage() bool {
	return s.Containers != nil || slices.ContainsFunc(s.Layers, func(given Given) bool {
		name, _ := setting.VariableFor(given.Key)
		return given.Layer == setting.Properties || given.Layer == setting.Env && setting.ImageVariables[cmp.Or(name, given.Key)] != ""
	})
}

// NeedsOperator reports whether the Kubernetes operator has to deploy the scenario's cluster.
func (s *Scenario) NeedsOperator() bool {
	return s.Operator != nil || slices.ContainsFunc(s.Layers, func(given Given) bool { return given.Layer.IsOfOperator() })
}

// deployment is the same for every step of an order, also for one that has lost the layer which called for it.
func (s *Scenario) deployment(mode experiment.Mode) experiment.Deployment {
	if !s.NeedsImage() && !s.NeedsOperator() {
		return experiment.Deployment{}
	}
	containers, operator := cmp.Or(s.Containers, &Containers{}), cmp.Or(s.Operator, &Operator{})
	return experiment.Deployment{
		Tool: experiment.ToolFor(mode, s.NeedsOperator()), FromImage: s.NeedsImage(),
		PropertiesOn: experiment.Role(containers.PropertiesOn), ReadOnlyConf: containers.ReadOnlyConf, OperatorMode: operator.Mode,
	}
}

// inManifest gives the key and the text that a value of the layer manifest competes with.
func (r *reading) inManifest(given Given) (key, text string) {
	key = given.Key
	for _, field := range manifest.Fields {
		if option, known := r.catalogue.Lookup(given.Key); field.Key == given.Key || known && field.Key == option.Key || strings.Join(field.Path, ".") == given.Key {
			return field.Key, field.Normalise(given.Value)
		}
	}
	if r.catalogue != nil {
		r.problems.add(given.At, "no field of a FlinkDeployment stands for %s; docs/containers.md lists those that do, and manifest-config takes any key", key)
	}
	return key, given.Value
}
