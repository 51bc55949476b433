// Package suggest finds the word that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest is the first choice with the least edit distance to word, whatever its case.
func Nearest[S ~string](word string, choices []S) S {
	var best S
	least := -1
	for _, choice := range choices {
		if d := distance(word, string(choice)); least < 0 || d < least {
			best, least = choice, d
		}
	}
	return best
}

// Close is the nearest choice if the word may be a slip for it, and else empty.
func Close[S ~string](word string, choices []S) S {
	if best := Nearest(word, choices); distance(word, string(best)) <= max(2, len(best)/3) {
		return best
	}
	return ""
}

// Unmistakable is the one choice that the word is a slip or two away from. More could change its meaning, as NO_ does.
func Unmistakable(word string, choices []string) string {
	for most := range 3 {
		near := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return distance(word, choice) > min(most, len(choice)/2) })
		if len(near) == 1 {
			return near[0]
		} else if len(near) > 1 {
			break
		}
	}
	return ""
}

// Hint names the likely choice or, where none is close, all of them.
func Hint[S ~string](word string, choices []S) string {
	if best := Close(word, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", string(best))
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "use one of " + strings.Join(names, ", ")
}

// longest bounds the work on one word. No real key is this long.
const longest = 200

func distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a[:min(len(a), longest)]), strings.ToLower(b))
}
