package scenarios

import (
	"slices"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Without takes some values out of a setup, also where they stand in its literal files and raw arguments.
func Without(setup experiment.Setup, isRemoved func(layer setting.Layer, key string) bool) (experiment.Setup, error) {
	inline := slices.ContainsFunc(setup.Values, func(v experiment.Value) bool { return v.Inline && isRemoved(v.Layer, v.Key) })
	setup.Values = slices.DeleteFunc(slices.Clone(setup.Values), func(v experiment.Value) bool { return isRemoved(v.Layer, v.Key) })
	if !inline {
		return setup, nil
	}
	setup.Files = slices.Clone(setup.Files)
	for i, file := range setup.Files {
		text, err := fileWithout(file, func(key string) bool { return isRemoved(file.Layer, key) })
		if err != nil {
			return setup, err
		}
		setup.Files[i].Text = text
	}
	var args []string
	next := 0
	for _, option := range cmdline.Options(setup.Args) {
		if option.First >= next && isRemoved(option.Layer, option.Key) {
			args, next = append(args, setup.Args[next:option.First]...), option.Arg+1
		}
	}
	setup.Args = append(args, setup.Args[next:]...)
	return setup, nil
}

func fileWithout(file experiment.File, isRemoved func(key string) bool) (string, error) {
	if file.Layer == setting.PodTemplate {
		return podtemplate.Without(file.Name, file.Text, isRemoved)
	}
	text, err := conffile.Edit([]byte(file.Text), conffile.SyntaxOf(file.Name), func(entry conffile.Entry) (string, bool) {
		return entry.Value, !isRemoved(entry.Key)
	})
	return string(text), err
}
