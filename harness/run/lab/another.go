package lab

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/provision/cache"
)

// Another is a lab for a further run, with its evidence in out. It hides equal values by equal tokens, so the runs can be compared.
func (l *Lab) Another(out string) *Lab {
	other := &Lab{options: l.options, workshop: l.workshop, secrets: l.secrets, shared: l.shared}
	other.options.Out = out
	other.manifest = evidence.Manifest{Format: evidence.Format, Tool: l.options.Tool, Command: l.options.Command, Started: time.Now()}
	return other
}

// Apart is a lab that may work beside this one, and numbers its tokens from the start.
func (l *Lab) Apart() *Lab {
	other := l.Another("")
	other.secrets = secret.New()
	return other
}

// Width is how many sandboxes may run side by side.
func (l *Lab) Width() int { return l.options.Jobs }

// Cache is the one that the lab's Flinks come from.
func (l *Lab) Cache() *cache.Cache { return l.workshop.Store.Cache }

// Conditions holds all of the lab that could change a run's evidence.
func (l *Lab) Conditions() []any {
	o, jdk := l.options, ""
	if runtime, err := l.workshop.Runtime(); err == nil {
		jdk = runtime.Name() + runtime.JDK().Key
	}
	build := o.Tool
	if build == "(devel)" || strings.HasSuffix(build, "+dirty") { // Such a version does not tell one build from the next.
		build = ownChecksum()
	}
	return []any{build, evidence.Format, o.Options, o.NoSnapshots, o.Operator, o.Kubernetes, jdk}
}

var ownChecksum = sync.OnceValue(func() string {
	file, _ := os.Executable()
	content, err := os.ReadFile(file)
	if err != nil {
		return rand.Text() // Nothing is then taken from the cache.
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
})

// Note tells the user what is happening.
func (l *Lab) Note(text string) { l.options.Progress.Note(text) }

// Provenance gives flinklab's version, and its command line as it may be shown.
func (l *Lab) Provenance() (tool string, command []string) {
	return l.manifest.Tool, secret.Shown(l.secrets, l.manifest.Command)
}

// TakeCachedPatch makes a series, such as 1.20, stand for its newest patch in the cache, if there is one.
func (l *Lab) TakeCachedPatch() { l.workshop.Store.CachedPatch = true }
