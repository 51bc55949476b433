package reports

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// seen is what a reader would call the view.
func (b tab) seen() []string {
	b.t.Helper()
	return evaluate[[]string](b, `[...[...document.querySelectorAll("form [name]")].map((control) => control.value),
		document.querySelector("thead").innerText, document.querySelector("#grid h2").innerText, document.querySelector("#detail").innerText]`)
}

func TestTheViewOfAPage(t *testing.T) {
	run := inBrowser(t)

	run("it opens on a mismatch", func(t *testing.T, b tab) {
		b.show(everyOutcome())
		assert.Contains(t, b.text("h1"), "Failed")
		assert.Contains(t, b.text("#detail"), "expected cli to win, but code won with 3 (cli gave 5; measured)")
		assert.Equal(t, 1, strings.Count(b.text("#detail"), "expected cli"))
		assert.Regexp(t, `^code\s+3`, b.text("#detail [data-mark=won]"))
		b.do(chromedp.Click(css(`[data-cell="1"]`)))
		assert.Contains(t, b.text("#detail [data-mark=differs]"), "3072m")
	})

	run("its address holds the filters and the cell", func(t *testing.T, b tab) {
		root := b.show(manyCells(5000))
		b.search("scenario-")
		b.choose("mode", "yarn-session")
		b.choose("winner", "file")
		b.do(chromedp.Click(css("#grid .more")), chromedp.Click(css("tbody tr:nth-child(300) td:not([hidden]) .item")))
		before, view := b.seen(), evaluate[string](b, "location.hash.slice(1)")
		assert.Contains(t, before[len(before)-1], "scenario-9/1.19.3/yarn-session")

		b.do(chromedp.Reload())
		assert.Equal(t, before, b.seen())
		b.visit(filepath.Join(root, "report.html"), view)
		assert.Equal(t, before, b.seen())
		assert.True(t, b.isInSight(`document.querySelector("[aria-current]")`))

		b.visit(filepath.Join(root, "report.html"), "mode=gone&cell=constructor&show-1=x")
		assert.Equal(t, pageRows, b.count(".scroll tbody tr"), "an address of another report shows all")
	})

	run("an evidence link leads away, and back to the same view", func(t *testing.T, b tab) {
		r := everyOutcome()
		r.Runs[0].Settings[2].Evidence = []string{"a b/#1?100%.txt"}
		root := b.show(r)
		require.NoError(t, os.Mkdir(filepath.Join(root, "a b"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, "a b", "#1?100%.txt"), []byte("the evidence"), 0o644))
		b.choose("mode", "yarn-application")
		b.do(chromedp.Click(css(`[data-cell="2"]`)))
		before := b.seen()

		b.do(chromedp.Click(css("#detail .links a")), chromedp.WaitNotPresent(css("#detail")), chromedp.WaitVisible(css("pre")))
		assert.Equal(t, "the evidence", b.text("pre"))
		b.is("history.back()")
		b.do(chromedp.WaitVisible(css("#detail h3")))
		assert.Equal(t, before, b.seen())
		assert.Equal(t, 3, b.count(".item"))
	})

	run("a mode shows only its columns", func(t *testing.T, b tab) {
		b.show(manyCells(100))
		b.choose("mode", "yarn-session")
		assert.Regexp(t, `^Setting\s+yarn-session\s+1.19.3\s*$`, b.text("thead"))
		assert.Equal(t, 20, b.count(".item"))
		assert.True(t, b.isInSight(`document.querySelector("td:not([hidden]) .item")`))
		assert.Contains(t, b.text("#detail .run"), "yarn-session")
	})

	run("the keyboard moves in the grid, to the details and back", func(t *testing.T, b tab) {
		b.do(chromedp.EmulateViewport(1100, 600))
		b.show(manyCells(175))
		const focused = "document.activeElement"
		assert.Equal(t, 1, b.count(`.item:not([tabindex="-1"])`), "the grid is one stop for Tab")
		b.do(chromedp.Click(css(`[data-cell="0"]`)))
		for _, step := range []struct{ key, run, heading string }{
			{kb.ArrowRight, "standalone-application/subset-0", "parallelism.default"},
			{kb.ArrowDown, "standalone-application/subset-0", "taskmanager.memory.process.size"},
			{kb.End, "yarn-session/subset-0", "taskmanager.memory.process.size"},
			{kb.PageDown, "yarn-session/subset-2", "taskmanager.memory.process.size"},
			{kb.PageDown, "yarn-session/subset-4", "taskmanager.memory.process.size"},
			{kb.Home, "standalone/subset-4", "taskmanager.memory.process.size"},
			{kb.PageUp, "standalone/subset-2", "taskmanager.memory.process.size"},
			{kb.ArrowUp, "standalone/subset-2", "parallelism.default"},
		} {
			b.press(step.key)
			assert.Contains(t, b.text("#detail .run"), step.run)
			assert.Equal(t, step.heading, b.text("#detail h3"))
			assert.True(t, b.isInSight(focused), "the focus is hidden at %s", step.run)
		}
		require.True(t, b.is(`((frame) => frame.scrollWidth > frame.clientWidth)(document.querySelector(".scroll"))`), "the grid has to scroll sideways")
		b.press(kb.Enter)
		assert.True(t, b.is(focused+`.id === "detail"`))
		b.press(kb.Tab)
		assert.True(t, b.is(focused+`.matches("#detail a")`))
		b.press(kb.Escape)
		assert.True(t, b.is(focused+`.matches(".item[aria-current]")`))
	})

	run("a narrow window has whole values beside their names", func(t *testing.T, b tab) {
		b.do(chromedp.EmulateViewport(400, 800))
		for _, r := range []Report{everyOutcome(), manyCells(25), explained(t, "operators"), surveyed(t, "standalone"), difference()} {
			b.show(r)
			assert.LessOrEqual(t, evaluate[int](b, "document.documentElement.scrollWidth"), 400, r.Kind)
			assert.Empty(t, evaluate[[]string](b, `[...document.querySelectorAll(".scroll, .item, .item b, tbody th")]
				.filter((node) => node.scrollWidth > node.clientWidth + 1 || node.getBoundingClientRect().right > 400).map((node) => node.textContent)`), r.Kind)
		}
		b.show(manyCells(25))
		b.do(chromedp.ScrollIntoView(css(`[data-cell="16"]`)))
		assert.True(t, b.isInSight(`document.querySelector('[data-cell="16"] b')`))
		assert.True(t, b.isInSight(`document.querySelector('[data-cell="16"]').closest("tr").cells[0]`))
		assert.Contains(t, evaluate[string](b, `getComputedStyle(document.querySelector('[data-cell="16"]').parentElement, "::before").content`), "yarn-session")
		b.do(chromedp.Click(css(`[data-cell="16"]`)), chromedp.Click(css(".back")))
		assert.True(t, b.isInSight("document.activeElement"))
	})

	run("what is asked for comes into view, with the focus", func(t *testing.T, b tab) {
		r := manyCells(500)
		r.Incomplete, r.Runs[1].Fixed, r.Runs[2].Retries, r.Runs[3].Outcome = []string{"killed"}, true, 1, verdict.Error
		page := filepath.Join(b.show(r), "report.html")
		for _, width := range []int64{1280, 760, 400} {
			b.do(chromedp.EmulateViewport(width, 700))
			b.visit(page, "cell=316")
			assert.True(t, b.is(`document.activeElement.dataset.cell === "316"`), width)
			assert.True(t, b.isInSight("document.activeElement"), width)
			if width < 1000 {
				b.do(chromedp.Click(css(`[data-cell="316"]`)))
				assert.True(t, b.is(`document.activeElement.id === "detail"`), width)
			}
			assert.True(t, b.isInSight(`document.querySelector("#detail h3")`), width)

			b.do(chromedp.Click(css("nav button:nth-child(2)")))
			assert.Contains(t, evaluate[string](b, `document.activeElement.querySelector("h2").innerText`), "Errors", width)
			assert.True(t, b.isInSight(`document.activeElement.querySelector("h2")`), width)
		}
	})

	run("a search reaches the details, and names the filter that hides its row", func(t *testing.T, b tab) {
		b.show(everyOutcome())
		b.search("metaspace")
		assert.Equal(t, 3, b.count(".item"))
		b.choose("outcome", "fail")
		b.search("heartbeat.timeout")
		assert.Equal(t, []string{"1 row matches the search, but not the filter outcome: fail."}, b.texts(".filtered"))
	})

	run("an error links to the logs, and says which is empty", func(t *testing.T, b tab) {
		dir := evidence.Folder(t.TempDir())
		require.NoError(t, os.CopyFS(string(dir), os.DirFS("../testdata/recordings/report")))
		var record evidence.Record
		require.NoError(t, dir.ReadJSON("case-4/record.json", &record))
		record.Failure = &evidence.Failure{What: "waited 1s for the cluster to start"}
		require.NoError(t, errors.Join(dir.WriteJSON("case-4/record.json", record), dir.Copy("case-4/logs/jobmanager.log", strings.NewReader(""))))
		results, err := verdict.LoadOwn(string(dir))
		require.NoError(t, err)
		b.show(Report{Results: results})
		assert.Contains(t, b.text("section"), "logs/jobmanager.log is empty")
		assert.Contains(t, b.texts("section .links a"), "case-4/logs/jobmanager.log")
	})

	run("words are explained where they stand", func(t *testing.T, b tab) {
		split := contest("heartbeat.timeout", setting.Split, "cli", "5s", "setter", "6s")
		split.Grade = verdict.Read
		b.show(Report{Results: resultsOf(runOf("words", "1.19.3", "standalone", verdict.Pass,
			split, contest("a.b", setting.CLI, "cli", "5"), contest("c.d", setting.Setter, "setter", "5")))})
		for _, word := range []string{"cli", "setter", "read", "split"} {
			text := meanings[slices.IndexFunc(meanings, func(m meaning) bool { return m.Word == word })].Text
			assert.Contains(t, b.text(".legend"), word+" "+text)
			assert.Contains(t, b.text("#detail"), text)
			assert.Contains(t, evaluate[string](b, `[...document.querySelectorAll(".item")].map((cell) => cell.title).join()`), word+": "+text)
		}
	})

	run("many cells are paged and filtered", func(t *testing.T, b tab) {
		b.show(manyCells(5000))
		assert.Equal(t, pageRows, b.count(".scroll tbody tr"))
		b.do(chromedp.Click(css("#grid .more")))
		assert.Equal(t, 3*pageRows, b.count(".scroll tbody tr"))
		b.search("SCENARIO-12 pipeline.name")
		assert.Equal(t, "8 of 1000 rows", b.text("#grid h2 small"))
		b.search("nowhere")
		assert.Equal(t, 1, b.count("#nothing"))
		b.choose("q", "")
		b.choose("outcome", "fail")
		assert.Equal(t, 10, b.count(".item:not(.dim)"))
	})
}

func TestEveryLayerAndGradeHasAMeaning(t *testing.T) {
	words := each(meanings, func(m meaning) string { return m.Word })
	for _, layer := range append(slices.Clone(setting.Layers), setting.With, setting.Stock, setting.Harness, setting.Default, setting.None, setting.Split, setting.Unread, verdict.Tie) {
		assert.Contains(t, words, string(layer))
		assert.Contains(t, pageStyle, "[data-winner="+string(layer)+"]", "it has no colour")
	}
	assert.Subset(t, words, []string{"measured", "held", "read", "declared"})
}
