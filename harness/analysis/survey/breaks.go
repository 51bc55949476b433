package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
)

// health says whether a variant's job is known to run. No option is blamed for a job that never does.
type health int

const (
	untried health = iota
	doubtful
	sound
)

var (
	keyLike  = regexp.MustCompile(`[\w-]+(?:\.[\w-]+)+`)
	wordLike = regexp.MustCompile(`[\w-]+`)
)

// learnBreak narrows down which option of a pool broke its cluster.
func (r *rounds) learnBreak(variant string, pool []*optionSurvey, run verdict.Run, refused bool) {
	why, file := run.Reason, run.Evidence[0]
	var named []*optionSurvey
	if refused {
		named = namedIn(run.Cause.Messages, pool)
	}
	// These may just have lost their last layer that counts.
	needed := only(pool, func(o *optionSurvey) bool { return refused && o.Required && len(o.row.Order) > 0 })
	switch {
	case len(pool) == 0:
		r.health[variant] = untried
		for _, o := range only(r.options, func(o *optionSurvey) bool { return o.open() && o.variant() == variant }) {
			o.row.Evidence = append(o.row.Evidence, file)
			o.close(verdict.SurveyUndecided, fmt.Sprintf("the job %s fails with no option under test: %s", variant, why))
		}
	case len(named) == 1:
		named[0].blame(why, file, true)
	case r.health[variant] != sound:
		r.health[variant] = doubtful
		if len(pool) > 1 {
			r.divide(pool, named)
		}
	case len(pool) == 1:
		// A crash or a timeout may be the machine's doing, so it has to happen twice.
		pool[0].crashes++
		if refused || pool[0].crashes > 1 {
			pool[0].blame(why, file, refused)
		}
	case len(needed) > 0:
		for _, o := range needed {
			r.setApart(o)
		}
	default:
		r.divide(pool, named)
	}
}

// namedIn picks the options whose key stands in a message or, if there are none, whose odd spelling does.
func namedIn(message string, pool []*optionSurvey) []*optionSurvey {
	keys := keyLike.FindAllString(message, -1)
	if named := only(pool, func(o *optionSurvey) bool { return slices.Contains(keys, o.Key) }); len(named) > 0 {
		return named
	}
	words := wordLike.FindAllString(message, -1)
	return only(pool, func(o *optionSurvey) bool {
		const telling = 4 // a shorter text, such as 00, may stand in any message
		return !o.differs() && slices.ContainsFunc(o.Values, func(text string) bool { return len(text) >= telling && slices.Contains(words, text) })
	})
}

func (o *optionSurvey) blame(why, file string, refused bool) {
	o.row.Evidence = append(o.row.Evidence, file)
	if refused && o.Required && len(o.row.Order) > 0 {
		o.conclude("with only the ignored layers, " + why)
	} else {
		o.close(verdict.SurveyBroke, strings.TrimSpace(why))
	}
}

// divide makes two pools of one: the suspects and the rest or, where that divides nothing, two halves.
func (r *rounds) divide(pool, suspects []*optionSurvey) {
	if len(suspects) == 0 || len(suspects) == len(pool) {
		suspects = pool[:len(pool)/2]
	}
	r.setApart(pool...)
	r.setApart(suspects...)
}

func (r *rounds) setApart(pool ...*optionSurvey) {
	r.groups++
	for _, o := range pool {
		o.group = r.groups
	}
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
