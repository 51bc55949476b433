package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/patch"
	"flinklab/harness/model/setting"
)

// Remedy is one way to be rid of a problem. One without edits is only described.
type Remedy struct {
	Text  string
	Edits []patch.Edit
	// Keys are those under which Value is to count afterwards. There are none where a value is only to go.
	Keys  []string
	Value string
	// InCode means that the job's code has to change too. The edits then serve a trial, and no patch.
	InCode bool
	// Untried says why a remedy has no edits, where that is not plain.
	Untried string
	// Tried says what the edits do, where Text offers more than one way.
	Tried string
}

func described(text string) []Remedy { return []Remedy{{Text: text}} }

func (input Input) target() patch.Target {
	return patch.Target{Value: input.Value, Spelling: input.Spelling, Typed: input.Typed}
}

func (input Input) isInCode() bool {
	return slices.Contains([]setting.Layer{setting.Code, setting.Setter, setting.Operator, setting.Table}, input.Layer)
}

// isBeside reports whether two inputs are given in the same way to the same processes.
func (input Input) isBeside(other Input) bool {
	return input.Layer == other.Layer && slices.Equal(input.To, other.To)
}

// IsArgument reports whether the input is a word of a command that stands for no key.
func (input Input) IsArgument() bool { return strings.HasPrefix(input.Key, "-") }

func (input Input) isOption() bool {
	return strings.HasPrefix(input.Spelling, "-") || input.IsArgument()
}

// Written is how a fix refers to the input.
func (input Input) Written() string {
	text := cmp.Or(input.Typed, input.Text)
	switch {
	case input.IsArgument():
		return strings.TrimSpace(input.Key + " " + text)
	case input.isOption() && strings.HasSuffix(input.Spelling, "D"):
		return dynamic(input.Spelling, input.Key, text)
	case input.isOption() && (text == "true" || text == "false"): // A switch takes no value.
		return input.Spelling
	case input.isOption():
		return input.Spelling + " " + text
	case input.isInCode():
		return "this call"
	case input.Layer == setting.Env && input.Spelling != "":
		return "the variable " + input.Spelling
	}
	return "this line"
}

func dynamic(spelling, key, text string) string {
	if spelling != "-D" {
		spelling = strings.TrimSpace(spelling) + " "
	}
	return spelling + key + "=" + text
}

func removal(input Input) Remedy {
	r := Remedy{Text: "delete " + input.Written(), InCode: input.isInCode()}
	if !r.InCode {
		r.Edits = []patch.Edit{{Op: patch.Remove, At: input.target()}}
	}
	return r
}

// removalOr is a removal whose text also offers a way that only the user can take.
func removalOr(input Input, text string) Remedy {
	r := removal(input)
	r.Text, r.Tried = text, "the deletion"
	return r
}

// rewrite changes the input where it stands. What is empty stays.
func rewrite(input Input, text string, edit patch.Edit) Remedy {
	r := Remedy{Text: text, Keys: edit.Keys, Value: cmp.Or(edit.Text, input.Text), InCode: input.isInCode()}
	if r.Keys == nil {
		r.Keys = []string{input.Key}
	}
	if edit.At = input.target(); !r.InCode {
		r.Edits = []patch.Edit{edit}
	}
	return r
}

// Rename gives an input one new key, or several.
func Rename(input Input, keys ...string) Remedy {
	text := "rename it to " + keys[0]
	if len(keys) > 1 {
		text = "replace it with " + strings.Join(keys, " and ")
	}
	return rewrite(input, text, patch.Edit{Op: patch.Rewrite, Keys: keys})
}

// Revalue gives an input another value.
func Revalue(input Input, value string) Remedy {
	return rewrite(input, fmt.Sprintf("write %s in place of %s", value, input.Text), patch.Edit{Op: patch.Rewrite, Text: value})
}

func respell(input Input, spelling string) Remedy {
	return rewrite(input, fmt.Sprintf("replace %s with %s", input.Written(), dynamic(spelling, input.Key, input.Text)), patch.Edit{Op: patch.Rewrite, Spelling: spelling})
}

// move takes the input out of its place, and gives its value by another edit.
func move(input Input, text string, give patch.Edit) Remedy {
	r := removal(input)
	r.Text, r.Keys, r.Value, r.Edits = text, []string{input.Key}, input.Text, append(r.Edits, give)
	if r.InCode {
		r.Text += ", and delete this call"
	}
	return r
}

// asRestoreFlag gives a restore setting by its flag. bin/flink heeds those only beside -s, so the savepoint's path moves too.
func (sub *submission) asRestoreFlag(input Input, flag, key string) Remedy {
	words := []string{flag, input.Text}
	if input.Text == "true" {
		words = words[:1]
	}
	r := move(input, fmt.Sprintf("give bin/flink %s in place of %s", strings.Join(words, " "), input.Written()), patch.Edit{Op: patch.Add, Words: words})
	if input.Layer == setting.Flag {
		r.Text, r.Edits = "keep "+input.Written(), nil
	}
	r.Keys = []string{key}
	pathKey, _ := cmdline.KeyOfFlag("-s")
	for _, path := range only(sub.inputs, func(other Input) bool {
		return slices.Contains(sub.subject(pathKey).Keys, other.Key) && other.Layer != setting.Flag
	}) {
		r.Text += fmt.Sprintf(", and give the savepoint of %s with -s", placeName(path.Origin))
		r.Edits = append(r.Edits, move(path, "", patch.Edit{Op: patch.Add, Words: []string{"-s", path.Text}}).Edits...)
	}
	return r
}

// unnesting renames the old names that other keys start with. Afterwards the victim is to count, if there is one.
func (sub *submission) unnesting(suspects []Input, victim Input) []Remedy {
	var r Remedy
	var steps []string
	for _, input := range sub.nestedOldNames(suspects) {
		option, _ := sub.catalogue.Lookup(input.Key)
		r.Edits = append(r.Edits, Rename(input, option.Key).Edits...)
		steps = append(steps, fmt.Sprintf("%s (%s) to %s", input.Key, input.Origin, option.Key))
	}
	if len(steps) == 0 {
		return nil
	}
	if r.Text = "rename " + strings.Join(steps, ", and "); victim.Key != "" {
		r.Keys, r.Value = []string{victim.Key}, victim.Text
	}
	return []Remedy{r}
}
