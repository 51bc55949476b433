package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"flinklab/harness/judge/evidence"
)

// report times judging and rendering, on copies of the four cases' evidence.
func (b *bench) report() error {
	original := b.newFolder("original")
	b.flinklab("run", "--out", original)
	on := func(dir string) cost { return median(func() cost { return b.flinklab("report", dir, "--out", dir) }) }
	few, many := on(b.copies(original, 1000)), on(b.copies(original, 10_000))
	b.row("`report` on 1,000 cells, all formats", "under 2 s", "%.2f s, %.0f MB", few.seconds, few.megabytes)
	b.row("`report` on 10,000 cells", "at most 12 times", "%.2f s, %.0f MB: %.1f times the time, %.1f times the memory",
		many.seconds, many.megabytes, many.seconds/few.seconds, many.megabytes/few.megabytes)
	return nil
}

func (b *bench) copies(original string, cells int) string {
	dir := b.newFolder("copies")
	b.must(multiply(evidence.Folder(original), evidence.Folder(dir), cells))
	return dir
}

// multiply makes a run of at least so many cells. Every copy of a case has a folder of its own, so each is really read.
func multiply(from, to evidence.Folder, cells int) error {
	saved, err := evidence.Open(from)
	if err != nil {
		return err
	}
	manifest := saved.Manifest
	manifest.Cases = nil
	for n := 0; cells > 0; n++ {
		c := saved.Manifest.Cases[n%len(saved.Manifest.Cases)]
		submission, _ := saved.Answer(c.ID, "") // the run passed
		c.Scenario, c.ID = fmt.Sprint(n, "-", c.Scenario), fmt.Sprint(n, "-", c.ID)
		manifest.Cases, cells = append(manifest.Cases, c), cells-c.Cells()
		if err := linkTree(from.Path(submission.Name), to.Path(c.Scenario)); err != nil {
			return err
		}
		record := submission.Record
		record.Cases = []string{c.ID}
		if err := to.WriteJSON(c.Scenario+"/"+evidence.RecordFile, record); err != nil {
			return err
		}
	}
	if err := linkTree(from.Path(evidence.CatalogueDir), to.Path(evidence.CatalogueDir)); err != nil {
		return err
	}
	return to.WriteJSON(evidence.ManifestFile, manifest)
}

func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o755)
		}
		return os.Link(filepath.Join(from, name), filepath.Join(to, name))
	})
}
