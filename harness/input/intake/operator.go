package intake

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/manifest"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/input/workload"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/ask"
	"flinklab/harness/run/cluster"
)

// defaultsConfigMap is where the operator's chart keeps its default configuration.
const defaultsConfigMap = "flink-operator-config"

// takeResources chooses the FlinkDeployment to explain, and its FlinkSessionJob.
func (s *Submission) takeResources(objects manifest.Objects) error {
	if len(s.request.Args) > 0 || s.request.ClusterConf != "" {
		return fmt.Errorf("the operator submits the job itself, so no command and no --cluster-conf go with a %s; --conf gives the operator's defaults", manifest.FlinkDeployment)
	}
	choices, err := jobsAmong(objects)
	if err != nil {
		return err
	}
	var list strings.Builder
	for i, choice := range choices {
		fmt.Fprintf(&list, "\n  %d  %s  %s", i+1, choice[len(choice)-1].Origin(), choice[len(choice)-1].Title())
	}
	switch n := s.request.Command; {
	case n < 0 || n > len(choices):
		return fmt.Errorf("there is no --command %d: the files have %d%s", n, len(choices), &list)
	case n == 0 && len(choices) > 1:
		return fmt.Errorf("the files have %d jobs; choose one with --command N:%s", len(choices), &list)
	}
	resources := choices[max(s.request.Command-1, 0)]
	d := &deployment{tool: experiment.KubernetesOperator, objects: objects, resources: resources, applied: slices.Clone(resources)}
	d.applyAlso(func(o manifest.Object) bool { return o.Kind == manifest.ConfigMap && o.Name == defaultsConfigMap })
	s.deployment, s.job = d, command{Command: cmdline.Command{Program: cmdline.Flink, Jar: cmdline.Value{Arg: -1}}, assumed: true, container: &workload.Container{}}
	s.Mode = experiment.ModeWith(d.tool, !resources[0].Has("spec", "job"))
	s.request.Mode, s.request.Leftover = s.Mode, ""
	return nil
}

// jobsAmong lists each FlinkSessionJob after its session, and each other FlinkDeployment by itself.
func jobsAmong(objects manifest.Objects) (jobs []manifest.Objects, err error) {
	for _, job := range objects.OfKind(manifest.FlinkSessionJob) {
		name := job.Text("spec", "deploymentName")
		session, found := objects.Find(manifest.FlinkDeployment, name.Value(), job)
		if !found {
			return nil, fmt.Errorf("%s: the session of %s is not among the files; add its %s with another -f", job.Origin(), job.Title(), manifest.FlinkDeployment)
		}
		if session.Has("spec", "job") {
			return nil, fmt.Errorf("%s: %s has a job of its own, so it is no session", job.Origin(), session.Title())
		}
		jobs = append(jobs, manifest.Objects{session, job})
	}
	for _, o := range objects.OfKind(manifest.FlinkDeployment) {
		if !slices.ContainsFunc(jobs, func(job manifest.Objects) bool { return job[0] == o }) {
			jobs = append(jobs, manifest.Objects{o})
		}
	}
	return jobs, nil
}

// findJobOfResource finds the job's jar in the image. Flink's own jars there would need what the user's image has beside them.
func (s *Submission) findJobOfResource() error {
	d := s.deployment
	uri := d.resources[len(d.resources)-1].Text("spec", "job", "jarURI").Value()
	inside, isLocal := strings.CutPrefix(uri, cluster.InImage)
	isUsersOwn := d.images.used[experiment.JobManager] == d.images.named[experiment.JobManager].Value()
	mayRun := isLocal && !s.Mode.Spec().Session && s.jar == "" && !s.request.TestJob && len(s.request.Code) == 0 && (isUsersOwn || !isUnder(inside, kit.FlinkHome+"/opt"))
	s.jobInContainer = mayRun && d.imageHas(experiment.JobManager, inside)
	if uri != "" {
		s.missingJar = "The jar of spec.job.jarURI"
	}
	return nil
}

// addResources lists all that the operator is given.
func (b *builder) addResources() error {
	d := b.deployment
	if err := b.addOperatorDefaults(); err != nil {
		return err
	}
	for _, role := range podtemplate.Roles {
		b.setup.Deployment.Containers[role] = experiment.Container{Image: d.images.used[role]}
	}
	if len(d.resources) == 1 && b.Mode.Spec().Session {
		b.assume("The session has no %s, so one with no settings submits the job.", manifest.FlinkSessionJob)
	}
	for _, o := range d.resources {
		spec := o.Spec()
		for _, value := range spec.Config {
			b.addResourceValue(value, explain.Input{Value: experiment.Value{Layer: setting.ManifestConfig, Text: value.Text.Value()}})
		}
		for _, value := range spec.Values {
			field, _ := manifest.FieldFor(value.Key)
			b.addResourceValue(value, explain.Input{Value: experiment.Value{Layer: setting.Manifest, Text: field.Normalise(value.Text.Value())}, Spelling: value.Path})
		}
		for _, name := range slices.Sorted(maps.Keys(spec.Templates)) {
			b.addTemplateFields(template{name: name}, o.File, podtemplate.Read(name, spec.Templates[name]))
		}
		for _, value := range spec.Others {
			b.addOtherField(value)
		}
	}
	return nil
}

func isOperatorsKey(key string) bool {
	return strings.HasPrefix(key, "kubernetes.operator.") || strings.HasPrefix(key, "job.autoscaler.")
}

const operatorsOwn = "is an option of the operator itself, and flinklab does not watch what the operator does with it"

func (b *builder) addResourceValue(value manifest.Value, input explain.Input) {
	input.Key, input.Origin = value.Key, value.Origin
	if isOperatorsKey(input.Key) {
		input.Partial = true
		b.listWithReason(input, verdict.NotTested, operatorsOwn, "")
		return
	}
	// In a Standalone cluster this key only sizes the pod, and Flink counts its cores without it.
	cores := podtemplate.Place{Kind: podtemplate.CPU, Role: experiment.TaskManager}
	if option, _ := b.flink.Catalogue.Lookup(input.Key); option.Key == cores.Key() && b.deployment.resources[0].Text("spec", "mode").Value() == "standalone" {
		input.Key, input.Spelling = podtemplate.Place{Kind: podtemplate.Request, Role: cores.Role, Name: "cpu"}.Key(), value.Path
	}
	if standIn, keep := b.admit(input); !keep {
		value.Remove()
	} else if standIn != input.Text {
		value.Text.Set(standIn)
	}
}

func (b *builder) addOtherField(value manifest.Value) {
	reason := "is given to the operator, and not compared with what it makes of it"
	series := fmt.Sprintf("v%d_%d", b.flink.Release.Version.Major(), b.flink.Release.Version.Minor())
	switch path, text := value.Path, value.Text.Value(); {
	case path == "spec.flinkVersion" && text != series && flinkVersion.MatchString(text):
		value.Text.Set(series)
		reason = "is replaced by " + series + ", which is the Flink that runs"
	case path == "spec.job.state" && text == "suspended":
		value.Text.Set("running")
		reason = "is replaced by running, since a suspended job shows nothing"
	case path == "spec.job.jarURI" && !b.jobInContainer, slices.Contains([]string{"spec.job.entryClass", "spec.job.args"}, path) && b.runsTestJob():
		reason = "is replaced, for the jar that stands in"
	case path == "spec.taskManager.replicas":
		reason += "; the operator may work out the parallelism from it"
	case value.Text.Node.Tag == "!!null":
		reason = "has no value"
	case path == "spec.logConfiguration":
		reason = "is given to the operator, but Flink's processes log as the release's own files say"
	}
	b.deployment.passOver(value.Path, value.Origin, reason)
}

// addOperatorDefaults takes them from --conf, or else from the chart's ConfigMap.
func (b *builder) addOperatorDefaults() error {
	d, files := b.deployment, slices.Clone(b.files)
	if at := slices.IndexFunc(d.objects, func(o manifest.Object) bool { return o.Kind == manifest.ConfigMap && o.Name == defaultsConfigMap }); at >= 0 && len(files) == 0 {
		for _, name := range []string{conffile.LegacyName, conffile.StandardName} {
			if text := d.objects[at].Text("data", name); text.Node != nil {
				files = append(files, file{path: name, label: text.Origin(), content: []byte(text.Value()), within: &text})
			}
		}
	}
	if len(files) == 0 {
		b.assume("The operator has no defaults of yours; --conf, or its ConfigMap %s among the files, gives them.", defaultsConfigMap)
		return nil
	}
	for _, other := range files[1:] {
		d.passOver(filepath.Base(other.path), other.label, "is not given to the operator, which gets one file of defaults")
	}
	// The operator's own Flink reads the file, and that is not the release under test. So the file's entries are taken as they stand.
	f := files[0]
	f.layer, f.name = setting.OperatorDefaults, map[conffile.Syntax]string{conffile.Legacy: conffile.LegacyName, conffile.Standard: conffile.StandardName}[conffile.SyntaxOf(f.path)]
	parsed, err := conffile.Parse(f.content, conffile.SyntaxOf(f.name))
	if err != nil {
		return fmt.Errorf("%s: %w", f.label, err)
	}
	f.folder = ask.Folder{Read: f.name, Entries: map[string]string{}}
	for _, entry := range parsed.Entries {
		f.folder.Entries[entry.Key] = entry.Value
	}
	first := len(b.brief.Inputs)
	err = b.addFile(f)
	for i := first; i < len(b.brief.Inputs); i++ {
		input := &b.brief.Inputs[i]
		input.Inferred = input.Inferred || input.Kind == explain.IgnoredLine
		if isOperatorsKey(input.Key) {
			input.Kind, input.Reason, input.Partial = verdict.NotTested, cmp.Or(input.Reason, operatorsOwn), true
		}
	}
	return err
}
