package manifest

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	variable = regexp.MustCompile(`\$(\{\w+\}|\w+)`)
	unfilled = regexp.MustCompile(`\$(\{[A-Z][A-Z\d_]*\}|[A-Z][A-Z\d_]+\b)`)
)

// Unfilled lists the variables that a text has left for envsubst, as they are written, and gives the name of the first.
func Unfilled(text string) (written []string, first string) {
	return unfilled.FindAllString(text, -1), strings.Trim(unfilled.FindString(text), "${}")
}

// fillIn replaces the variables in each text below a node. One that has no value stays, unless there is a fallback.
func fillIn(node *yaml.Node, vars map[string]string, fallback string) {
	if node == nil {
		return
	}
	filled := variable.ReplaceAllStringFunc(node.Value, func(written string) string {
		if value, isGiven := vars[strings.Trim(written, "${}")]; isGiven {
			return value
		}
		return cmp.Or(fallback, written)
	})
	if filled != node.Value {
		node.Value = filled
		// Without quotes it may now be a number or a switch.
		if parsed := new(yaml.Node); node.Style == 0 && yaml.Unmarshal([]byte(filled), parsed) == nil && len(parsed.Content) == 1 && parsed.Content[0].Value == filled {
			node.Tag = parsed.Content[0].Tag
		}
	}
	for _, child := range node.Content {
		fillIn(child, vars, fallback)
	}
}
