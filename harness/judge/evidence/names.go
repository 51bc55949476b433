package evidence

import (
	"fmt"
	"regexp"
	"strings"

	"flinklab/harness/model/experiment"
)

var unsafeInName = regexp.MustCompile(`[^\pL\pN_+.-]+|\.{2,}`)

// Slug turns any text into one harmless file name, so that a scenario's name cannot choose a path.
func Slug(text string) string {
	const mostBytes = 80
	safe := unsafeInName.ReplaceAllString(text, "-")
	if slug := strings.Trim(strings.ToValidUTF8(safe[:min(len(safe), mostBytes)], ""), "-."); slug != "" {
		return slug
	}
	return "case"
}

// Names hands out folder names that are unique, also on a file system that ignores case. The zero value is ready.
type Names struct{ taken map[string]int }

// Take returns name, or name with a number if that is in use.
func (n *Names) Take(name string) string {
	if n.taken == nil {
		n.taken = map[string]int{}
		for _, reserved := range []string{ManifestFile, MergedFile, DiffFile, SurveyFile, ExplainFile, ReviewFile, PatchFile, TrialsDir, CatalogueDir, WitnessDir, ReproDir, "report.html", "report.json", "junit.xml", "summary.md"} {
			n.taken[reserved] = 1
		}
	}
	lower := strings.ToLower(name)
	n.taken[lower]++
	if n.taken[lower] > 1 {
		return n.Take(fmt.Sprintf("%s-%d", name, n.taken[lower]))
	}
	return name
}

// ReproFolder is where the reproduction of a case lies, if it has one.
func ReproFolder(c experiment.Case) string {
	return ReproDir + "/" + Slug(c.Scenario) + "-" + experiment.Digest(c.ID)[:6]
}
