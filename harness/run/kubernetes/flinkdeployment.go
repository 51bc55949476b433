package kubernetes

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flinklab/harness/input/manifest"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
)

const (
	flinkDeployment = manifest.FlinkDeployment
	flinkSessionJob = manifest.FlinkSessionJob
	parallelismKey  = "parallelism.default"
)

// Compose applies a FlinkDeployment, and for a session a FlinkSessionJob after it.
func (Operator) Compose(r *cluster.Recipe) error {
	preparePods(r)
	objects, err := objectsOf(r.Setup.Deployment)
	if err != nil {
		return err
	}
	find := func(kind string) int {
		return slices.IndexFunc(objects, func(o object) bool { return o.GetKind() == kind })
	}
	if r.Setup.Job().Composed {
		objects = append(objects, newResource(flinkDeployment, "default"))
	}
	deployment := objects[find(flinkDeployment)]
	session, owner := r.Setup.Mode.Spec().Session, deployment
	if at := find(flinkSessionJob); at >= 0 {
		owner = objects[at]
		objects = slices.Delete(objects, at, at+1)
	} else if session {
		owner = newResource(flinkSessionJob, deployment.GetNamespace())
		set(owner, deployment.GetName(), "deploymentName")
	}
	if r.Setup.Job().Composed {
		if err := addScenario(r, deployment, owner); err != nil {
			return err
		}
	}
	aimJob(r, owner)
	if !session {
		return addApplyStep(r, &r.Job, objects...)
	}
	return errors.Join(addApplyStep(r, &r.Cluster, objects...), addApplyStep(r, &r.Job, owner))
}

func newResource(kind, namespace string) object {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "flink.apache.org/v1beta1", "kind": kind, "metadata": map[string]any{"name": clusterID, "namespace": namespace},
	}}
}

// set writes a field of a resource's spec. Where a user's field on the way is no mapping, the API server will say so.
func set(o object, value any, fields ...string) {
	if outer, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", fields[0]); outer == nil {
		unstructured.RemoveNestedField(o.Object, "spec", fields[0]) // It may be null.
	}
	_ = unstructured.SetNestedField(o.Object, value, append([]string{"spec"}, fields...)...)
}

// aimJob names the jar that the sandbox has, unless the user's own is in the image.
func aimJob(r *cluster.Recipe, owner object) {
	scheme := cluster.InImage
	if owner.GetKind() == flinkSessionJob {
		scheme = "file://" // The operator fetches it, and uploads it to the session.
	}
	switch class, arg := r.TestJob(); {
	case class != "":
		set(owner, scheme+kit.JobJar, "job", "jarURI")
		set(owner, class, "job", "entryClass")
		set(owner, []any{arg}, "job", "args")
	case !r.Setup.Job().NamedInArgs:
		set(owner, scheme+cluster.OwnJar, "job", "jarURI")
	}
}

// addScenario writes a scenario's layers into its resources. The job's fields go to the one that has the job.
func addScenario(r *cluster.Recipe, deployment, owner object) error {
	version := r.Kit.Flink.Version
	set(deployment, fmt.Sprintf("v%d_%d", version.Major(), version.Minor()), "flinkVersion")
	set(deployment, "default", "serviceAccount")
	if mode := r.Setup.Deployment.OperatorMode; mode != "" {
		set(deployment, mode, "mode")
	}
	// The operator refuses a job with no parallelism, and its standalone mode asks for -1 cores unless it is given some.
	if !r.Names(parallelismKey) {
		r.Harness[parallelismKey] = "1"
		set(owner, int64(1), "job", "parallelism")
	}
	if r.Setup.Deployment.OperatorMode == "standalone" {
		r.Harness[podtemplate.Place{Kind: podtemplate.CPU, Role: experiment.TaskManager}.Key()] = "1"
	}
	for _, role := range podtemplate.Roles {
		set(deployment, map[string]any{}, manifest.SpecOf(role), "resource")
		if !hasTemplates(r.Setup) {
			continue
		}
		var template map[string]any
		text, err := templateOf(r, role)
		if err = errors.Join(err, yaml.Unmarshal(text, &template)); err != nil {
			return err
		}
		deployment.Object["spec"].(map[string]any)[manifest.SpecOf(role)].(map[string]any)["podTemplate"] = template
	}
	for _, value := range r.Setup.ToGive(setting.ManifestConfig) {
		set(deployment, value.Text, "flinkConfiguration", value.Key)
	}
	for _, value := range r.Setup.ToGive(setting.Manifest) {
		field, _ := manifest.FieldFor(value.Key) // The scenario has been checked.
		target := deployment
		if field.Path[0] == "job" {
			target = owner
		}
		set(target, field.Typed(value.Text), field.Path...)
	}
	return nil
}
