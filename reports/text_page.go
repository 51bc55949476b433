package reports

import (
	"bufio"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/text/progress"
)

// ink is the parameter of a terminal's colour sequence.
type ink string

const (
	plain ink = ""
	bold  ink = "1"
	faint ink = "2"
)

var outcomeInks = map[verdict.Outcome]ink{
	verdict.Pass: "32", verdict.Observed: "36", verdict.Fail: "1;31", verdict.Error: "1;35",
	verdict.Inconclusive: "1;35", verdict.Known: "33", verdict.Skip: faint,
}

// page lays out text for a terminal.
type page struct {
	Style
	out     *bufio.Writer
	root    string
	started bool
}

// paint makes text harmless, and colours it. All text goes through here on its way to the page.
func (p *page) paint(color ink, content string) string {
	content = progress.Printable(content)
	if !p.Color || color == plain || content == "" {
		return content
	}
	return "\x1b[" + string(color) + "m" + content + "\x1b[0m"
}

func (p *page) outcome(o verdict.Outcome) string { return p.paint(outcomeInks[o], string(o)) }

// line writes text that is already painted.
func (p *page) line(painted string) {
	p.started = true
	_, _ = p.out.WriteString(painted + "\n")
}

func (p *page) gap() {
	if p.started {
		p.line("")
	}
}

func columns(painted string) int { return text.StringWidthWithoutEscSequences(painted) }

// wrap writes prose after a painted lead. It never breaks a word, so keys and paths can still be copied.
func (p *page) wrap(lead, indent string, color ink, prose string) {
	if prose == "" {
		return
	}
	var words []string
	used := columns(lead)
	for word := range strings.SplitSeq(progress.Printable(prose), " ") {
		width := columns(word)
		if len(words) > 0 && word != "" && used+width > p.Width {
			p.line(lead + p.paint(color, strings.TrimRight(strings.Join(words, " "), " ")))
			lead, words, used = indent, nil, len(indent)
		}
		words, used = append(words, word), used+width+1
	}
	p.line(lead + p.paint(color, strings.Join(words, " ")))
}

// align lays out painted cells in columns, gap spaces apart.
func align(rows [][]string, gap int) []string {
	t := table.NewWriter()
	t.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: strings.Repeat(" ", gap)}})
	for _, row := range rows {
		t.AppendRow(each(row, func(painted string) any { return painted }))
	}
	return each(strings.Split(t.Render(), "\n"), func(line string) string { return strings.TrimRight(line, " ") })
}

func (p *page) table(indent string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	for _, line := range align(rows, 2) {
		p.line(indent + line)
	}
}
