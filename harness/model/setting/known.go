package setting

import (
	_ "embed"
	"strings"
	"sync"
)

// knownText is written by scripts/known-options.py, which describes its lines.
//
//go:embed known.txt
var knownText string

// Known holds the keys, types and old names of all supported releases, for when no Flink is at hand to be asked.
// It has no defaults, and does not say which release has an option.
var Known = sync.OnceValue(func() *Catalogue {
	var options []Option
	for line := range strings.Lines(knownText) {
		if words := strings.Fields(line); words[0] != "#" {
			kind, isList := strings.CutSuffix(words[1], "[]")
			options = append(options, Option{Key: words[0], Type: Type(kind), List: isList, Old: words[2:]})
		}
	}
	return NewCatalogue(options)
})
