package scenarios

import (
	"regexp"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/codec/conffile"
)

var (
	scenarioKey = regexp.MustCompile(`(?m)^\x{FEFF}?["']?(about|mode|modes|layers|expect|refused|files)["']?\s*:`)
	flinkKey    = regexp.MustCompile(`(?m)^\x{FEFF}?((jobmanager|taskmanager|parallelism|execution|state|env|rest|pipeline|table|high-availability)[.:]|[a-z-]+\.[\w.-]+:)`)
)

// adviceOnForeign names the command for a file that is a user's own input, and no scenario. It is empty for any other file.
func adviceOnForeign(name string, content []byte) string {
	kind, flag := conffile.Foreign(content), "-f"
	if kind == "" && flinkKey.Match(content) {
		kind, flag = "a Flink configuration", "--conf"
	}
	if kind == "" || scenarioKey.Match(content) {
		return ""
	}
	return "this is " + kind + ", and no scenario; check it with: " + shellescape.QuoteCommand([]string{"flinklab", "check", flag, name})
}
