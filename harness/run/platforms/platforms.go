// Package platforms finds the platform of a mode. It is the only package that names them.
package platforms

import (
	"fmt"
	"maps"
	"slices"

	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/kubernetes"
	"flinklab/harness/run/standalone"
	"flinklab/harness/run/yarn"
)

var all = map[*experiment.Platform]cluster.Platform{
	experiment.Standalone: standalone.Platform{}, experiment.YARN: yarn.Platform{}, experiment.Kubernetes: kubernetes.Platform{},
}

var ofTools = map[experiment.Tool]cluster.Platform{
	experiment.ContainerEngine: standalone.InContainers{}, experiment.PlainManifests: kubernetes.Manifests{}, experiment.KubernetesOperator: kubernetes.Operator{},
}

// For is the platform of a setup: that of its tool, or else that of its mode. It is nil for an unknown mode.
func For(setup experiment.Setup) cluster.Platform {
	if platform, hasTool := ofTools[setup.Deployment.Tool]; hasTool {
		return platform
	}
	return all[setup.Mode.Spec().Platform]
}

// Of lists the platforms of some modes, each once, and always in the same order.
func Of(modes ...experiment.Mode) []cluster.Platform {
	var found []cluster.Platform
	for _, mode := range experiment.Modes {
		if platform := all[mode.Spec().Platform]; slices.Contains(modes, mode) && !slices.Contains(found, platform) {
			found = append(found, platform)
		}
	}
	return found
}

// NewRecipe works out a submission on the platform of its mode.
func NewRecipe(k *kit.Kit, setup experiment.Setup, stock bool) (*cluster.Recipe, error) {
	platform := For(setup)
	if platform == nil {
		return nil, fmt.Errorf("there is no mode %q", setup.Mode)
	}
	return cluster.NewRecipe(platform, k, setup, stock)
}

// Sorted puts platforms into one order, so that the same ones always make the same image.
func Sorted(some []cluster.Platform) []cluster.Platform {
	ordered := Of(experiment.Modes...)
	for _, tool := range slices.Sorted(maps.Keys(ofTools)) {
		ordered = append(ordered, ofTools[tool])
	}
	return slices.DeleteFunc(ordered, func(platform cluster.Platform) bool { return !slices.Contains(some, platform) })
}
