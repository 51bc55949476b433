package ask

import (
	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/experiment"
)

// Value is a text for an option. Owner is the class that declares the option.
type Value struct {
	Option string `json:"option"`
	Owner  string `json:"owner"`
	Text   string `json:"text"`
}

// Memory is the settings from which Flink works out the sizes of one process.
type Memory struct {
	Process experiment.Role   `json:"process"`
	Values  map[string]string `json:"values"`
}

// Vocabulary is the actions that bin/flink has, and the targets that it can submit to.
type Vocabulary struct{ Actions, Targets []string }

// Parse asks which of the values their options take, beside a folder whose file decides how lists are spelt.
// An answer is nil where the option's class cannot be loaded.
func (c *Classes) Parse(values []Value, files conffile.Files) (parses []*bool, err error) {
	if len(values) > 0 {
		err = c.ask(question{Files: files, Values: values}, &parses)
	}
	return parses, err
}

// AddUp asks for Flink's refusal of a process's sizes. It is empty if they add up.
func (c *Classes) AddUp(memory Memory) (refusal string, err error) {
	err = c.ask(question{Memory: &memory}, &refusal)
	return refusal, err
}

// Vocabulary asks what bin/flink understands.
func (c *Classes) Vocabulary() (words Vocabulary, err error) {
	err = c.ask(question{Vocabulary: true}, &words)
	return words, err
}
