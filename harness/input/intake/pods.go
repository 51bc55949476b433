package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/input/standin"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// template is a pod template that some setting names.
type template struct {
	host string // empty if it is not at hand
	name string // one of podtemplate.Names, which says what processes it is for
}

// findTemplate notes the template that a setting names.
func (b *builder) findTemplate(c command, input given.Value) {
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
		b.assume(given.PodsFromImage, b.request.Flink)
	} else {
		b.assume(given.PodsWithoutImage, b.flink.Label)
	}
	if jar := b.job.Jar; spec.MainRunsInImage() && jar.Arg >= 0 && !strings.HasPrefix(jar.Text, "local:") {
		b.assume(given.JarInImage, jar.Text)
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
	source, err := b.open(t.host, conffile.MaxSize)
	if err != nil {
		return err
	}
	if len(source.Content) > conffile.MaxSize {
		return fmt.Errorf("a pod template may have at most %d bytes", conffile.MaxSize)
	}
	parsed, err := podtemplate.Parse(t.name, string(source.Content))
	if err != nil {
		return err
	}
	b.setup.Files = append(b.setup.Files, experiment.File{Layer: setting.PodTemplate, Name: t.name, Text: string(source.Content)})
	b.addTemplateFields(t, workload.NewFile(source), parsed)
	return nil
}

func (b *builder) addTemplateFields(t template, in *workload.File, parsed podtemplate.Template) {
	inputOf := func(field podtemplate.Field) given.Value {
		return given.Value{Layer: setting.PodTemplate, Key: field.Key, Text: field.Text, Span: in.Line(field.Line)}
	}
	for i, field := range parsed.Fields {
		if place, _ := podtemplate.PlaceOf(field.Key); place.Kind == podtemplate.Variable && standin.IsForEntrypoint(place.Name) {
			if i == 0 || parsed.Fields[i-1].Node != field.Node { // A shared template has it once for each pod.
				b.addVariable(b.job, workload.Variable{Name: place.Name, Text: workload.Text{File: in, Node: yamlnode.Child(field.Node, "value")}}, nil)
			}
		} else if standIn, outside := standin.On(b.Mode.Spec().Platform, field.Key, field.Text); outside {
			b.list(inputOf(field), untested(given.PointsOutside.Of(standIn.Target)))
		} else {
			b.give(inputOf(field), b.remarkIfReplaced(t, field.Key)...)
		}
	}
	for _, field := range parsed.Others {
		reason := given.TemplateField
		if yamlnode.Child(field.Node, "valueFrom", "secretKeyRef") != nil {
			reason = given.FromSecret
		} else if strings.HasPrefix(field.Key, "spec.containers.") {
			reason = given.Sidecar
		}
		b.list(inputOf(field), untested(reason.Of()))
	}
}

// remarkIfReplaced is for a field of the shared template, where the process that it is meant for has a template of its own.
func (b *builder) remarkIfReplaced(t template, key string) []given.Remark {
	place, _ := podtemplate.PlaceOf(key)
	at := slices.IndexFunc(b.templates, func(own template) bool { return own.name == podtemplate.NameFor(place.Role) })
	if t.name != podtemplate.SharedName || at < 0 {
		return nil
	}
	return []given.Remark{{Effect: given.TemplateReplaced, Advice: given.OwnTemplate.Of(place.Role.Title(), given.FromHere(cmp.Or(b.templates[at].host, "another")))}}
}

// startsSessionNamed reports whether the user's own inputs start the session that this setting names.
func (b *builder) startsSessionNamed(input given.Value) bool {
	name := ""
	if input.Layer == setting.File {
		name = input.Text
	}
	for _, c := range b.cluster {
		name = cmp.Or(c.valueOf(input.Key), name)
	}
	return b.Mode.Spec().Platform.UserNamesSessions && name == input.Text && !strings.Contains(name, standin.Placeholder)
}
