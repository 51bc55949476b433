package dist

import (
	"context"
	"errors"

	"flinklab/harness/badinput"
)

// Preflight reports all at once, before any work starts, the specs that are malformed and the tools
// that are missing for what the cache lacks. Offline, it reports the releases that the cache lacks.
func (s Store) Preflight(specs []string) error {
	var failures []error
	needsPip, takesChecksum := false, false
	for _, text := range specs {
		from, err := parseSource(text)
		switch from := from.(type) {
		case nil:
			failures = append(failures, err)
			takesChecksum = true // it may be an archive's name, mistyped
		case archive, remote:
			takesChecksum = true
		case published:
			if _, err := from.cached(s); err != nil && s.Offline {
				failures = append(failures, offlineError("Flink "+from.text, err))
			} else if err != nil {
				needsPip = true
			}
		}
	}
	if s.SHA512 != "" {
		_, err := s.givenSum()
		if !takesChecksum {
			err = badinput.Errorf("--sha512 checks a .tgz or a URL, and this Flink is neither: leave it out")
		}
		failures = append(failures, err)
	}
	if needsPip {
		_, err := CheckPip(context.Background())
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
