package lab

import (
	"time"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
)

// Another is a lab for a further run, with its evidence in out. It hides equal values by equal tokens, so the runs can be compared.
func (l *Lab) Another(out string) *Lab {
	other := &Lab{options: l.options, workshop: l.workshop, secrets: l.secrets, shared: l.shared}
	other.options.Out = out
	other.manifest = evidence.Manifest{Format: evidence.Format, Tool: l.options.Tool, Command: l.options.Command, Started: time.Now()}
	return other
}

// Note tells the user what is happening.
func (l *Lab) Note(text string) { l.options.Progress.Note(text) }

// Provenance gives flinklab's version, and its command line as it may be shown.
func (l *Lab) Provenance() (tool string, command []string) {
	return l.manifest.Tool, secret.Shown(l.secrets, l.manifest.Command)
}

// TakeCachedPatch makes a series, such as 1.20, stand for its newest patch in the cache, if there is one.
func (l *Lab) TakeCachedPatch() { l.workshop.Store.CachedPatch = true }
