package reports

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var (
	pageToShoot = flag.String("page", "", "the report.html of which TestScreenshot takes a picture")
	screenshot  = flag.String("screenshot", "", "the PNG file that TestScreenshot writes")
	screenSize  = flag.String("screen", "1360x860", "the size of that picture")
	fragment    = flag.String("view", "", "what follows the # in the page's address")
	scheme      = flag.String("scheme", "light", "its colours: light or dark")
)

// css marks a selector. A plain string would also be searched for as text, and found in the page's own style sheet.
type css = chromedp.CSS

// tab is a tab of headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		require.NotEqual(t, "1", os.Getenv("FLINKLAB_REQUIRE_BROWSER"), "a browser is required: %v", err)
		t.Skip("the HTML report was not tested in a browser: install chromium")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1360, 860),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return tab{t, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) visit(file, view string) {
	b.t.Helper()
	file, err := filepath.Abs(file)
	require.NoError(b.t, err)
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate((&url.URL{Scheme: "file", Path: file}).String()+around("#", view, "")))
}

// show writes the report into a folder of its own, opens it and returns the folder.
func (b tab) show(r Report) string {
	b.t.Helper()
	r.Root = b.t.TempDir()
	require.NoError(b.t, WriteAll(r.Root, r))
	b.visit(filepath.Join(r.Root, "report.html"), "")
	return r.Root
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	require.NoError(b.t, err)
	return value
}

func (b tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

func (b tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, fmt.Sprintf("[...document.querySelectorAll(%q)].filter((node) => node.checkVisibility()).length", selector))
}

func (b tab) is(condition string) bool {
	b.t.Helper()
	return evaluate[bool](b, "Boolean("+condition+")")
}

func (b tab) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(key))
	}
}

// search fills the search box in. Only the last letter is typed, as each key costs a round trip.
func (b tab) search(words string) {
	b.t.Helper()
	b.choose("q", words[:len(words)-1])
	b.do(chromedp.SendKeys(css("#search input"), words[len(words)-1:]))
}

// choose sets a control as a reader would.
func (b tab) choose(name, value string) {
	b.t.Helper()
	require.True(b.t, b.is(fmt.Sprintf(`((control) => {
		control.value = %[2]q;
		control.dispatchEvent(new Event("input", {bubbles: true}));
		return control.value === %[2]q;
	})(document.querySelector("[name=%[1]s]"))`, name, value)), "%s has no %s", name, value)
}

// isInSight reports whether nothing covers or cuts off either end of an element.
func (b tab) isInSight(node string) bool {
	b.t.Helper()
	return b.is(fmt.Sprintf(`((node, box = node.getBoundingClientRect()) =>
		[[box.left + 4, box.top + 4], [box.right - 4, box.bottom - 4]].every(([x, y]) => node.contains(document.elementFromPoint(x, y))))(%s)`, node))
}

// inBrowser runs tests one after another in one tab, each in a window of 1280 px.
func inBrowser(t *testing.T) (run func(name string, test func(*testing.T, tab))) {
	browser := newTab(t)
	browser.do() // The browser lives as long as the context of its first use.
	return func(name string, test func(*testing.T, tab)) {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(browser.ctx, time.Minute)
			defer cancel()
			b := tab{t, ctx}
			b.do(chromedp.EmulateViewport(1280, 800))
			test(t, b)
		})
	}
}

// TestScreenshot makes the README's picture. docs/contributing/testing.md has the command.
func TestScreenshot(t *testing.T) {
	if *pageToShoot == "" || *screenshot == "" {
		t.Skip("takes a picture only when given -page and -screenshot")
	}
	var width, height int64
	_, err := fmt.Sscanf(*screenSize, "%dx%d", &width, &height)
	require.NoError(t, err)
	b := newTab(t)
	b.do(chromedp.EmulateViewport(width, height))
	_, err = chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: *scheme}},
	})
	require.NoError(t, err)
	b.visit(*pageToShoot, *fragment)
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(*screenshot, picture, 0o644))
}
