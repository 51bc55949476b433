package reports

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/progress"
)

// The wording that the formats share. It returns users' text as it is; each format makes that harmless.

// printableLines splits a message such as a stack trace into harmless lines.
func printableLines(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		lines = append(lines, progress.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return lines
}

func printableBlock(text string) string { return strings.Join(printableLines(text), "\n") }

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

func winners(s verdict.Setting) []verdict.LayerValue {
	return only(s.Layers, func(l verdict.LayerValue) bool { return l.Won })
}

func layerOf(l verdict.LayerValue) setting.Layer { return l.Layer }

func observed(s verdict.Setting) string {
	// Whoever wrote 32g does not think of it as 32768m.
	if size, isSize := setting.Bytes(s.Value); isSize && s.Unit == "bytes" && s.Value != s.Observed && strconv.FormatInt(size, 10) == s.Observed {
		return s.Value
	}
	if s.Observed == "" && s.Winner != "" && s.Winner != setting.Unread {
		return "nothing"
	}
	return setting.Humane(s.Observed, s.Unit)
}

// winner is the layer with its priority, such as "code P1".
func winner(s verdict.Setting) string { return join(" ", string(s.Winner), s.Priority) }

// observation says what was seen, such as "3 from code (P1, measured)".
func observation(s verdict.Setting) string {
	notes := around(" (", join(", ", s.Priority, string(s.Grade)), ")")
	switch s.Winner {
	case "":
		return observed(s)
	case setting.None:
		return observed(s) + ", which no layer gave" + notes
	case setting.Unread:
		return "unread: no process read the key"
	case verdict.Tie:
		return observed(s) + ", which " + setting.Join(distinct(winners(s), layerOf), " and ") + " give alike" + notes
	case setting.Split:
		return "split" + around(": ", parts(s), "") + notes
	}
	rival := ifElse(s.WinningKey != s.Key, around(" as ", s.WinningKey, ""), "")
	return join(" ", observed(s), "from "+string(s.Winner)) + rival + notes
}

// lostValue says what the expected layer gave, if it lost.
func lostValue(s verdict.Setting) string {
	lost := only(s.Layers, func(l verdict.LayerValue) bool {
		return !l.Won && (string(l.Layer) == s.Expected || l.Layer.Priority() == s.Expected)
	})
	return around(s.Expected+" gave ", join(" or ", each(lost, func(l verdict.LayerValue) string { return l.Value })...), "")
}

func parts(s verdict.Setting) string { return join("; ", partLines(s)...) }

func partHas(s verdict.Setting, p verdict.Part) string {
	return p.Where + " has " + setting.Humane(p.Observed, s.Unit)
}

func partLines(s verdict.Setting) []string {
	return each(s.Parts, func(p verdict.Part) string {
		value := partHas(s, p)
		switch p.Winner {
		case setting.None:
			return value + ", which no layer gave"
		case verdict.Tie:
			return value + ", which several layers give alike"
		}
		return join(" from ", value, string(p.Winner)) + around(" (", p.Origin, ")")
	})
}

// givenValue is a layer's value, with its key where that is a rival's.
func givenValue(s verdict.Setting, l verdict.LayerValue) string {
	value := cmp.Or(l.Value, `""`)
	if l.Key != "" && l.Key != s.Key {
		return l.Key + "=" + value
	}
	return value
}

// remarks are the lines that belong beside a setting: parts that differ, echoes that disagree and related facts.
func remarks(s verdict.Setting, verbose bool) []string {
	var lines []string
	differing := distinct(s.Parts, func(p verdict.Part) setting.Layer { return p.Winner })
	switch {
	case s.Grade == verdict.Measured:
		lines = partLines(s)
	case s.Winner == setting.Split && s.Outcome == verdict.Observed: // Its observation lists the parts.
	case len(differing) > 1 || (verbose && len(differing) > 0):
		lines = []string{parts(s)}
	}
	return append(lines, relatedFacts(s, s.Winner != "" && (verbose || len(s.Reads) > 0))...)
}

// relatedFacts lists the fields that hold a setting, the echoes that disagree, and what was seen beside it.
func relatedFacts(s verdict.Setting, withFields bool) (lines []string) {
	if withFields {
		lines = append(lines, around("held in ", join(", ", distinct(s.Fields, func(f verdict.Field) string { return f.Name })...), ""))
	}
	disagreeing := only(s.Declared, func(d verdict.Declaration) bool { return !d.Agrees })
	for _, echoes := range groupBy(disagreeing, func(d verdict.Declaration) string { return d.Value }) {
		sources := distinct(echoes, func(d verdict.Declaration) string { return d.Source })
		lines = append(lines, fmt.Sprintf("declared as %s by %s", echoes[0].Value, join(" and ", sources...)))
	}
	return unique(append(lines, join("; ", each(s.Beside, func(f witness.Fact) string { return f.Name + " " + f.Value })...)))
}

func size(bytes int64) string { return setting.Humane(strconv.FormatInt(bytes, 10), "bytes") }

func memoryLine(tm witness.Layout) string {
	used := only(tm.Memory, func(p witness.MemoryPart) bool { return p.Bytes > 0 })
	return size(tm.ProcessBytes) + around(" = ", join(" + ", each(used, func(p witness.MemoryPart) string {
		return p.Name + " " + size(p.Bytes)
	})...), "")
}

func grant(tm witness.Layout) string {
	if tm.GrantedMB == 0 {
		return ""
	}
	return fmt.Sprintf("YARN granted %dm and %s", tm.GrantedMB, Plural(int(tm.GrantedCores), "vcore"))
}

// refusal says how Flink's answer stands to what the scenario expected of it.
func refusal(run *verdict.Run) string {
	switch {
	case run.Refusal == nil:
		return ""
	case run.Refusal.Expected == "":
		return "Flink refused"
	case run.Refusal.Message == "" && run.Outcome != verdict.Fail && run.Outcome != verdict.Known:
		return fmt.Sprintf(`expected a refusal with "%s"`, run.Refusal.Expected)
	case run.Refusal.Message == "":
		return fmt.Sprintf(`expected a refusal with "%s", but Flink accepted the submission`, run.Refusal.Expected)
	case run.Outcome == verdict.Pass:
		return "Flink refused, as expected"
	default:
		return fmt.Sprintf(`expected a refusal with "%s", but Flink's reason was another`, run.Refusal.Expected)
	}
}

// runReason is the run's reason and Flink's refusal, with nothing said twice.
func runReason(run *verdict.Run) string {
	if run.Refusal == nil || strings.Contains(run.Reason, run.Refusal.Message) {
		return run.Reason
	}
	return join("\n", run.Reason, run.Refusal.Message)
}

func artefactLine(a verdict.Artefact) string {
	return join(", ", "Flink "+a.Flink, around("JDK ", a.JDK, ""), around("Hadoop ", a.Hadoop, ""), around("Kubernetes ", a.Kubernetes, ""), around("operator ", a.Operator, ""), around("runtime ", a.Runtime, ""))
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1f s", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}

func coverageLine(c verdict.SurveyCoverage) string {
	line := fmt.Sprintf("Flink %s, %s: an order for %d of %s, %d tried", c.Flink, c.Mode, c.Ordered, Plural(c.Total, "option"), c.Tried)
	if c.InForce > 0 {
		line += fmt.Sprintf("; %d held or measured", c.InForce)
	}
	return line
}

// commandLine is the command, ready to paste into a shell.
func (r Report) commandLine() string {
	return strings.Join(each(r.Command, func(word string) string {
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			return quoted
		}
		return word
	}), " ")
}

// occasion says when the evidence was gathered, and by what.
func (r Report) occasion() string {
	var started, took string
	if !r.Started.IsZero() {
		started = "started " + r.Started.UTC().Format("2006-01-02 15:04 UTC")
	}
	if r.Seconds > 0 {
		took = "took " + duration(r.Seconds)
	}
	return join(", ", around("flinklab ", r.Tool, ""), started, took)
}
