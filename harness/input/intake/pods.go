package intake

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/input/standin"
	"flinklab/harness/input/workload"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// template is a pod template that some setting names.
type template struct {
	host string // empty if it is not at hand
	name string // one of podtemplate.Names, which says what processes it is for
}

// findTemplate notes the template that a setting names.
func (b *builder) findTemplate(c command, input explain.Input) {
	host, found := c.locate(input.Text)
	if at := b.copies.includedAs(input.Text); !found && at >= 0 {
		host = b.copies.included[at]
	}
	named := template{host, podtemplate.SharedName}
	for _, role := range podtemplate.Roles {
		if strings.HasSuffix(input.Key, "."+string(role)) {
			named.name = podtemplate.NameFor(role)
		}
	}
	if !slices.Contains(b.templates, named) {
		b.templates = append(b.templates, named)
	}
}

// addPods lists the fields of the user's templates, and says what stands in for their cluster.
func (b *builder) addPods() error {
	spec := b.Mode.Spec()
	if !spec.Platform.HasPods {
		return nil
	}
	if b.setup.Deployment.FromImage {
		b.assume("The pods start from %s, whatever image they name. No limit is enforced.", b.request.Flink)
	} else {
		b.assume("The pods run Flink %s without their image, so what its entrypoint or its files would change is not tested. No limit is enforced.", b.flink.Label)
	}
	if jar := b.job.Jar; spec.MainRunsInImage() && jar.Arg >= 0 && !strings.HasPrefix(jar.Text, "local:") {
		b.assume("The jar is given to Flink as one in the image, with local://; whether your JobManager can fetch %s is not tested.", jar.Text)
	}
	for _, t := range b.templates {
		if t.host == "" {
			continue
		}
		if err := b.addTemplate(t); err != nil {
			if mistake, hasLine := errors.AsType[podtemplate.Error](err); hasLine {
				return fmt.Errorf("%s:%d: %s", t.host, mistake.Line, mistake.Message)
			}
			return fmt.Errorf("%s: %w", t.host, err)
		}
	}
	return nil
}

func (b *builder) addTemplate(t template) error {
	content, err := b.readSource(t.host, conffile.MaxSize)
	if err != nil {
		return err
	}
	if len(content) > conffile.MaxSize {
		return fmt.Errorf("a pod template may have at most %d bytes", conffile.MaxSize)
	}
	parsed, err := podtemplate.Parse(t.name, string(content))
	if err != nil {
		return err
	}
	b.setup.Files = append(b.setup.Files, experiment.File{Layer: setting.PodTemplate, Name: t.name, Text: string(content)})
	b.addTemplateFields(t, workload.NewFile(t.host, path.Base(t.host), content), parsed)
	return nil
}

func (b *builder) addTemplateFields(t template, in *workload.File, parsed podtemplate.Template) {
	inputOf := func(field podtemplate.Field) explain.Input {
		return explain.Input{Value: experiment.Value{Layer: setting.PodTemplate, Key: field.Key, Text: field.Text, Origin: in.At(field.Line)}}
	}
	for i, field := range parsed.Fields {
		if place, _ := podtemplate.PlaceOf(field.Key); place.Kind == podtemplate.Variable && standin.IsForEntrypoint(place.Name) {
			if i == 0 || parsed.Fields[i-1].Node != field.Node { // A shared template has it once for each pod.
				b.addVariable(b.job, workload.Variable{Name: place.Name, Text: workload.Text{File: in, Node: yamlnode.Child(field.Node, "value")}}, nil)
			}
		} else if standIn, outside := standin.On(b.Mode.Spec().Platform, field.Key, field.Text); outside {
			b.listWithReason(inputOf(field), verdict.NotTested, explain.StoodIn(standIn.Target), "")
		} else {
			input := inputOf(field)
			input.Advice = b.adviceIfReplaced(t, field.Key)
			b.give(input)
		}
	}
	for _, field := range parsed.Others {
		reason := "this field of the pod template is not compared with the pods; the evidence has them in " + evidence.Pods
		if yamlnode.Child(field.Node, "valueFrom", "secretKeyRef") != nil {
			reason = "comes from a Secret, so a placeholder stands in"
		} else if strings.HasPrefix(field.Key, "spec.containers.") {
			reason = "is a sidecar, and was not started: Flink runs only in the container named " + podtemplate.MainContainer
		}
		b.listWithReason(inputOf(field), verdict.NotTested, reason, "")
	}
}

// adviceIfReplaced is for a field of the shared template, where the process that it is meant for has a template of its own.
func (b *builder) adviceIfReplaced(t template, key string) string {
	place, _ := podtemplate.PlaceOf(key)
	at := slices.IndexFunc(b.templates, func(own template) bool { return own.name == podtemplate.NameFor(place.Role) })
	if t.name != podtemplate.SharedName || at < 0 {
		return ""
	}
	return fmt.Sprintf("%s has %s in place of this template, and Flink does not merge the two", place.Role.Title(), path.Base(cmp.Or(b.templates[at].host, "another")))
}

// startsSessionNamed reports whether the user's own inputs start the session that this setting names.
func (b *builder) startsSessionNamed(input explain.Input) bool {
	name := ""
	if input.Layer == setting.File {
		name = input.Text
	}
	for _, c := range b.cluster {
		name = cmp.Or(c.valueOf(input.Key), name)
	}
	return b.Mode.Spec().Platform.UserNamesSessions && name == input.Text && !strings.Contains(name, standin.Placeholder)
}
