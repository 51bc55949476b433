package diff

import (
	"maps"
	"slices"
)

// pair holds the same thing on the two sides. A side that lacks it is nil.
type pair[T any] struct{ before, after *T }

// pairUp pairs items by the first key, then what is left by the next, and so on.
// It keeps the order of before, and ends with what only after has.
func pairUp[T any, K comparable](before, after []T, keys ...func(T) K) []pair[T] {
	pairs := make([]pair[T], len(before))
	for i := range before {
		pairs[i].before = &before[i]
	}
	taken := make([]bool, len(after))
	for _, key := range keys {
		free := map[K][]int{}
		for i, item := range after {
			if !taken[i] {
				free[key(item)] = append(free[key(item)], i)
			}
		}
		for i, item := range before {
			if k := key(item); pairs[i].after == nil && len(free[k]) > 0 {
				match := free[k][0]
				pairs[i].after, taken[match], free[k] = &after[match], true, free[k][1:]
			}
		}
	}
	for i := range after {
		if !taken[i] {
			pairs = append(pairs, pair[T]{after: &after[i]})
		}
	}
	return pairs
}

func orZero[T any](item *T) T {
	if item == nil {
		return *new(T)
	}
	return *item
}

func pairKeys[V any](before, after map[string]V) []pair[string] {
	return pairUp(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)), func(key string) string { return key })
}
