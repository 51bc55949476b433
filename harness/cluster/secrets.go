package cluster

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"flinklab/harness/experiment"
	"flinklab/harness/standin"
	"flinklab/harness/witness"
)

// Secrets that are written in a user's jar cannot be replaced before the run, so they are hidden as the evidence is saved.

// hideParameters stars the secrets among a job's global parameters, which REST repeats.
func hideParameters(jobConfig string) string {
	for key, value := range gjson.Get(jobConfig, "execution-config.user-config").Map() {
		if new(standin.Vault).Value(key, value.String()) != value.String() {
			jobConfig = strings.ReplaceAll(jobConfig, ":"+value.Raw, `:"******"`)
		}
	}
	return jobConfig
}

var mask = regexp.MustCompile(witness.Masked + `[0-9a-f-]{36}`)

// saltMasks keeps a trace from confirming a guess at a password. The salt is never saved.
// A mask of a value that was given stays, as the judge finds the layer by it.
func saltMasks(trace []byte, given []experiment.Value, salt string) []byte {
	return mask.ReplaceAllFunc(trace, func(found []byte) []byte {
		event := witness.Event{Value: string(found)}
		if slices.ContainsFunc(given, func(v experiment.Value) bool { return event.Is(v.Text) }) {
			return found
		}
		return []byte(witness.Masked + experiment.Digest([]string{salt, event.Value}))
	})
}
