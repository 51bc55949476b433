// Package given holds what a user gave: each value with the place where it was written, and what its replay had to remark on it.
package given

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Form says what kind of thing was written.
type Form string

// The forms.
const (
	Setting  Form = ""
	Argument Form = "argument" // words of a command that stand for no key
	Field    Form = "field"    // a field, a variable or an object of the user's containers that stands for no key
)

// Value is one setting as the user wrote it, or something that was meant for one. Nothing changes it once it has been read.
type Value struct {
	Layer setting.Layer `json:"layer"`
	Key   string        `json:"key"`
	Text  string        `json:"text"`
	Form  Form          `json:"form,omitempty"`
	// Spelling is that of its option, variable or field, such as -ys. Typed is the value as written, where Flink adds a unit.
	Spelling string `json:"spelling,omitempty"`
	Typed    string `json:"typed,omitempty"`
	// To lists the processes whose containers are given the value, where containers have their own.
	To []experiment.Role `json:"to,omitempty"`
	// Span is where the value was written. In a script that may be the assignment of a variable.
	Span Span `json:"span,omitzero"`
	// Via is the call by which the job's code passed the value on, where it was typed as a parameter of the job.
	Via Span `json:"via,omitzero"`
	// Option is where a command's option was typed, and Pieces are where the parts of its value were.
	Option Words  `json:"option,omitzero"`
	Pieces []Span `json:"pieces,omitempty"`
}

// Words are some words that follow each other in a script, as they are typed.
type Words struct {
	Spans []Span `json:"spans,omitempty"`
	Next  Span   `json:"next,omitzero"`
	// InString means that they lie in the quoted value of a variable, where further quotes would be text.
	InString bool `json:"in_string,omitempty"`
	// Shared means that another command may get them too.
	Shared bool `json:"shared,omitempty"`
}

// Origin is the value's place, as reports show it.
func (v Value) Origin() string { return v.Span.String() }

// Candidate is the value as the judge gets it.
func (v Value) Candidate() experiment.Value {
	return experiment.Value{Layer: v.Layer, Key: v.Key, Text: v.Text, Origin: v.Origin()}
}

// IsBeside reports whether two values are given in the same way to the same processes.
func (v Value) IsBeside(other Value) bool {
	return v.Layer == other.Layer && slices.Equal(v.To, other.To)
}

// IsKeylessOption reports whether the value is an option of a command that stands for no key.
func (v Value) IsKeylessOption() bool { return strings.HasPrefix(v.Key, "-") }

// IsOption reports whether the value is an option of a command.
func (v Value) IsOption() bool { return strings.HasPrefix(v.Spelling, "-") || v.IsKeylessOption() }

// HasTypedKey reports whether the user wrote the key. That of a flag, a setter or a field is flinklab's word for it.
func (v Value) HasTypedKey() bool {
	return v.Form == Setting && (v.Spelling == "" || strings.HasSuffix(v.Spelling, "D")) &&
		!slices.Contains([]setting.Layer{setting.Setter, setting.Operator, setting.Env, setting.With, setting.PodTemplate}, v.Layer)
}

// AsOption spells a value that is an option of a command, as a shell takes it.
func (v Value) AsOption() string {
	text := cmp.Or(v.Typed, v.Text)
	if text != "" && !v.IsKeylessOption() { // Such a text is several words already.
		text = shellescape.Quote(text)
	}
	switch {
	case v.IsKeylessOption():
		return strings.TrimSpace(v.Key + " " + text)
	case v.Spelling == "-D":
		return "-D" + v.Key + "=" + text
	case strings.HasSuffix(strings.TrimSpace(v.Spelling), "D"):
		return strings.TrimSpace(v.Spelling) + " " + v.Key + "=" + text
	case text == "true" || text == "false": // A switch takes no value.
		return v.Spelling
	default:
		return v.Spelling + " " + text
	}
}
