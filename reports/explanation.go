package reports

import (
	"cmp"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// notice is what a reader has to know before anything else.
func (r Report) notice() string {
	return strings.TrimSpace(around("", r.ImageNotRun, " ") + around("Your job was not run. ", r.JobNotRun, ""))
}

func isRefusal(f verdict.Finding) bool { return f.Kind == verdict.Refused }

func notTested(f verdict.Finding) bool {
	return f.Kind == verdict.NotTested || f.Kind == verdict.NotExercised
}

// isAnswered reports whether an explanation has a value to show for the setting.
func isAnswered(s verdict.Setting) bool { return s.Winner != "" && s.Winner != setting.Unread }

func (c cell) isAnswered() bool { return c.setting != nil && isAnswered(*c.setting) }

// answerGroup holds the settings of which the same may be claimed.
type answerGroup struct {
	title    string
	settings []verdict.Setting
}

func answersOf(run *verdict.Run) []answerGroup {
	var groups []answerGroup
	for _, kind := range []verdict.Setting{{Grade: verdict.Measured}, {Grade: verdict.Measured, Provisional: true}, {Grade: verdict.Read}} {
		group := answerGroup{"What " + kind.Claim(), only(run.Settings, func(s verdict.Setting) bool { return isAnswered(s) && s.Claim() == kind.Claim() })}
		switch {
		case kind.Grade == verdict.Read:
			group.title += ", and may or may not have been used"
		case kind.Provisional:
			group.title += ", and your code may change"
		}
		if len(group.settings) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// findingSections puts what calls for a change before what does not.
func (r Report) findingSections() []section {
	listed := only(r.Findings, func(f verdict.Finding) bool { return !notTested(f) && !isRefusal(f) })
	where := func(noEffect bool, severity verdict.Severity) []entry {
		return each(only(listed, func(f verdict.Finding) bool {
			return f.NoEffect == noEffect && (f.Severity == verdict.Note) == (severity == verdict.Note)
		}), findingEntry)
	}
	return []section{
		{"Refused by Flink", verdict.Fail, refusalEntries(only(r.Findings, isRefusal))},
		{"Settings without effect", verdict.Fail, where(true, verdict.Problem)},
		{"Other problems", verdict.Fail, where(false, verdict.Problem)},
		{"Worth a look", verdict.Known, where(false, verdict.Note)},
		{"Overridden by your own command line or files", verdict.Skip, where(true, verdict.Note)},
	}
}

// refusalEntries gives Flink's message once, with all the settings that it comes from.
func refusalEntries(findings []verdict.Finding) []entry {
	return each(groupBy(findings, func(f verdict.Finding) string { return f.Message }), func(group []verdict.Finding) entry {
		e := findingEntry(group[0])
		e.Title = strings.Join(each(group, func(f verdict.Finding) string { return findingEntry(f).Title }), "; ")
		return e
	})
}

// leadSections is what a diff, an explanation or a survey has to say first.
func (r Report) leadSections(verbose bool) []section {
	if r.Kind == KindUpgrade { // Each of its changes is a finding too.
		return filled(r.findingSections()...)
	}
	return append(r.changeSections(verbose), filled(append(r.findingSections(), r.surveyDisagreements())...)...)
}

// caveatSections is what an explanation rests on, and what it leaves open.
func (r Report) caveatSections() []section {
	type cause struct{ kind, message, advice string }
	untested := groupBy(only(r.Findings, notTested), func(f verdict.Finding) cause { return cause{f.Kind, f.Message, f.Advice} })
	return filled(
		section{"Not tested", verdict.Skip, each(untested, func(group []verdict.Finding) entry {
			keys := each(group, func(f verdict.Finding) string { return f.Key + around(" (", f.Origin, ")") })
			return entry{Tag: group[0].Kind, Title: join(", ", keys...), Summary: group[0].Message, Advice: group[0].Advice, Count: len(group)}
		})},
		section{"Assumptions", verdict.Skip, each(r.Assumptions, func(assumption string) entry { return entry{Title: assumption} })},
	)
}

func findingEntry(f verdict.Finding) entry {
	what := join(" = ", f.Key, f.Value)
	if line := ownLine(f); !strings.Contains(line, f.Key) { // A flag does not name its key.
		what = line + ", for " + f.Key
	}
	title := cmp.Or(join("  ", what, around("(", f.Origin, ")")), "the submission")
	if f.Basis == verdict.Inferred {
		title += "  [inferred]"
	}
	e := entry{Tag: f.Kind, Title: title, Summary: f.Message, Advice: f.Advice, Fix: fixLine(f.Fix), Evidence: f.Evidence}
	if len(printableLines(f.Message)) > 1 || isRefusal(f) {
		e.Summary, e.Quote = "", f.Message
	}
	return e
}

// fixLine is a fix, and what is known of whether it works.
func fixLine(fix *verdict.Fix) string {
	switch {
	case fix == nil:
		return ""
	case fix.Verified:
		return fix.Text + " (" + join(": ", "verified", fix.Detail) + ")"
	default:
		return fix.Text + around(" (not verified: ", fix.Detail, ")")
	}
}
