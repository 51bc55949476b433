package reports

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/judge/verdict"
)

// The terminal's answer on a user's own submission: caveats, problems, notes, and then a line for each setting.

// isUsersOwn reports whether the report is about a user's own submission or cluster, and not about scenarios.
func (k Kind) isUsersOwn() bool { return k == KindExplain || k.failsOnProblems() }

func (p *page) usersOwn(r Report) {
	caveats, assumptions := r.caveats()
	for _, caveat := range caveats {
		p.wrap(p.paint(outcomeInks[verdict.Known], "caveat:")+" ", "  ", plain, caveat)
	}
	problems := only(r.Findings, func(f verdict.Finding) bool { return f.Severity == verdict.Problem })
	p.problems(problems)
	// A file's value that the command line overrides is only a loser, which its setting lists.
	notes := only(r.Findings, func(f verdict.Finding) bool {
		return f.Severity != verdict.Problem && !notTested(f) && (p.Verbose || !f.NoEffect || f.Accepted || r.Kind != KindExplain)
	})
	if len(notes) > 0 && (len(problems) == 0 || len(notes) > 1) {
		p.gap()
	}
	p.notes(notes)
	switch r.Kind {
	case KindExplain:
		p.answers(r)
		// Where the submission ended early, a finding has said why.
		if p.Verbose || !slices.ContainsFunc(r.Runs, func(run verdict.Run) bool { return run.Ending != "" }) {
			p.sections(only(r.outcomeSections(p.Verbose), func(s section) bool { return s.Title != "Incomplete" }))
		}
	case KindInspect:
		p.inspection(r)
	}
	p.untested(only(r.Findings, notTested))
	if p.Verbose {
		p.sections(filled(section{"Assumptions", verdict.Skip, each(assumptions, func(text string) entry { return entry{Title: text} })}))
	}
	p.ending(r, len(assumptions))
}

// weighty matches the assumptions under which the whole answer could be another.
var weighty = regexp.MustCompile(`is used; --flink|; --mode names|release's own is used|\bimage\b|is not run|is left out|cannot load|is taken to run|^Only .*explain`)

// caveats splits what a report rests on into what could change its answer, and the other assumptions.
func (r Report) caveats() (caveats, others []string) {
	caveats = slices.Concat([]string{r.ImageNotRun, around("Your job was not run. ", r.JobNotRun, "")}, each(r.Incomplete, sentence))
	for _, run := range r.Runs {
		// The code of nearly every streaming job waits for that job.
		others = append(others, each(only(run.Notes, isRoutine), sentence)...)
		caveats = append(caveats, each(only(run.Notes, func(note string) bool { return !isRoutine(note) }), sentence)...)
	}
	caveats = append(caveats, only(r.Assumptions, weighty.MatchString)...)
	others = append(others, only(r.Assumptions, func(text string) bool { return !weighty.MatchString(text) })...)
	return distinct(caveats, func(text string) string { return text }), others
}

func isRoutine(note string) bool { return strings.HasPrefix(note, "the job's code had not ended") }

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// ownLine is what the user wrote, as far as it may be shown.
func ownLine(f verdict.Finding) string {
	shown := join(ifElse(strings.HasPrefix(f.Key, "-"), " ", " = "), f.Key, f.Value)
	// A line of a nested file has only the end of its key.
	if f.Line == "" || strings.Contains(f.Line, "…") && !strings.Contains(f.Line, f.Value) || isEndOfKey(f.Line, f.Key) {
		return shown
	}
	return f.Line
}

func isEndOfKey(line, key string) bool {
	name, _, _ := strings.Cut(line, ":")
	return strings.HasSuffix(key, "."+name) || !strings.Contains(line, key) && !strings.HasPrefix(strings.TrimPrefix(line, "… "), "-")
}

func (p *page) findingTitle(label string, tone ink, f verdict.Finding) {
	kind := f.Kind
	if f.Basis == verdict.Inferred {
		kind += ", inferred"
	}
	lead := p.paint(tone, label) + around(" ", p.paint(bold, f.Origin), "") + p.paint(faint, " ["+kind+"]")
	if line := ownLine(f); line != "" {
		lead += " " + p.paint(bold, p.shorten(line, max(p.Width-columns(lead)-1, len(f.Key)+len(" = 12345678"))))
	}
	p.line(lead)
}

// shorten cuts a text that is wider than its room, unless nothing is to be summarised.
func (p *page) shorten(text string, room int) string {
	if runes := []rune(text); !p.Verbose && len(runes) > room {
		return string(runes[:max(room-1, 0)]) + "…"
	}
	return text
}

const findingIndent = "    "

// problems gives a refusal once, below all the settings that it comes from.
func (p *page) problems(findings []verdict.Finding) {
	if len(findings) > 0 {
		p.gap()
	}
	// A refusal over a value that does not parse says all that the finding on that value would.
	findings = only(findings, func(f verdict.Finding) bool {
		return isRefusal(f) || !slices.ContainsFunc(findings, func(other verdict.Finding) bool {
			return isRefusal(other) && f.Kind == "bad-value" && other.Key == f.Key && other.Origin == f.Origin && other.Value == f.Value
		})
	})
	count := 0
	for _, group := range groupBy(findings, func(f verdict.Finding) string {
		if count++; isRefusal(f) {
			return f.Message
		}
		return fmt.Sprint(count)
	}) {
		for _, f := range group {
			p.findingTitle("problem", outcomeInks[verdict.Fail], f)
		}
		p.whatHappened(group)
	}
}

func (p *page) whatHappened(group []verdict.Finding) {
	f := group[0]
	first, quoted, _ := strings.Cut(f.Message, "\n")
	if isRefusal(f) && quoted != "" {
		first, quoted = "Flink refused:", f.Message
	}
	p.wrap(findingIndent, findingIndent, plain, first)
	p.quote(findingIndent, quoted)
	for _, fix := range distinct(group, func(f verdict.Finding) string { return fixLine(f.Fix) }) {
		p.wrap(findingIndent+p.paint(outcomeInks[verdict.Pass], "fix:")+" ", findingIndent+"     ", plain, fix)
	}
	if f.Fix == nil || p.Verbose {
		p.wrap(findingIndent, findingIndent, faint, f.Advice)
	}
	if p.Verbose {
		p.files(findingIndent, "evidence", f.Evidence...)
	}
}

// notes gives each a line, and says a message once for all the keys that it is about.
func (p *page) notes(findings []verdict.Finding) {
	for _, group := range groupBy(findings, func(f verdict.Finding) string { return fmt.Sprint(f.Accepted, f.Message, fixLine(f.Fix)) }) {
		f, label := group[0], "note"
		if f.Accepted {
			label = "accepted"
		}
		if len(group) > 1 || p.Verbose || strings.Contains(f.Message, "\n") {
			for _, f := range group {
				p.findingTitle(label, outcomeInks[verdict.Known], f)
			}
			p.whatHappened(group)
			continue
		}
		if strings.HasPrefix(f.Origin, "/") { // The message says what this reply of a cluster declares.
			f.Origin = ""
		}
		text := join(": ", f.Key, f.Message) + around("; ", f.Advice, "")
		if f.Basis == verdict.Inferred {
			text += " (inferred)"
		}
		p.wrap(p.paint(outcomeInks[verdict.Known], label)+around(" ", p.paint(bold, f.Origin), "")+" ", findingIndent, plain, text)
		if !f.Accepted {
			p.wrap(findingIndent+p.paint(outcomeInks[verdict.Pass], "fix:")+" ", findingIndent+"     ", plain, fixLine(f.Fix))
		}
	}
}

// untested names the keys. It gives the reasons only where there is something to do, or no key to name.
func (p *page) untested(findings []verdict.Finding) {
	if len(findings) == 0 {
		return
	}
	if p.Verbose {
		p.sections(Report{Findings: findings}.caveatSections())
		return
	}
	spelt := func(f verdict.Finding) bool { return f.Advice != "" || f.Key == "" }
	keys := distinct(only(findings, func(f verdict.Finding) bool { return !spelt(f) }), func(f verdict.Finding) string { return f.Key })
	if len(keys) > 0 {
		p.wrap(p.paint(bold, "Not tested:")+" ", "  ", faint, strings.Join(keys, ", "))
	}
	for _, group := range groupBy(only(findings, spelt), func(f verdict.Finding) string { return f.Message + f.Advice }) {
		places := each(group, func(f verdict.Finding) string { return join(" ", f.Key, around("(", f.Origin, ")")) })
		p.wrap(p.paint(bold, "Not tested:")+" ", "  ", faint, join(": ", join(", ", places...), join("; ", group[0].Message, group[0].Advice)))
	}
}

func (p *page) ending(r Report, assumptions int) {
	if r.Kind != KindExplain || p.Verbose || !slices.ContainsFunc(r.cells(), cell.isAnswered) {
		p.gap()
	}
	h := r.headline()
	flinks := join(" to ", each(r.Artefacts, func(a verdict.Artefact) string { return a.Flink })...)
	if p.Verbose {
		for _, a := range r.Artefacts {
			p.wrap("", "  ", faint, artefactLine(a))
		}
	}
	facts := []string{around("Flink ", flinks, "")}
	if r.Kind == KindExplain && len(r.Runs) > 0 {
		facts = append(facts, r.Runs[0].Mode)
	}
	if r.Seconds > 0 {
		facts = append(facts, duration(r.Seconds))
	}
	p.wrap(p.paint(bold+";"+outcomeInks[h.Tone], h.Verdict)+"  ", "  ", plain, h.Detail+around(" (", join(", ", facts...), ")"))
	if r.Patch != nil {
		command := []string{"patch", "-p1"}
		if r.Patch.In != "." {
			command = append(command, "-d", r.Patch.In)
		}
		p.line("Apply the fixes: " + p.paint(bold, shellescape.QuoteCommand(command)+" < "+shellescape.Quote(filepath.Join(r.Root, r.Patch.File))))
	}
	var hints []string
	if !p.Verbose && (assumptions > 0 || r.Kind == KindExplain) {
		hints = append(hints, cmp.Or(map[Kind]string{KindExplain: "-v shows losers, reasons and assumptions."}[r.Kind], "-v shows the assumptions."))
	}
	if r.Kind == KindExplain && r.Patch == nil && slices.ContainsFunc(r.Findings, func(f verdict.Finding) bool {
		return f.Fails() && f.Fix != nil && *f.Fix == verdict.Fix{Text: f.Fix.Text}
	}) {
		hints = append(hints, "--fix tries the fixes.")
	}
	if last := join(" ", append(hints, around("Evidence: ", r.Root, ""))...); last != "" {
		p.line(p.paint(faint, last))
	}
}
