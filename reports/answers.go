package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

func (c cell) isAnswered() bool { return c.setting != nil && c.setting.IsAnswered() }

// answerGroup holds the settings of which the same may be claimed.
type answerGroup struct {
	title    string
	settings []verdict.Setting
}

func answersOf(run verdict.Run) []answerGroup {
	group := func(kind verdict.Setting, limit string) answerGroup {
		return answerGroup{"What " + kind.Claim() + limit, only(run.Settings, func(s verdict.Setting) bool { return s.IsAnswered() && s.Claim() == kind.Claim() })}
	}
	return only([]answerGroup{
		group(verdict.Setting{Grade: verdict.Measured}, ""),
		group(verdict.Setting{Grade: verdict.Measured, Provisional: true}, ", and your code may change"),
		group(verdict.Setting{Grade: verdict.Read}, ", and may or may not have been used"),
	}, func(g answerGroup) bool { return len(g.settings) > 0 })
}

// source is the place of the value that won.
func source(s verdict.Setting) string {
	winners := winners(s)
	switch {
	case s.Winner == setting.Split:
		return "several places"
	case len(winners) == 0:
		return "elsewhere" // Flink may have worked it out, or an entrypoint changed it.
	}
	return winners[0].Place()
}

// aside is what a setting's value alone would hide.
func aside(s verdict.Setting) string {
	winners := winners(s)
	others := only(s.Parts, func(p verdict.Part) bool { return p.Observed != s.Observed })
	var remarks []string
	switch {
	case s.Winner == setting.Split:
		return join(", ", each(s.Parts, func(p verdict.Part) string { return partHas(s, p) })...)
	case s.Winner == setting.None:
		remarks = append(remarks, "you gave no such value")
	case len(winners) > 1:
		remarks = append(remarks, "also from "+join(" and ", distinct(winners[1:], verdict.LayerValue.Place)...))
	case s.WinningKey != s.Key && s.Winner != setting.Default:
		remarks = append(remarks, around("as ", s.WinningKey, ""))
	}
	if len(winners) > 0 && s.Winner != setting.Default && isOtherWord(winners[0].Value, s.Observed) {
		remarks = append(remarks, "written as "+winners[0].Value)
	}
	if len(others) > 0 && s.Grade == verdict.Measured {
		remarks = append(remarks, join(" or ", distinct(others, func(p verdict.Part) string { return setting.Humane(p.Observed, s.Unit) })...)+" at some operators")
	}
	return join("; ", remarks...)
}

var singleWord = regexp.MustCompile(`^[A-Za-z_-]+$`)

// isOtherWord reports whether Flink has another name for what the user wrote, as hashmap for filesystem.
func isOtherWord(written, seen string) bool {
	return singleWord.MatchString(written) && singleWord.MatchString(seen) && !strings.Contains(strings.ToLower(written), strings.ToLower(seen))
}

// particulars lists a setting's losers, its single operators or processes, the echoes that disagree, and related facts.
func particulars(s verdict.Setting) (lines []string) {
	for _, l := range only(s.Layers, func(l verdict.LayerValue) bool { return !l.Won && !l.Layer.IsPerOperator() }) {
		lines = append(lines, fmt.Sprintf("lost: %s (%s)", givenValue(s, l), l.Place()))
	}
	for _, part := range s.Parts {
		if s.Grade == verdict.Measured || part.Observed != s.Observed {
			place := verdict.LayerValue{Layer: part.Winner, Origin: part.Origin}.Place()
			lines = append(lines, part.Where+" has "+cmp.Or(setting.Humane(part.Observed, s.Unit), "nothing")+around(" (", place, ")"))
		}
	}
	return append(lines, relatedFacts(s, true)...)
}
