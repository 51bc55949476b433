// Package culprit finds which of many options broke a run, by running fewer of them. Its callers do the runs.
package culprit

import (
	"regexp"
	"slices"
)

// Suspect is an option's place in the search. The type that stands for an option embeds it.
type Suspect struct {
	// Group is its part of a pool that broke; 0 is the main pool. The options of one group share a run.
	Group   int
	crashes int
}

// Clear puts an option back into the main pool, after a run that did not break.
func (s *Suspect) Clear() { *s = Suspect{} }

func (s *Suspect) suspect() *Suspect { return s }

// Search narrows down broken pools, one run at a time, so that the runs of several pools can go side by side.
type Search[T interface{ suspect() *Suspect }] struct{ groups int }

// Narrow takes in a run of a pool that broke. It gives the culprit if that is now certain, and else regroups the pool.
// Named are the options that the failure names, refused says that Flink gave up by its own decision, and jobRuns
// that the job has been seen to run.
func (s *Search[T]) Narrow(pool, named []T, refused, jobRuns bool) (culprit T, found bool) {
	switch {
	case refused && len(named) == 1:
		return named[0], true
	case len(pool) > 1:
		if len(named) == 0 || len(named) == len(pool) {
			named, _ = halves(pool)
		}
		s.SetApart(pool...)
		s.SetApart(named...)
	case len(pool) == 1 && jobRuns:
		// A crash or a timeout may be the machine's doing, so it has to happen twice.
		alone := pool[0].suspect()
		if alone.crashes++; refused || alone.crashes > 1 {
			return pool[0], true
		}
	}
	return culprit, false
}

// SetApart gives some options a group of their own.
func (s *Search[T]) SetApart(options ...T) {
	s.groups++
	for _, o := range options {
		o.suspect().Group = s.groups
	}
}

var keyLike = regexp.MustCompile(`[\w-]+(?:\.[\w-]+)+`)

// NamedIn picks the options whose key stands in a message of Flink's.
func NamedIn[T any](message string, pool []T, key func(T) string) []T {
	keys := keyLike.FindAllString(message, -1)
	return slices.DeleteFunc(slices.Clone(pool), func(o T) bool { return !slices.Contains(keys, key(o)) })
}

// Fewest finds which of the suspects have to be left out together for a failure to go. Leaving all out must be enough.
func Fewest[T any](suspects []T, isGone func(without []T) bool) []T {
	if len(suspects) == 1 {
		return suspects
	}
	first, second := halves(suspects)
	for _, half := range [][]T{first, second} {
		if isGone(half) {
			return Fewest(half, isGone)
		}
	}
	second = Fewest(second, func(without []T) bool { return isGone(slices.Concat(first, without)) })
	first = Fewest(first, func(without []T) bool { return isGone(slices.Concat(second, without)) })
	return slices.Concat(first, second)
}

func halves[T any](pool []T) (first, second []T) { return pool[:len(pool)/2], pool[len(pool)/2:] }
