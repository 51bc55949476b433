package rules

import (
	"fmt"
	"path"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
)

var ignoredFile = Rule{
	Name:     "ignored-file",
	Problems: Docs{IgnoredFile: "This release does not read the file."},
	Remedy:   "Move its settings to the file that is read.",
	onValue: func(v value) *Finding {
		return v.withheld(given.FileNotRead, IgnoredFile, func() []Remedy { return []Remedy{v.asFileThatIsRead()} })
	},
}

func (v value) asFileThatIsRead() Remedy {
	if why := v.input.Withheld().Reason; v.input.Span.Line > 0 && len(why.Args) > 1 { // The file is a key of a manifest.
		return described(fmt.Sprintf("name it %s, here and where it is mounted, and write it in that file's format", why.Args[1].Text))
	}
	for _, file := range v.Setup.Files {
		if file.Layer == v.input.Layer && path.Base(v.input.Span.Path) != file.Name {
			return described(fmt.Sprintf("move what you need of it to %s, and delete the file", file.Name))
		}
	}
	if conffile.SyntaxOf(v.input.Span.Path) == conffile.Legacy {
		return Remedy{Text: "rename it to config.yaml, and write it as standard YAML", Edits: []patch.Edit{{Op: patch.Convert, At: v.input.Value}}}
	}
	return described("rename it to flink-conf.yaml, and write each setting on one line, with its whole key")
}
