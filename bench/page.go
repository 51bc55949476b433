package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/chromedp/chromedp"
)

// filterTimes sets and clears each filter three times. For each change it gives the median time until the next frame has been drawn.
const filterTimes = `(async () => {
	const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
	const times = new Map();
	for (let round = 0; round < 3; round++) {
		for (const [name, wanted] of [["q", "memory"], ["q", "999"], ["mode", "standalone"], ["winner", "code"]]) {
			for (const value of [wanted, ""]) {
				await drawn();
				const control = document.querySelector("[name=" + name + "]"), before = document.querySelector("#grid h2").innerText, start = performance.now();
				control.value = value;
				control.dispatchEvent(new Event("input", {bubbles: true}));
				await drawn();
				const change = name + wanted + value;
				times.set(change, [...(times.get(change) ?? []), performance.now() - start]);
				if (document.querySelector("#grid h2").innerText === before) throw new Error("the filter " + name + " did nothing");
			}
		}
	}
	return [...times.values()].map((three) => three.sort((a, b) => a - b)[1]);
})()`

// page times the filters of a page of 10,000 cells, in headless Chromium.
func (b *bench) page() error {
	original := b.newFolder("recording")
	if err := os.CopyFS(original, os.DirFS("testdata/recordings/report")); err != nil {
		return fmt.Errorf("run the benchmark from the root of the repository: %w", err)
	}
	dir := b.copies(original, 10_000)
	b.flinklab("report", dir, "--out", dir)
	file, err := filepath.Abs(filepath.Join(dir, "report.html"))
	if err != nil {
		return err
	}
	ctx, cancel := chromedp.NewExecAllocator(b.ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.WindowSize(1360, 860), chromedp.Flag("disable-component-update", true))...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Navigate((&url.URL{Scheme: "file", Path: file}).String())); err != nil {
		return err
	}
	loaded, err := chromedp.Run(ctx, chromedp.Evaluate[float64](`performance.getEntriesByType("navigation")[0].domComplete`))
	if err != nil {
		return err
	}
	times, err := chromedp.Run(ctx, chromedp.Evaluate[[]float64](filterTimes, chromedp.EvalAwaitPromise))
	if err != nil {
		return err
	}
	b.row("The slowest filter on a page of 10,000 cells", "under 200 ms", "%.0f ms; the page loads in %.1f s", slices.Max(times), loaded/1000)
	return nil
}
