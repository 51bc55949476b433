package compose

import (
	"regexp"
	"strings"

	"github.com/compose-spec/compose-go/v2/template"
	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
)

var (
	anyWord = regexp.MustCompile(`[\pL\d]{4,}`)
	// namingField matches the fields whose values name a service, a file or the like. A variable that has slipped into one has a =.
	namingField = regexp.MustCompile(`^(image|depends_on|links|networks|network_mode|volumes|secrets|configs|extends|service|file|env_file|include|profiles)$`)
	// complaint is what a file asks Compose to say if a variable is not set.
	complaint = regexp.MustCompile(`\$\{\w+:?\?[^}]*\}`)
)

// withoutQuotes takes the words of the user's values out of a message of the library, which quotes them in many ways.
// For a word of a variable's value it names the variable.
func (r *reader) withoutQuotes(message string) string {
	quoted, names := map[string]string{}, map[string]string{}
	note := func(in map[string]string, text, shown string) {
		for _, word := range anyWord.FindAllString(text, -1) {
			in[strings.ToLower(word)] = shown
		}
	}
	var walk func(field string, node *yaml.Node)
	walk = func(field string, node *yaml.Node) {
		for key, value := range yamlnode.Pairs(node) {
			note(names, key.Value, key.Value)
			walk(key.Value, value)
		}
		for _, item := range yamlnode.Items(node) {
			walk(field, item)
		}
		if !namingField.MatchString(field) || strings.Contains(node.Value, "=") {
			note(quoted, complaint.ReplaceAllString(node.Value, ""), "…")
		}
		for name := range template.ExtractVariables(map[string]any{"": node.Value}, nil) {
			note(names, name, name)
			note(quoted, r.env[name], "${"+name+"}")
		}
	}
	note(names, r.dir, r.dir)
	for _, file := range r.files {
		for _, document := range file.Documents {
			walk("", document)
		}
	}
	return anyWord.ReplaceAllStringFunc(message, func(word string) string {
		if shown := quoted[strings.ToLower(word)]; shown != "" && names[strings.ToLower(word)] == "" {
			return shown
		}
		return word
	})
}
