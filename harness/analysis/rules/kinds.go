package rules

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// The kinds of finding that several rules, or other packages, name. verdict has those that the judge knows.
const (
	Overridden  = "overridden"
	TooLate     = "too-late"
	WrongSide   = "wrong-side"
	Dropped     = "dropped"
	NeverRead   = "never-read"
	IgnoredLine = "ignored-line"
	IgnoredFile = "ignored-file"
	UnknownKey  = "unknown-key"
	OldName     = "old-name"
	Adjusted    = "adjusted"
	BadValue    = "bad-value"
	Removed     = "removed"
	NoEffect    = "no-effect"
)

// Kind is a kind of finding, as all the rules that make it describe it.
type Kind struct {
	Name            string
	MayBeProblem    bool
	Cases, Remedies []string
}

// Kinds lists those that may be a problem first, and otherwise goes by name.
var Kinds = sync.OnceValue(func() []Kind {
	kinds := map[string]Kind{}
	for _, rule := range All() {
		for i, docs := range []Docs{rule.Problems, rule.Notes} {
			for name, doc := range docs {
				k := kinds[name]
				kinds[name] = Kind{name, k.MayBeProblem || i == 0, with(k.Cases, doc), with(k.Remedies, rule.Remedy)}
			}
		}
	}
	sorted := slices.SortedFunc(maps.Values(kinds), func(a, b Kind) int { return strings.Compare(a.Name, b.Name) })
	return slices.Concat(only(sorted, func(k Kind) bool { return k.MayBeProblem }), only(sorted, func(k Kind) bool { return !k.MayBeProblem }))
})

func with(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
