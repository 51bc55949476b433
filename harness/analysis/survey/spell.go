package survey

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flinklab/harness/analysis/harmless"
	"flinklab/harness/model/setting"
)

var quantity = regexp.MustCompile(`^(-?)(\d[\d.E]*) *([a-z]*)$`)

// spellings gives n texts that all mean value, or nil where there are not so many.
// None is how Flink or YAML would write the value, so a value that was encoded anew is mistaken for no layer's.
func spellings(value string, kind setting.Type, n int) []string {
	if kind == setting.Boolean || kind == setting.Enum {
		return letterCases(value, n)
	}
	match := quantity.FindStringSubmatch(value)
	if match == nil {
		return nil
	}
	all := make([]string, n)
	for i := range all {
		all[i] = match[1] + strings.Repeat("0", i+1) + match[2] + match[3]
	}
	return all
}

// letterCases mixes upper and lower case.
func letterCases(word string, n int) []string {
	lower := strings.ToLower(word)
	usual := []string{word, strings.ToUpper(word)}
	var all []string
	// Mask 1 would give "True", which YAML takes for a truth value and not for text.
	for mask := 2; len(all) < n; mask++ {
		bits := mask
		mixed := strings.Map(func(char rune) rune {
			if !unicode.IsLower(char) {
				return char
			}
			upper := bits&1 == 1
			bits >>= 1
			if upper {
				return unicode.ToUpper(char)
			}
			return char
		}, lower)
		if bits > 0 {
			return nil // the word has too few letters
		}
		if !slices.Contains(usual, mixed) {
			all = append(all, mixed)
		}
	}
	return all
}

// freeTexts fills in each layer's own word.
func freeTexts(template string, layers []setting.Layer) []string {
	all := make([]string, len(layers))
	for i, layer := range layers {
		all[i] = strings.ReplaceAll(template, harmless.OwnWord, layer.Marker())
	}
	return all
}
