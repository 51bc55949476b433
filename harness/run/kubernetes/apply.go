package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

type object = *unstructured.Unstructured

// objectsOf parses a user's objects. One without a namespace is in the default one.
func objectsOf(deployment experiment.Deployment) ([]object, error) {
	var objects []object
	for _, text := range deployment.Objects {
		parsed := &unstructured.Unstructured{}
		if err := parsed.UnmarshalJSON([]byte(text)); err != nil {
			return nil, errors.New("an object of the manifests has no kind, or is no mapping") // The parser's message quotes it.
		}
		parsed.SetNamespace(cmp.Or(parsed.GetNamespace(), "default"))
		objects = append(objects, parsed)
	}
	return objects, nil
}

func nameOf(o object) string { return o.GetKind() + "/" + o.GetName() }

// collectionOf is where the API server keeps the objects of a kind. Every kind that is applied has a regular plural.
func collectionOf(o object) string {
	group := path.Join("/apis", o.GetAPIVersion())
	if !strings.Contains(o.GetAPIVersion(), "/") {
		group = path.Join("/api", o.GetAPIVersion())
	}
	return path.Join(group, "namespaces", o.GetNamespace(), strings.ToLower(o.GetKind())+"s")
}

const applyCommand = "apply"

// addApplyStep adds to a stage the step that creates these objects. It takes the place of a session's script or of a client.
func addApplyStep(r *cluster.Recipe, stage *cluster.Stage, objects ...object) error {
	step := cluster.Step{Role: experiment.Client, Args: []string{applyCommand}}
	if stage == &r.Cluster {
		step.Role = experiment.Session
	}
	for _, o := range objects {
		text, err := o.MarshalJSON()
		if err != nil {
			return err
		}
		step.Args, step.Objects = append(step.Args, nameOf(o)), append(step.Objects, string(text))
	}
	stage.Steps = []cluster.Step{step}
	return nil
}

// applier is a control plane whose cluster comes from objects, and not from Flink's client.
type applier struct {
	*instance
	// settle waits for what becomes of an object that has been created. An error of the type refusal is an answer.
	settle   func(context.Context, object) error
	applied  atomic.Bool
	warnings []string // the instance's mutex guards them
}

// refusal is the reason for which the API server or the operator does not take an object.
type refusal struct{ by, object, reason string }

func (r refusal) Error() string { return fmt.Sprintf("%s refused %s: %s", r.by, r.object, r.reason) }

func (a *applier) Deployed() bool { return a.applied.Load() }

// Complete lets the harness itself carry out a step that applies objects.
func (a *applier) Complete(step cluster.Step) cluster.Step {
	step.Env = nil
	step.In = sandbox.ExecFunc(func(ctx context.Context, command sandbox.Command) (int, error) {
		err := a.apply(ctx, step.Objects)
		if _, isAnswer := errors.AsType[refusal](err); isAnswer {
			_, err = fmt.Fprintln(command.Stdout, err)
			return 1, err
		}
		a.applied.Store(true)
		return 0, err
	})
	return step
}

func (a *applier) apply(ctx context.Context, texts []string) error {
	objects, err := objectsOf(experiment.Deployment{Objects: texts})
	if err = errors.Join(err, a.node.runner.OpenFolders()); err != nil {
		return err
	}
	for i, o := range objects {
		// Helm too only warns of an unknown field, and goes on without it.
		result := a.api.Post().AbsPath(collectionOf(o)).Param("fieldValidation", "Warn").Body([]byte(texts[i])).Timeout(patience).Do(ctx)
		a.mutex.Lock()
		for _, warning := range result.Warnings() {
			a.warnings = append(a.warnings, nameOf(o)+": "+warning.Text)
		}
		a.mutex.Unlock()
		switch err := result.Error(); {
		case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err):
			return refusal{"the API server", nameOf(o), err.Error()}
		case err != nil:
			return err
		}
		if a.settle != nil {
			if err := a.settle(ctx, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *applier) Collect(ctx context.Context, to cluster.Collector) error {
	a.mutex.Lock()
	warnings := slices.Clone(a.warnings)
	a.mutex.Unlock()
	if len(warnings) > 0 {
		to.SaveJSON(evidence.Warnings, warnings)
	}
	return a.instance.Collect(ctx, to)
}
