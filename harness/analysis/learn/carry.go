package learn

import (
	"embed"
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

//go:embed shipped
var shipped embed.FS

// Shipped is all that was learnt of one release. `make witnesses` writes it.
type Shipped struct {
	Digest  string                     `json:"digest"` // of the release's files
	Options map[string]evidence.Learnt `json:"options"`
}

// Nearest gives the shipped release whose series is closest to a version, within its major version if there is one.
func Nearest(version *semver.Version) (nearest Shipped) {
	const perMajor = 1000
	files, _ := fs.Glob(shipped, "shipped/*.json") // the pattern is well-formed
	best, least := "", 0
	for _, file := range files {
		other := semver.MustParse(strings.TrimSuffix(path.Base(file), ".json"))
		apart := perMajor*(int(other.Major())-int(version.Major())) + int(other.Minor()) - int(version.Minor())
		if apart = max(apart, -apart); best == "" || apart < least {
			best, least = file, apart
		}
	}
	data, _ := shipped.ReadFile(best)
	_ = json.Unmarshal(data, &nearest) // A test reads every file.
	return nearest
}

// For finds what was learnt of an option, also under an old name. It reports false if that does not fit the option's trial.
func (s Shipped) For(option setting.Option, trial Trial) (evidence.Learnt, bool) {
	for _, name := range append([]string{option.Key}, option.Old...) {
		if one, found := s.Options[name]; found {
			return one, one.Type == trial.Type && one.Scene == trial.Scene.Name
		}
	}
	return evidence.Learnt{}, false
}

// confirm checks the witnesses that an option had in another build. It reports false if all of them are gone.
// One that is still there and does not follow leaves the option with none, since it cannot be told which of them Flink goes by.
func (o *option) confirm() (learnt evidence.Learnt, settled bool) {
	for _, w := range o.Carried {
		isThere := false
		for _, seen := range o.seen {
			line, present := seen.sample[place{role: w.Role, field: w.Field}]
			if !present || line.Kind == "" { // A field whose objects differ serves other uses now.
				continue
			}
			if held := line.standsFor(o.Type, w); held != seen.given {
				return evidence.Learnt{Strayed: &evidence.Stray{Field: witness.FieldName(w.Field), Given: seen.given, Held: held}}, true
			}
			isThere = true
		}
		if isThere {
			learnt.Witnesses = append(learnt.Witnesses, w)
		}
	}
	return learnt, len(learnt.Witnesses) > 0
}
