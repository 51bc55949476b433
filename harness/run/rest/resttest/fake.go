package resttest

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

//go:embed replies.txtar
var recording []byte

// The paths of the recording's two jobs.
const (
	Orders = "/jobs/2629925014edddc6aee114fd983af032"
	Audit  = "/jobs/86344688e3f348e94f41d261c82b7562"
)

// Fake answers with the body that it holds for a path, and with 404 for any other path.
type Fake map[string]string

// NewFake holds what a real Cluster answered.
func NewFake() Fake {
	fake := Fake{}
	for _, file := range txtar.Parse(recording).Files {
		fake[file.Name] = string(file.Data)
	}
	return fake
}

// WithTaskManagers repeats the recorded TaskManagers, under new ids. Only the last has 6 slots.
func (f Fake) WithTaskManagers(count int) Fake {
	all := make([]string, count)
	for i := range all {
		slots := 2
		if i == count-1 {
			slots = 6
		}
		recorded := gjson.Get(f["/taskmanagers"], fmt.Sprintf("taskmanagers.#(slotsNumber==%d)", slots))
		all[i] = strings.Replace(recorded.Raw, recorded.Get("id").Str, fmt.Sprintf("worker-%04d", i+1), 1)
	}
	f["/taskmanagers"] = `{"taskmanagers":[` + strings.Join(all, ",") + "]}"
	return f
}

func (f Fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, found := f[r.URL.Path]
	if !found {
		w.WriteHeader(http.StatusNotFound)
		body = `{"errors":["Not found."]}`
	}
	_, _ = io.WriteString(w, body) // A client may hang up.
}
