package explain

import (
	"strings"

	"flinklab/harness/input/secret"
)

// LeftOut is the StandIn of a setting that Flink did not get at all.
const LeftOut = "(left out)"

// MarkSecrets implements secret.Marker.
func (input *Input) MarkSecrets(m secret.Marks) {
	m.Name(&input.Spelling)
	if input.Kind == IgnoredLine {
		m.StrayKey(&input.Key)
	}
	if (input.Kind == AfterJar || input.MayBeTheJobs) && strings.HasPrefix(input.Spelling, "-") && !strings.HasSuffix(input.Spelling, "D") {
		m.Argument(input.Spelling, &input.Text)
		m.Argument(input.Spelling, &input.StandIn)
	}
	if input.StandIn != LeftOut {
		m.Value(input.Key, &input.StandIn)
	}
}
