package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/culprit"
	"flinklab/harness/judge/verdict"
)

// health says whether a variant's job is known to run. No option is blamed for a job that never does.
type health int

const (
	untried health = iota
	doubtful
	sound
)

var wordLike = regexp.MustCompile(`[\w-]+`)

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
	case len(needed) > 0 && len(named) != 1 && len(pool) > 1 && r.health[variant] == sound:
		for _, o := range needed {
			r.search.SetApart(o)
		}
	default:
		if o, found := r.search.Narrow(pool, named, refused, r.health[variant] == sound); found {
			o.blame(why, file, refused)
		} else if r.health[variant] != sound {
			r.health[variant] = doubtful
		}
	}
}

// namedIn picks the options whose key stands in a message or, if there are none, whose odd spelling does.
func namedIn(message string, pool []*optionSurvey) []*optionSurvey {
	if named := culprit.NamedIn(message, pool, func(o *optionSurvey) string { return o.Key }); len(named) > 0 {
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

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
