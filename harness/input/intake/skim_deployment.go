package intake

import (
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/manifest"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
)

// addDeployment lists the settings of a user's containers, or of a FlinkDeployment.
func (k *Skimmed) addDeployment(s *Submission, r release.Release) error {
	d, b := s.deployment, &builder{Submission: s}
	for _, role := range d.roles() {
		p := d.processes[role]
		mounted, err := b.confsOf(p, p.confDir())
		if err != nil {
			return err
		}
		var files []file
		for _, conf := range mounted {
			files = append(files, conf.file)
		}
		k.addFiles(files, r)
		for _, variable := range p.Env {
			k.addVariable(b, variable)
		}
	}
	for _, o := range d.resources {
		spec := o.Spec()
		for _, value := range spec.Config {
			k.add(inputOf(setting.ManifestConfig, value.Key, value.Text.Value(), value.Origin), "")
		}
		for _, value := range spec.Values {
			field, _ := manifest.FieldFor(value.Key)
			k.add(inputOf(setting.Manifest, value.Key, field.Normalise(value.Text.Value()), value.Origin), "")
		}
	}
	for _, o := range d.objects.OfKind(manifest.ConfigMap) {
		for _, name := range []string{conffile.LegacyName, conffile.StandardName} {
			if text := o.Text("data", name); text.Node != nil && o.Name == defaultsConfigMap {
				k.addFile(file{layer: setting.OperatorDefaults, name: name, label: text.Origin(), content: []byte(text.Value()), within: &text})
			}
		}
	}
	for _, other := range d.passedOver {
		if strings.HasPrefix(other.Reason, furtherProcess) {
			k.Unread = append(k.Unread, "the container "+other.Name)
		}
	}
	k.Assumptions = append(k.Assumptions, "Of the files of -f, only what stands for an option of Flink's is compared: not their pod templates, and not their other fields.")
	return nil
}

func inputOf(layer setting.Layer, key, text, origin string) explain.Input {
	return explain.Input{Value: experiment.Value{Layer: layer, Key: key, Text: text, Origin: origin}}
}

func (k *Skimmed) addVariable(b *builder, variable workload.Variable) {
	if key, w := setting.KeyOfVariable(variable.Name), b.wordOf(variable.Text); key != "" && w.text+w.unknown != "" {
		k.add(inputOf(setting.Env, key, w.text, w.origin), whyUnknown(w))
	}
	if variable.Name != setting.PropertiesVariable {
		return
	}
	for _, line := range b.linesOf(variable.Text) {
		parts, bare := propertyLine.FindStringSubmatch(line.text), strings.TrimSpace(line.text)
		unread := setting.PropertiesVariable + " at " + line.origin
		switch {
		case parts != nil && strings.ContainsAny(parts[2], ".-"):
			k.add(inputOf(setting.Properties, parts[2], parts[3], line.origin), whyUnknown(line))
		case (line.unknown != "" || bare != "" && bare[0] != '#') && !slices.Contains(k.Unread, unread):
			k.Unread = append(k.Unread, unread)
		}
	}
}
