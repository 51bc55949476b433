package reports

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/text/progress"
)

const (
	// markdownLimit stays under the 1 MiB beyond which GitHub drops a job's whole summary.
	markdownLimit = 1000 << 10
	// markdownEntries keeps one long section from crowding out the next.
	markdownEntries = 100
)

var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
)

// md escapes text for the middle of a line.
func md(text string) string { return markdownEscapes.Replace(progress.Printable(text)) }

func strong(text string) string { return around("**", md(strings.TrimSpace(text)), "**") }

// fenced makes a code block that nothing in the text can close.
func fenced(indent, text string) string {
	longest := 2
	for _, ticks := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(ticks))
	}
	fence := strings.Repeat("`", longest+1)
	lines := append(append([]string{fence + "text"}, printableLines(text)...), fence)
	return indent + strings.Join(lines, "\n"+indent)
}

type markdown struct {
	out     *bufio.Writer
	verbose bool
	size    int
	cut     bool
}

func renderMarkdown(w *bufio.Writer, r Report, style Style) error {
	m := &markdown{out: w, verbose: style.Verbose}
	h := r.headline()
	if notice := r.notice(); notice != "" {
		m.write(strong(notice) + "\n")
	}
	m.write(fmt.Sprintf("## flinklab %s: %s\n\n%s.", cmp.Or(r.Kind, KindRun), h.Verdict, md(h.Detail)))
	m.provenance(r)
	m.sections(r.leadSections(m.verbose))
	m.sections(r.outcomeSections(m.verbose))
	switch r.Kind {
	case KindDiff, KindCheck, KindUpgrade:
	case KindInspect:
		m.inspection(r)
	case KindExplain:
		for i := range r.Runs {
			run := &r.Runs[i]
			for _, group := range answersOf(run) {
				m.settings(md(join(": ", group.title, run.Job)), each(group.settings, func(s verdict.Setting) cell { return cell{run, &s} }))
			}
		}
	case KindSurvey:
		m.survey(r)
	default:
		m.runs(r)
	}
	m.sections(r.caveatSections())
	if m.cut {
		_, _ = w.WriteString("\n**Some of this summary is left out, to fit GitHub's limit. report.html has all of it.**\n")
	}
	return nil
}

// write adds whole lines, or leaves them out if they would pass the limit.
func (m *markdown) write(lines string) {
	if m.size+len(lines)+1 > markdownLimit {
		m.cut = true
		return
	}
	m.size += len(lines) + 1
	_, _ = m.out.WriteString(lines + "\n")
}

// table takes rows that are already escaped.
func (m *markdown) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	m.write("\n" + line(each(header, md)) + "\n" + strings.Repeat("|---", len(header)) + "|")
	for _, row := range rows {
		m.write(line(row))
	}
}

func (m *markdown) provenance(r Report) {
	m.table([]string{"Flink", "Source", "SHA-256", "JDK", "Hadoop", "Kubernetes", "Runtime"}, each(r.Artefacts, func(a verdict.Artefact) []string {
		return each([]string{a.Flink, a.Source, a.SHA256, a.JDK, a.Hadoop, a.Kubernetes, a.Runtime}, md)
	}))
	if len(r.Command) > 0 {
		m.write("\n" + fenced("", r.commandLine()))
	}
	if occasion := r.occasion(); occasion != "" {
		m.write("\n" + md(occasion) + ".")
	}
}

func (m *markdown) sections(sections []section) {
	for _, s := range sections {
		m.write(fmt.Sprintf("\n### %s (%d)\n", s.Title, s.Size()))
		for i, e := range s.Entries {
			if i == markdownEntries && !m.verbose {
				m.write(fmt.Sprintf("- and %d more, which report.html lists", len(s.Entries)-i))
				break
			}
			m.write(markdownEntry(e))
		}
	}
}

func markdownEntry(e entry) string {
	lines := []string{"- " + join(": ", join(" ", around(`\[`, md(e.Tag), `\]`), strong(e.Title)), md(e.Summary))}
	if e.Quote != "" {
		lines = append(lines, fenced("  ", e.Quote))
	}
	return join("\n", append(lines,
		around("  - fix: ", md(e.Fix), ""),
		around("  - advice: ", md(e.Advice), ""),
		around("  - evidence: ", md(join(", ", e.Evidence...)), ""),
		around("  - repro: ", md(e.Repro), ""))...)
}

func (m *markdown) runs(r Report) {
	if m.verbose || r.isSmall() {
		m.settings("Results", only(r.cells(), func(c cell) bool { return c.outcome() != verdict.Skip }))
		return
	}
	for _, t := range r.tallies() {
		m.write("\n### Flink " + md(t.flink))
		m.table(append([]string{"Scenario"}, t.modes...), each(t.rows, func(row tallyRow) []string {
			return append([]string{md(row.scenario)}, each(row.counts, counts.String)...)
		}))
	}
}

func (m *markdown) settings(title string, cells []cell) {
	if len(cells) == 0 {
		return
	}
	m.write("\n### " + title)
	m.table([]string{"Run", "Setting", "Layers", "Observed", "Expected", "Result"}, each(cells, func(c cell) []string {
		if c.setting == nil {
			return []string{md(c.run.ID), "", "", md(refusal(c.run)), "", md(string(c.outcome()))}
		}
		s := *c.setting
		layers := each(s.Layers, func(l verdict.LayerValue) string {
			text := string(l.Layer) + " " + given(s, l)
			if s.Outcome == verdict.Observed {
				text += around(" (", l.Origin, ")")
			}
			if l.Won {
				return strong(text)
			}
			return md(text)
		})
		return []string{md(c.run.ID), md(s.Key), join(", ", layers...), md(observation(s)), md(s.Expected), md(string(s.Outcome))}
	}))
}

func (m *markdown) survey(r Report) {
	if r.Survey == nil {
		return
	}
	m.write("\n### Coverage\n")
	for _, c := range r.Survey.Coverage {
		m.write("- " + md(coverageLine(c)))
	}
	for _, rows := range surveyPlaces(r.Survey.Options) {
		m.write("\n### " + md(surveyPlace(rows[0])))
		m.table([]string{"Layers that count", "Options", "Such as"}, each(surveyGroups(rows), func(group []verdict.SurveyRow) []string {
			keys := each(group, func(row verdict.SurveyRow) string { return row.Key })
			return []string{md(surveyAnswer(group[0])), fmt.Sprint(len(group)), md(some(keys, m.verbose || len(rows) <= fewOptions))}
		}))
	}
}
