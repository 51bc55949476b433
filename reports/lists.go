package reports

import (
	"fmt"
	"slices"
	"strings"
)

// each maps a list. The result is never nil.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func split[T any](items []T, matches func(T) bool) (matching, others []T) {
	return only(items, matches), only(items, func(item T) bool { return !matches(item) })
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// groupBy keeps groups, and the items in each, in the order in which they first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	at := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := at[k]
		if !seen {
			i, at[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// distinct lists the different keys of items, in the order in which they first appear.
func distinct[T any, K comparable](items []T, key func(T) K) []K {
	return each(groupBy(items, key), func(group []T) K { return key(group[0]) })
}

// unique drops empty and repeated texts.
func unique(texts []string) []string {
	return only(distinct(texts, func(text string) string { return text }), func(text string) bool { return text != "" })
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(only(parts, func(part string) bool { return part != "" }), separator)
}

// around wraps text, unless it is empty.
func around(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

// Plural counts things in words.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some names the first few of many, or all of them when verbose.
func some(names []string, verbose bool) string {
	const few = 3
	if !verbose && len(names) > few+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

func sorted[T any](items []T, compare func(a, b T) int) []T {
	return slices.SortedStableFunc(slices.Values(items), compare)
}

func ifElse[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}
