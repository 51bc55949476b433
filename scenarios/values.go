package scenarios

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/suggest"
	"flinklab/jobs"
)

// value is what a layer gives, with its place in the scenario.
type value struct {
	experiment.Value
	at Position
}

func plain(values []value) []experiment.Value {
	var all []experiment.Value
	for _, v := range values {
		all = append(all, v.Value)
	}
	return all
}

// reading is a scenario as one Flink understands it. The catalogue is nil for the checks that need no Flink.
type reading struct {
	*Scenario
	flink     release.Release
	catalogue *setting.Catalogue
	problems  *Problems

	values   []value
	files    []experiment.File
	subjects []witness.Subject // of each expectation
	given    [][]value         // for each expectation, the values that compete
	// unresolved holds the layers with a key that may be an old name of any other. Only a catalogue can tell.
	unresolved []setting.Layer
	job        experiment.TestJob
}

func (s *Scenario) readWith(flink release.Release, catalogue *setting.Catalogue, problems *Problems) *reading {
	r := &reading{Scenario: s, flink: flink, catalogue: catalogue, problems: problems}
	add := func(layer setting.Layer, key, text string, at Position, inline bool) {
		r.values = append(r.values, value{experiment.Value{Layer: layer, Key: key, Text: text, Origin: at.origin(), Inline: inline}, at})
	}
	for _, given := range s.Layers {
		key, text := r.keyIn(given), given.Value
		if place, isField := podtemplate.PlaceOf(key); isField && given.Layer == setting.PodTemplate {
			text = place.Normalise(text)
		} else if given.Layer == setting.Manifest {
			key, text = r.inManifest(given)
		}
		add(given.Layer, key, text, given.At, false)
	}
	for _, option := range cmdline.Options(s.Args) {
		add(option.Layer, option.Key, option.Value, s.ArgsAt, true)
	}
	for _, file := range s.Files {
		name, layer := cmp.Or(file.Name, flink.ConfFile()), setting.Layer(file.Layer)
		if layer == setting.PodTemplate {
			name = cmp.Or(file.Name, podtemplate.SharedName)
		}
		if slices.ContainsFunc(r.files, func(f experiment.File) bool { return f.Name == name && (f.Layer == layer || sameSide(f.Layer, layer)) }) {
			problems.add(file.At, "one side would have two files named %s", name)
		}
		r.files = append(r.files, experiment.File{Layer: layer, Name: name, Text: file.Text})
		entries, err := entriesOf(r.files[len(r.files)-1])
		if err != nil {
			problems.add(file.At, "%v", err)
		}
		for _, entry := range entries {
			add(layer, entry.Key, entry.Value, Position{File: file.At.File, Line: file.At.Line + entry.Line, Column: 1}, true)
		}
	}
	r.findSubjects()
	r.job = r.chooseJob()
	return r
}

// entriesOf lists what a literal file sets.
func entriesOf(file experiment.File) ([]conffile.Entry, error) {
	if file.Layer != setting.PodTemplate {
		parsed, err := conffile.Parse([]byte(file.Text), conffile.SyntaxOf(file.Name))
		return parsed.Entries, err
	}
	template, err := podtemplate.Parse(file.Name, file.Text)
	var entries []conffile.Entry
	for _, field := range template.Fields {
		entries = append(entries, conffile.Entry{Key: field.Key, Value: field.Text, Line: field.Line})
	}
	return entries, err
}

// findSubjects resolves each expectation, and finds the values that compete for it.
func (r *reading) findSubjects() {
	expecting := map[string][]int{}
	for i, expectation := range r.Expect {
		subject := witness.Resolve(expectation.Key, r.catalogue, r.Modes...)
		r.subjects = append(r.subjects, subject)
		for _, key := range subject.Keys {
			expecting[key] = append(expecting[key], i)
		}
	}
	r.given = make([][]value, len(r.Expect))
	for _, v := range r.values {
		for _, i := range expecting[v.Key] {
			r.given[i] = append(r.given[i], v)
		}
		if r.catalogue == nil && !slices.Contains(r.unresolved, v.Layer) && witness.Resolve(v.Key, nil, r.Modes...).Entry == nil {
			r.unresolved = append(r.unresolved, v.Layer)
		}
	}
}

func sameSide(a, b setting.Layer) bool {
	return a.IsFile() && b.IsFile() && (a == b || a == setting.File || b == setting.File)
}

// keyIn is the option that a layer's entry stands for: a flag or a variable may be named in place of its key.
func (r *reading) keyIn(given Given) string {
	key := given.Key
	switch takes := jobs.Takes[given.Layer]; {
	case given.Layer == setting.Flag:
		if named, isFlag := cmdline.KeyOfFlag(key); isFlag {
			return named
		}
		if _, hasFlag := cmdline.FlagFor(key); !hasFlag {
			r.problems.add(given.At, "bin/flink has no flag for %s; use the layer cli, or args", key)
		}
	case given.Layer == setting.Request:
		if key = cmp.Or(experiment.RequestKeys[key], key); experiment.RequestField(key) == "" {
			r.problems.add(given.At, "a request has no field for %s; use the layer request-config", key)
		}
	case given.Layer == setting.Env:
		key = cmp.Or(setting.KeyOfVariable(key), key)
		if _, hasVariable := setting.VariableFor(key); !hasVariable {
			r.problems.add(given.At, "%s is none of Flink's variables; %s", key, suggest.Hint(key, slices.Sorted(maps.Keys(setting.Variables))))
		}
	case given.Layer == setting.Deploy:
		takesIt := func(spec experiment.ModeSpec) bool {
			return slices.ContainsFunc(spec.Platform.KeyPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		}
		if len(experiment.ModesWhere(takesIt)) == 0 {
			r.problems.add(given.At, "%s is no key of the deployment target, such as yarn.containers.vcores or kubernetes.namespace; use the layer cli or session", key)
		}
	case given.Layer == setting.PodTemplate:
		if option, known := r.catalogue.Lookup(key); known {
			key = option.Key
		}
		if place, isField := podtemplate.PlaceOf(key); !isField && r.catalogue != nil {
			r.problems.add(given.At, "no field of a pod template stands for %s; docs/kubernetes.md lists those that do, and files takes a whole template", key)
		} else if place.Type() == setting.Map && strings.ContainsAny(given.Value, `'"`) {
			r.problems.add(given.At, "write these entries without quotes, as in team:a,tier:b, or give a whole template under files")
		}
	case takes != nil:
		if option, known := r.catalogue.Lookup(key); known {
			key = option.Key
		}
		mayBeOldName := r.catalogue == nil && slices.ContainsFunc(witness.Resolve(key, nil).Keys, func(k string) bool { return slices.Contains(takes, k) })
		if !slices.Contains(takes, key) && !mayBeOldName {
			r.problems.add(given.At, "the layer %s cannot set %s; %s", given.Layer, key, suggest.Hint(key, takes))
		}
	}
	return key
}

// chooseJob finds the test job that the keys and layers need. It is empty if only the cluster's size is under test.
func (r *reading) chooseJob() experiment.TestJob {
	needed := map[experiment.TestJob]string{experiment.TestJob(r.Job): "the field job"}
	physical := true
	consider := func(subject witness.Subject) {
		physical = physical && subject.Entry != nil && subject.Entry.Physical
		if subject.Entry != nil {
			needed[subject.Entry.Job] = subject.Option.Key
		}
	}
	for _, v := range r.values {
		physical = physical && v.Layer != setting.Setter
		switch {
		case v.Layer == setting.Table || v.Layer == setting.Set || v.Layer == setting.Hint || experiment.Gateway.Owns(v.Layer):
			needed[experiment.SQLJob] = "the layer " + string(v.Layer)
		case v.Layer == setting.Operator || (v.Layer == setting.Setter && v.Key == "pipeline.name"):
			needed[experiment.StreamJob] = "the layer " + string(v.Layer)
		}
		if subject := witness.Resolve(v.Key, r.catalogue, r.Modes...); subject.Entry == nil || !subject.Entry.Physical {
			physical = false
		}
	}
	for i, subject := range r.subjects {
		consider(subject)
		for _, key := range append(keysOf(r.given[i]), r.Expect[i].Key) {
			if _, chosen := needed[experiment.StreamJob]; strings.HasPrefix(key, "table.") && !chosen {
				needed[experiment.SQLJob] = key
			}
		}
	}
	sql, wantsSQL := needed[experiment.SQLJob]
	stream, wantsStream := needed[experiment.StreamJob]
	switch {
	case wantsSQL && wantsStream:
		r.problems.add(r.At, "%s needs the SQL job and %s the stream job; split the scenario in two", sql, stream)
	case wantsSQL:
		return experiment.SQLJob
	case physical && !wantsStream:
		return ""
	}
	return experiment.StreamJob
}

// layersOf lists the layers of some values, each once, in the order of reports.
func layersOf(values []value) []setting.Layer {
	return experiment.Setup{Values: plain(values)}.Layers()
}

func keysOf(values []value) []string {
	var keys []string
	for _, v := range values {
		keys = append(keys, v.Key)
	}
	return keys
}
