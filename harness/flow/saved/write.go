package saved

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"

	"flinklab/harness/interrupt"
	"flinklab/harness/judge/evidence"
	"flinklab/reports"
)

// checksumFile says how flinklab left each of its files in a folder, so that an edited one is not overwritten.
const checksumFile = ".flinklab-checksums.json"

// openings tell flinklab's files from others of the same name, where a folder has no checksums.
var openings = map[string]*regexp.Regexp{
	"report.json":       regexp.MustCompile(`^\{\n  "format": \d+,\n  "kind": "\w+",\n  "flinklab": `),
	"junit.xml":         regexp.MustCompile(`^<\?xml .*\n<testsuites name="flinklab" `),
	"summary.md":        regexp.MustCompile(`^(\*\*.*\n\n)*## flinklab \w+: `),
	"report.html":       regexp.MustCompile(`^<!doctype html>\n(<.*\n)*?<title>flinklab \w+: `),
	"vote.txt":          regexp.MustCompile(`^flinklab validate: `),
	evidence.MergedFile: regexp.MustCompile(`^\{\n "format": \d+,\n "parts": \[`),
	evidence.DiffFile:   regexp.MustCompile(`^\{\n "format": \d+,\n "command": \[\n  "flinklab",`),
}

// Write puts the report, in every format, into a folder that then stands for its source and for nothing earlier.
// A nil source means the run that the folder holds. If it would replace a file that is not flinklab's, nothing is changed.
func Write(dir string, source Source, report reports.Report) (err error) {
	out := evidence.Folder(dir)
	var pointerFile string
	var pointer any
	if source != nil {
		pointerFile, pointer, err = source.pointer(out)
		if err != nil {
			return err
		}
	}
	if pointerFile != "" && out.Has(evidence.ManifestFile) {
		return fmt.Errorf("%s holds a run, and %w", out, evidence.ErrOccupied)
	}
	earlier, err := ownFiles(out)
	if err != nil {
		return err
	}

	defer interrupt.Delay()()
	// The earlier answer goes first, so that none of it is left if the disk fills.
	for _, name := range append(earlier, checksumFile) {
		if err := os.Remove(out.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if pointerFile != "" {
		if err := out.WriteJSON(pointerFile, pointer); err != nil {
			return err
		}
	}
	if err := reports.WriteAll(dir, report); err != nil {
		return err
	}
	checksums := map[string]string{}
	for name := range openings {
		if content, err := os.ReadFile(out.Path(name)); err == nil {
			checksums[name] = checksum(content)
		}
	}
	return out.WriteJSON(checksumFile, checksums)
}

// ownFiles lists the files of an earlier Write. It fails if something else has one of their names.
func ownFiles(out evidence.Folder) (names []string, err error) {
	if info, err := os.Stat(string(out)); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and %w", out, evidence.ErrOccupied)
	}
	var checksums map[string]string
	_ = out.ReadJSON(checksumFile, &checksums) // A copy of the folder may lack this hidden file.
	for _, name := range slices.Sorted(maps.Keys(openings)) {
		info, err := os.Lstat(out.Path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var content []byte
		if err == nil && info.Mode().IsRegular() {
			content, err = os.ReadFile(out.Path(name))
		}
		switch {
		case err != nil:
			return nil, err
		case !openings[name].Match(content):
			return nil, fmt.Errorf("%s is not flinklab's, and %w", out.Path(name), evidence.ErrOccupied)
		case checksums != nil && checksums[name] != checksum(content):
			return nil, fmt.Errorf("%s has been changed, and %w", out.Path(name), evidence.ErrOccupied)
		}
		names = append(names, name)
	}
	return names, nil
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
