package verdict

import (
	"strings"

	"flinklab/harness/model/setting"
)

// What a survey can find out about an option.
const (
	SurveyOrdered   = "ordered"
	SurveySplit     = "split"    // processes read different layers
	SurveyUnread    = "unread"   // no job read any layer's value
	SurveyReplaced  = "replaced" // Flink read only a value of its own
	SurveyBroke     = "broke"    // setting it broke the cluster
	SurveyExcluded  = "excluded"
	SurveyUndecided = "undecided"
)

// Survey says which layers count, option by option.
type Survey struct {
	Options  []SurveyRow      `json:"options"`
	Coverage []SurveyCoverage `json:"coverage"`
}

// SurveyRow is one option in one mode of one Flink.
type SurveyRow struct {
	Key       string          `json:"key"`
	Flink     string          `json:"flink"`
	Mode      string          `json:"mode"`
	Order     []setting.Layer `json:"order"`   // the layers that count, strongest first
	Ignored   []setting.Layer `json:"ignored"` // the layers that were tried and never won
	Status    string          `json:"status"`  // SurveyOrdered, SurveySplit and so on
	Grade     Grade           `json:"grade"`
	Detail    string          `json:"detail,omitempty"`
	Evidence  []string        `json:"evidence"`
	Variant   string          `json:"job,omitempty"`       // the variant of the test job that showed it
	Submitted string          `json:"submitted,omitempty"` // how the job was, such as "without -t"
	Readers   []SurveyReader  `json:"readers,omitempty"`   // of a split option
	// Disagreements are the rounds in which the trace of a measured option named another layer.
	Disagreements []string `json:"disagreements,omitempty"`
}

// SurveyReader is the order in which some processes read the layers.
type SurveyReader struct {
	Processes []string        `json:"processes"`
	Order     []setting.Layer `json:"order"`
}

// Ranking spells the order, as in "code > cli > default". A split option has one for each of its readers.
func (r SurveyRow) Ranking() string {
	if len(r.Readers) == 0 {
		return setting.Join(r.Order, " > ")
	}
	each := make([]string, len(r.Readers))
	for i, reader := range r.Readers {
		each[i] = setting.Join(reader.Order, " > ") + " in the " + strings.Join(reader.Processes, ", ")
	}
	return strings.Join(each, "; ")
}

// SurveyCoverage is how far a survey got in one mode of one Flink.
type SurveyCoverage struct {
	Flink   string `json:"flink"`
	Mode    string `json:"mode"`
	Total   int    `json:"total"`
	Tried   int    `json:"tried"`
	Ordered int    `json:"ordered"`
	InForce int    `json:"in_force"` // ordered, and held or measured
}
