package reports

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/analysis/survey"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// explained is a recording of a real explanation.
func explained(t *testing.T, name string) Report {
	t.Helper()
	folder := "../testdata/explanations/" + name
	e, err := explain.Load(folder, evidence.Folder(folder), Word)
	require.NoError(t, err)
	return Of(KindExplain, e)
}

// surveyed is a recording of a real survey.
func surveyed(t *testing.T, name string) Report {
	t.Helper()
	folder := "../testdata/surveys/" + name
	results, err := verdict.Load(folder, folder)
	require.NoError(t, err)
	rows, err := survey.Load(&results, folder)
	require.NoError(t, err)
	return Report{Kind: KindSurvey, Results: results, Survey: rows}
}

func (b tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter((node) => node.checkVisibility()).map((node) => node.innerText.replace(/\s+/g, " ").trim())`, selector))
}

func TestThePageOfADiff(t *testing.T) {
	run := inBrowser(t)

	run("changes are grouped by kind, and searched", func(t *testing.T, b tab) {
		side := func(flink, timeout string, options ...setting.Option) diff.Side {
			results := resultsOf(runOf("same", flink, "standalone", verdict.Pass, contest("a.b", setting.CLI, "cli", "9")))
			results.Artefacts[0].Catalogue = setting.NewCatalogue(append(options, setting.Option{Key: "z.timeout", Default: &timeout}))
			return diff.Side{Results: results}
		}
		gone := []setting.Option{
			{Key: "$internal.pipeline.job-id"}, {Key: "class", Class: "org.apache.flink.configuration.MetricOptions"},
			{Key: "factory.class", Class: "org.apache.flink.configuration.MetricOptions"}, {Key: "chainEnd", Class: "org.apache.flink.streaming.api.graph.StreamConfig"},
		}
		for i := range 300 {
			gone = append(gone, setting.Option{Key: fmt.Sprintf("akka.gone-%03d", i)})
		}
		b.show(Report{Kind: KindDiff, Changes: diff.Compare(side("1.19.3", "10s", gone...), side("2.3.0", "20s", setting.Option{Key: "b.new"}), diff.Options{})})
		assert.Equal(t, []string{"Changed defaults 1", "Removed options 300", "New options 1"}, b.texts("h2"))
		assert.Contains(t, b.text("section"), "10s in 1.19.3 -> 20s in 2.3.0")
		b.search("gone-287")
		assert.Equal(t, []string{"akka.gone-287 gone in 2.3.0"}, b.texts("li"))
	})

	run("changed cells are marked, and come first", func(t *testing.T, b tab) {
		before, after := recorded(t, "1.19.3"), recorded(t, "2.3.0")
		r := Report{Kind: KindDiff, Results: before.Results, Changes: diff.Compare(diff.Side{Results: before.Results}, diff.Side{Results: after.Results}, diff.Options{})}
		r.Runs = append(append([]verdict.Run{sizedRun()}, r.Runs...), after.Runs...)
		b.show(r)
		assert.Contains(t, b.text("section"), "9 from cli in 1.19.3 -> 8 from setter in 2.3.0")
		assert.Contains(t, b.text("tbody tr"), "changed")
		assert.Subset(t, b.texts("[data-change]"), []string{"9 cli changed", "8 setter known changed"})
		b.choose("change", "changed")
		assert.NotContains(t, b.text("tbody"), "sized")
	})
}

func TestThePageOfASurvey(t *testing.T) {
	run := inBrowser(t)

	run("old names are found, and an exact match leads", func(t *testing.T, b tab) {
		r := surveyOf(1000)
		for i, key := range []string{"client.heartbeat.timeout", "heartbeat.timeout", "pekko.ask.timeout", "akka.ask.timeout.callstack"} {
			r.Survey.Options[4*i].Key = key
		}
		r.Artefacts[0].Catalogue = setting.NewCatalogue([]setting.Option{{Key: "pekko.ask.timeout", Old: []string{"akka.ask.timeout"}}})
		b.show(r)
		b.search("heartbeat.timeout")
		assert.Equal(t, []string{"heartbeat.timeout", "client.heartbeat.timeout"}, b.texts("tbody th"))
		assert.Equal(t, "heartbeat.timeout", b.text("#detail h3"))
		b.search("akka.ask.timeout")
		assert.Equal(t, []string{"pekko.ask.timeout old name: akka.ask.timeout", "akka.ask.timeout.callstack"}, b.texts("tbody th"))
		b.search("option-997")
		assert.Equal(t, []string{"session > cluster-file > default read"}, b.texts(".item"))
	})

	run("a held value is shown in its field", func(t *testing.T, b tab) {
		r, s := surveyOf(1), contest("some.option-0", setting.Code, "cli", "5", "code", "3")
		s.Grade, s.Fields = verdict.Held, []verdict.Field{{Process: "taskmanager-1", Name: "org.apache.flink.Monitor.timeout", Value: "3"}}
		r.Runs[0].Settings, r.Survey.Options[0].Grade, r.Survey.Options[0].Evidence = []verdict.Setting{s}, verdict.Held, s.Evidence
		b.show(r)
		assert.Regexp(t, `^taskmanager-1 holds 3 ?code Monitor.timeout$`, b.texts("#detail tr")[0])
		assert.Contains(t, b.text(".legend"), "held a live object")
	})

	run("an unread option is not explained as read", func(t *testing.T, b tab) {
		r := surveyOf(3)
		r.Survey.Options[2].Grade = verdict.Read
		b.show(r)
		b.search("some.option-2")
		assert.Contains(t, b.text("#detail"), "no process read")
		assert.NotContains(t, b.text("#detail"), "fetched the value")
	})

	run("more rows keep the place, and the arrows reach them", func(t *testing.T, b tab) {
		b.show(surveyOf(1000))
		const lastShown = `document.querySelector(".scroll tbody").rows[199].querySelector(".item")`
		b.is(lastShown + `.scrollIntoView({block: "end"}), document.querySelector("#grid .more").scrollIntoView({block: "end"})`)
		require.True(t, b.isInSight(lastShown))
		b.do(chromedp.Click(css("#grid .more")))
		assert.Equal(t, 3*pageRows, b.count(".scroll tbody tr"))
		assert.True(t, b.isInSight(lastShown))

		b.do(chromedp.Click(css("tbody tr:nth-child(600) .item")))
		b.press(kb.ArrowDown)
		assert.True(t, b.is(`document.activeElement.closest("tr").sectionRowIndex === 600`))
		assert.True(t, b.isInSight("document.activeElement"))
	})

	run("a survey on YARN names its Hadoop", func(t *testing.T, b tab) {
		b.show(surveyed(t, "yarn-session"))
		assert.Contains(t, b.texts(".artefact div"), "Hadoop 3.4.1")
	})

	run("the deciding lines are on the page", func(t *testing.T, b tab) {
		dir := t.TempDir()
		require.NoError(t, WriteAll(dir, surveyed(t, "standalone")))
		b.visit(filepath.Join(dir, "report.html"), "")
		b.search("heartbeat.timeout")
		assert.Equal(t, []string{"ROUND 1", "ROUND 2", "ROUND 3"}, b.texts("#detail h4"))
		assert.Regexp(t, `^jobmanager-1 read 0+50000 ?session \w+\.\w+`, b.texts("#detail tr")[0])
		file, words, _ := strings.Cut(evaluate[string](b, `decodeURIComponent(document.querySelector("#detail a").href)`), "#:~:text=")
		_, file, _ = strings.Cut(file, "testdata/surveys/")
		assert.Regexp(t, `round-1/trace/jobmanager-1.jsonl$`, file)
		trace, err := os.ReadFile("../testdata/surveys/" + file)
		require.NoError(t, err)
		assert.Regexp(t, regexp.QuoteMeta(words)+`","value":"0+50000"`, string(trace), "the link opens at the deciding read")
		b.search("pipeline.max-parallelism")
		assert.Regexp(t, `^job.json shows 7\d ?code$`, b.texts("#detail tr")[0])
	})
}

func TestThePageOfAUsersJob(t *testing.T) {
	run := inBrowser(t)

	run("findings come first, and files and untested keys are found", func(t *testing.T, b tab) {
		r := explanation()
		r.Runs[0].Settings[0].Layers[0].Origin, r.Findings[0].Origin = "submit.sh:7", "submit.sh:9"
		b.show(r)
		assert.Contains(t, b.text("section"), "Main.java:12")
		b.search("submit.sh")
		assert.Equal(t, []string{"parallelism.default"}, b.texts("tbody th"))
		assert.Len(t, b.texts(".findings li"), 1)
		b.search("s3.endpoint")
		assert.Equal(t, []string{"Not tested 1 of 1", "What was run"}, b.texts("h2"))
	})

	run("an upgrade starts with the job that does not start, and links to its patch", func(t *testing.T, b tab) {
		r := explanation()
		r.Kind, r.Runs, r.Patch = KindUpgrade, nil, &verdict.Patch{File: "fix.patch", In: "."}
		r.Findings = append(r.Findings, verdict.Finding{Kind: verdict.JobFailed, Severity: verdict.Problem, Message: "your job does not start"})
		root := b.show(r)
		assert.Contains(t, b.text("section li"), "your job does not start")
		assert.Equal(t, filepath.Join(root, "fix.patch"), evaluate[string](b, `document.querySelector("header a").pathname`))
	})

	run("a part of the memory is found, and so is a key as it is pasted", func(t *testing.T, b tab) {
		b.show(explained(t, "operators"))
		b.search("metaspace")
		assert.Equal(t, 1, b.count("#pictures .memory"))
		for _, pasted := range []string{"-Dparallelism.default", "-D parallelism.default=9", `"parallelism.default":`} {
			b.search(pasted)
			assert.Equal(t, []string{"parallelism.default"}, b.texts("tbody th"), pasted)
		}
	})

	run("a refused case is headed by its cause", func(t *testing.T, b tab) {
		const cause = "Sum of configured JVM Metaspace and JVM Overhead exceed configured Total Process Memory"
		slots, memory := contest("taskmanager.numberOfTaskSlots", "", "file", "2"), contest("taskmanager.memory.process.size", "", "file", "100m")
		slots.Outcome, memory.Outcome = verdict.Error, verdict.Error
		refused := runOf("tiny", "1.19.3", "standalone", verdict.Error, slots, memory)
		refused.Refusal = &verdict.Refusal{Message: "IllegalConfigurationException: " + cause}
		b.show(Report{Results: resultsOf(refused)})
		assert.Equal(t, "Flink refused: "+cause, b.text("#detail h3"))
		b.do(chromedp.Click(css(`[data-cell="1"]`)))
		assert.Equal(t, "Flink refused: "+cause, b.text("#detail h3"))

		b.show(explained(t, "bad-value"))
		assert.Regexp(t, `^Flink refused: .*(parse|For input)`, b.text("#detail h3"))
		assert.Regexp(t, `\d settings not tested, since the submission was refused`, b.text("h1"))
		assert.Equal(t, []string{"refused"}, b.texts(".item b"))
		assert.Equal(t, 1, b.count(".item"))
	})

	run("a misspelt key is no option, and has no default", func(t *testing.T, b tab) {
		r := explained(t, "two-jobs")
		unknown := only(r.Findings, func(f verdict.Finding) bool { return f.Kind == rules.UnknownKey })[0]
		b.show(r)
		b.search(unknown.Key)
		assert.Equal(t, []string{"not an option"}, b.texts(".item"))
		assert.NotRegexp(t, "skip|default", b.text("#detail"))
		assert.Contains(t, b.text("#detail"), unknown.Origin)
	})

	run("the graph has each operator's parallelism and its place, and the memory is a bar", func(t *testing.T, b tab) {
		r := explained(t, "operators")
		b.show(r)
		assert.Equal(t, []string{
			"Source: Sequence Source parallelism 3 from Job.java:11", "Map parallelism 8 from command line",
			"Sink: Print to Std. Out parallelism 2 from Job.java:13",
		}, b.texts(".vertex"))
		b.do(chromedp.WaitReady(css(".graph path")))
		assert.Equal(t, len(r.Runs[0].Graph)-1, b.count(".graph path"))

		widths := evaluate[[]float64](b, `[...document.querySelectorAll("#pictures .memory span")].map((slice) => slice.getBoundingClientRect().width)`)
		parts := only(r.Runs[0].TaskManager.Memory, func(p witness.MemoryPart) bool { return p.Bytes > 0 })
		require.Len(t, widths, len(parts))
		for i, part := range parts {
			assert.InEpsilon(t, float64(part.Bytes)/float64(parts[0].Bytes), widths[i]/widths[0], 0.02, part.Name)
		}
	})

	run("the graph claims no source that was not seen, and has the edge that skips a stage", func(t *testing.T, b tab) {
		r := explanation()
		for _, v := range []witness.Vertex{
			{ID: "a", Name: "read", Parallelism: "1"},
			{ID: "b", Name: "count", Parallelism: "4", Inputs: []witness.Edge{{From: "a"}}},
			{ID: "c", Name: "join", Parallelism: "4", Inputs: []witness.Edge{{From: "a"}, {From: "b"}}},
		} {
			r.Runs[0].Graph = append(r.Runs[0].Graph, verdict.Vertex{Vertex: v})
		}
		b.show(r)
		assert.Equal(t, "count parallelism 4 in this sandbox; its source was not seen", b.texts(".stage")[1])
		b.do(chromedp.WaitReady(css(".graph path")))
		assert.Equal(t, 3, b.count(".graph path"))
	})

	run("users' text stays text", func(t *testing.T, b tab) {
		for kind, r := range awkwardReports() {
			r.Runs[0].Graph = []verdict.Vertex{{Vertex: witness.Vertex{Name: awkward, Parallelism: awkward}, Winner: setting.CLI, Sources: r.Runs[0].Settings[0].Layers}}
			b.show(r)
			assert.NotEqual(t, "ran", evaluate[string](b, "document.title"), kind)
			assert.NotRegexp(t, "[\x00\x1b\u009b\u202e]", b.text("body"), kind)
			assert.True(t, b.is(`[...document.links].every((link) => link.protocol === "file:")`), kind)
			assert.Contains(t, b.text("#detail h3"), "<script>document.title", kind)
		}
	})
}
