package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"flinklab/harness/badinput"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/standin"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/dist"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/container"
	"flinklab/harness/sandbox"
)

// Operator is the platform on which the real Flink Kubernetes operator reconciles a FlinkDeployment.
type Operator struct{ Platform }

const (
	operatorName = "operator"
	operatorDir  = "/opt/flinklab/operator"
	operatorConf = stateDir + "/operator"
)

// Preflight implements cluster.Platform.
func (o Operator) Preflight(store dist.Store) error {
	return errors.Join(o.Platform.Preflight(store), store.CheckOperator())
}

// Equip adds the operator's jars to the control plane.
func (o Operator) Equip(ctx context.Context, workshop kit.Workshop, k *kit.Kit) error {
	jars, err := workshop.Store.OperatorJars(ctx)
	if err != nil {
		return err
	}
	if major := k.Runtime.JDK().Major; major < jars.Java {
		return badinput.Errorf("the Kubernetes operator %s needs Java %d or newer, and the JDK is Java %d; choose another with --java-home or --image, or an older operator with --kubernetes-operator",
			jars.Version, jars.Java, major)
	}
	k.Mount(jars.Entry, operatorDir)
	k.Addons[operatorName] = kit.Addon{Name: operatorName, Version: jars.Version, Dir: jars.Dir, Digest: jars.Digest}
	return o.Platform.Equip(ctx, workshop, k)
}

// operatorSettings make the operator look again soon, and let it take the job's jar from the sandbox. None reaches a cluster's behaviour.
var operatorSettings = map[string]string{
	"kubernetes.operator.reconcile.interval":               "2 s",
	"kubernetes.operator.observer.progress-check.interval": "1 s",
	"kubernetes.operator.rate-limiter.limit":               "1000",
	"kubernetes.operator.observer.rest-ready.delay":        "200 ms",
	"kubernetes.operator.health.probe.enabled":             "false",
	"kubernetes.operator.leader-election.enabled":          "false",
	"kubernetes.operator.dynamic.config.enabled":           "false",
	"kubernetes.operator.watched.namespaces":               "JOSDK_ALL_NAMESPACES",
	"kubernetes.operator.user.artifacts.base.dir":          stateDir + "/artifacts",
	"kubernetes.operator.user.artifacts.allowed-schemes":   "file",
}

// defaultsFiles is the operator's conf folder: the user's defaults, and the logging files that it hands on to its clusters.
func defaultsFiles(r *cluster.Recipe) ([]sandbox.File, error) {
	name, text := conffile.LegacyName, ""
	for _, file := range r.Setup.Files {
		if file.Layer == setting.OperatorDefaults {
			name, text = file.Name, file.Text
		}
	}
	values := r.Setup.ToGive(setting.OperatorDefaults)
	if r.Setup.Job().Composed { // A user's daemons get the layer harness by -D.
		values = append(values, r.Added...)
	}
	var entries []conffile.Entry
	for _, value := range values {
		entries = append(entries, conffile.Entry{Key: value.Key, Value: value.Text})
	}
	for _, key := range slices.Sorted(maps.Keys(operatorSettings)) {
		entries = append(entries, conffile.Entry{Key: key, Value: operatorSettings[key]})
	}
	content, err := conffile.Edit([]byte(text), conffile.SyntaxOf(name), func(entry conffile.Entry) (string, bool) {
		return entry.Value, operatorSettings[entry.Key] == ""
	})
	if err == nil {
		content, err = conffile.Append(content, conffile.SyntaxOf(name), entries)
	}
	files := []sandbox.File{{Path: operatorConf + "/" + name, Content: content}}
	for _, file := range r.Cluster.Files {
		if strings.HasPrefix(path.Base(file.Path), "log4j") {
			files = append(files, sandbox.File{Path: operatorConf + "/" + path.Base(file.Path), Content: file.Content})
		}
	}
	return files, err
}

// Start implements cluster.Platform.
func (Operator) Start(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) (cluster.Instance, error) {
	files, err := defaultsFiles(r)
	if err != nil {
		return nil, fmt.Errorf("the operator's defaults: %w", err)
	}
	k, err := start(life, box, r)
	if err != nil {
		return nil, err
	}
	o := &operated{applier: &applier{instance: k}}
	o.settle = o.awaitReconciled
	go func() {
		if err := o.startOperator(r); err != nil {
			k.node.fail(&evidence.Failure{What: "the operator could not be started: " + err.Error()})
		}
	}()
	return o, box.Write(life, files...)
}

// operated is a control plane with the operator beside it.
type operated struct {
	*applier
	started atomic.Bool
}

func (o *operated) Ready() error {
	if !o.started.Load() {
		return cmp.Or(o.applier.Ready(), errors.New("the API server has not taken the operator's kinds"))
	}
	return nil
}

func (o *operated) startOperator(r *cluster.Recipe) error {
	jars := r.Kit.Addons[operatorName]
	definitions, err := dist.OperatorDefinitions(jars.Dir)
	if err != nil || !o.until(o.ready.Load) {
		return err
	}
	if err := o.define(definitions); err != nil {
		return err
	}
	// Its own jars replace some of Flink's classes, so they go first. They may lack a binding for the log.
	var classpath []string
	for _, prefix := range []string{"flink-kubernetes-standalone", "flink-kubernetes-operator", "flink-autoscaler"} {
		classpath = append(classpath, kit.JarsIn(jars.Dir, operatorDir, prefix)...)
	}
	classpath = slices.Concat(classpath, []string{operatorDir + "/*"}, r.Kit.Jars("lib", "log4j"))
	process := o.startProcess("the operator", "logs/operator.log", sandbox.Command{
		Args: slices.Concat([]string{r.Kit.Runtime.JDK().Home + "/bin/java"}, r.JVMTuning(), cluster.GarbageCollector, r.JVMFlags, r.Kit.ModuleFlags(), []string{
			"-Dlog4j.configurationFile=" + operatorConf + "/log4j-console.properties", "-Dlog.file=" + container.LogDir + "/operator.log",
			"-cp", strings.Join(classpath, ":"), dist.OperatorClass,
		}),
		Env: []string{"FLINK_CONF_DIR=" + operatorConf, "KUBECONFIG=" + standin.Kubeconfig, "OPERATOR_NAMESPACE=default", "OPERATOR_NAME=flink-kubernetes-operator"},
	})
	o.started.Store(true)
	// Its JVM outlives a main method that has failed.
	var output []byte
	o.until(func() bool { output, _ = process.Output.Text(); return o.applied.Load() || mainFailed.Match(output) })
	if failure := mainFailed.FindSubmatch(output); failure != nil {
		return errors.New(string(failure[1]))
	}
	return nil
}

var mainFailed = regexp.MustCompile(`Exception in thread "main" (.*)\n`)

// define gives the API server the operator's own kinds, by which it checks a user's fields.
func (o *operated) define(definitions [][]byte) error {
	const collection = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	for _, definition := range definitions {
		if err := o.api.Post().AbsPath(collection).Body(definition).Timeout(patience).Do(o.life).Error(); err != nil {
			return err
		}
	}
	for _, definition := range definitions {
		spec := gjson.GetBytes(definition, "spec")
		served := path.Join("/apis", spec.Get("group").Str, spec.Get("versions.0.name").Str, spec.Get("names.plural").Str)
		o.until(func() bool { return o.api.get(o.life, served, new(any)) == nil })
	}
	return nil
}

// awaitReconciled waits until the operator has deployed a resource, or has written into its status why it does not.
func (o *operated) awaitReconciled(ctx context.Context, created object) error {
	if created.GetKind() != flinkDeployment && created.GetKind() != flinkSessionJob {
		return nil
	}
	var status gjson.Result
	until(ctx, func() bool {
		body, _ := o.api.Get().AbsPath(collectionOf(created), created.GetName()).Timeout(patience).DoRaw(ctx) // An API server that is gone shows elsewhere.
		status = gjson.GetBytes(body, "status")
		return status.Get("error").Str != "" || status.Get("reconciliationStatus.state").Str == "DEPLOYED"
	})
	if problem := status.Get("error").Str; problem != "" {
		return refusal{"the operator", nameOf(created), reasonIn(problem)}
	}
	return ctx.Err()
}

// reasonIn gives the innermost message of an error in a status. The operator writes that as JSON, and older ones as text.
func reasonIn(problem string) string {
	message := cmp.Or(gjson.Get(problem, "throwableList.@reverse.0.message").Str, gjson.Get(problem, "message").Str, problem)
	message, _, _ = strings.Cut(message, " Received status: ") // The API server's reply follows, which says it all twice more.
	return message
}
