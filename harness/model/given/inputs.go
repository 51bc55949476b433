package given

import (
	"slices"

	"flinklab/harness/model/setting"
)

// UserInputs is all that a user gave, and what its replay took for granted. It is saved with the evidence.
type UserInputs struct {
	Inputs      []Input  `json:"given"`
	Assumptions []Reason `json:"assumed,omitempty"`
	// JobNotRun says why a test job stands in for the user's, and ImageNotRun what stands in for their image.
	JobNotRun   Reason `json:"why_job_not_run,omitzero"`
	ImageNotRun Reason `json:"why_image_not_run,omitzero"`
	// Command is where the job's command stands.
	Command Span `json:"command,omitzero"`
	// Init is the file of the SQL client's -i.
	Init Span `json:"init,omitzero"`
	// Sharers names the other jobs that use the same configuration, where they are known.
	Sharers []string `json:"sharers,omitempty"`
	// Objects gives the place of each object that Kubernetes gets, by its kind and name.
	Objects map[string]Span `json:"object_spans,omitempty"`
	// AddressesUnknown means that the containers' settings do not show whether they find each other.
	AddressesUnknown bool `json:"-"`
	// TableOptions has the keys in the SQL's WITH clauses and hints, each with its table as its spelling.
	TableOptions []Input `json:"table_options,omitempty"`
	// Parameters are the job's own, from its arguments and properties files, whose keys end like options of Flink's.
	Parameters []Input `json:"parameters,omitempty"`
	// Code gives the path of each file of the job's code that was found, by the name that a stack trace has.
	Code map[string]string `json:"code,omitempty"`
}

// TTLHint takes the place of the table among the TableOptions of such a hint.
const TTLHint = "STATE_TTL"

// Input is a given value, with the remarks of its reader, its replay and Flink's classes. Remarks are only ever added.
type Input struct {
	Value   `json:"value"`
	Remarks []Remark `json:"remarks,omitempty"`
}

// Remark is something that is known of a value before the run.
type Remark struct {
	Effect Effect `json:"effect"`
	Reason Reason `json:"reason,omitzero"`
	Advice Reason `json:"advice,omitzero"`
	// StandIn is what Flink got in place of the value. LeftOut means that it got nothing.
	StandIn string `json:"stand_in,omitempty"`
	LeftOut bool   `json:"left_out,omitempty"`
	// Inferred means that this is flinklab's own reading, and not the answer of Flink's classes.
	Inferred bool `json:"inferred,omitempty"`
}

// Effect is what a remark means for the value.
type Effect string

// These keep a value out of the layers that the run judges.
const (
	Untested     Effect = "untested"        // Flink would have had it, and the run has not
	SetAside     Effect = "set-aside"       // it is not tested, or only in part, and competes with nothing that is
	NotStarted   Effect = "not-started"     // it is for a further container, so only its text is checked
	MayBeTheJobs Effect = "may-be-the-jobs" // it follows the jar and looks like Flink's, but the job may read it itself
	NoSetting    Effect = "no-setting"      // Flink takes the line for none
	FileNotRead  Effect = "file-not-read"
	NoOption     Effect = "no-option" // the program has no such option
	NoField      Effect = "no-field"  // a request has no such field, or not with this value; the advice's text is the one that was meant
	NotPassedOn  Effect = "not-passed-on"
	AfterJar     Effect = "after-jar"
	AfterLastJob Effect = "after-last-job"
	OtherCluster Effect = "other-cluster" // the job does not go to this session
	WillRefuse   Effect = "will-refuse"
	NoConnector  Effect = "no-connector"
	Taken        Effect = "taken"     // by the connector of its table
	Overruled    Effect = "overruled" // by the option of its table that the reason's text names
	CutShort     Effect = "cut-short" // bash does not read the script's line as it was meant
)

// These leave it among them.
const (
	ClientIgnores    Effect = "client-ignores" // Flink's client accepts the option, and has no use for it
	CutInTwo         Effect = "cut-in-two"     // the reason's text is the rest of the value, which Flink takes for the jar
	TakenBack        Effect = "taken-back"     // the reason's text is the place of a RESET
	TemplateReplaced Effect = "template-replaced"
	Unparsable       Effect = "unparsable"
	NoFileSystem     Effect = "no-file-system"
	NeedsPlugin      Effect = "needs-plugin"
	OutOfReach       Effect = "out-of-reach"  // it keeps the TaskManager from the JobManager
	WrongCommand     Effect = "wrong-command" // the advice's text is the word that was meant
	HeldByJar        Effect = "held-by-jar"   // a class of the job has the key as a constant
	UnknownName      Effect = "unknown-name"  // of a JVM flag or a reporter
	NotOperators     Effect = "not-operators" // the operator has no such option; the advice's text is its nearest
)

var harmless = []Effect{ClientIgnores, CutInTwo, TakenBack, TemplateReplaced, Unparsable, NoFileSystem, NeedsPlugin, OutOfReach, WrongCommand, HeldByJar, UnknownName, NotOperators}

// Withheld is the first remark that keeps the value out of the run's layers. It is zero if there is none.
func (i Input) Withheld() Remark {
	for _, remark := range i.Remarks {
		if !slices.Contains(harmless, remark.Effect) {
			return remark
		}
	}
	return Remark{}
}

// IsJudged reports whether the value is among the layers of the run.
func (i Input) IsJudged() bool { return i.Is("") && i.Form != Field }

// Is reports whether the value is withheld with one of these effects.
func (i Input) Is(effects ...Effect) bool { return slices.Contains(effects, i.Withheld().Effect) }

// IsMistake reports whether the value is withheld for a fault of its own, and not for a limit of the replay.
func (i Input) IsMistake() bool {
	return !i.Is("", Untested, SetAside, NotStarted, MayBeTheJobs, Taken)
}

// HasStandIn reports whether Flink got another value in its place, or none.
func (i Input) HasStandIn() bool { return i.Withheld().StandIn != "" || i.Withheld().LeftOut }

// Remark finds the first remark with an effect.
func (i Input) Remark(effect Effect) (Remark, bool) {
	if at := slices.IndexFunc(i.Remarks, func(r Remark) bool { return r.Effect == effect }); at >= 0 {
		return i.Remarks[at], true
	}
	return Remark{}, false
}

// Has reports whether some remark has the effect.
func (i Input) Has(effect Effect) bool {
	_, found := i.Remark(effect)
	return found
}

// With is the input with one more remark.
func (i Input) With(remark Remark) Input {
	i.Remarks = append(slices.Clip(i.Remarks), remark)
	return i
}

// HasKnownText reports whether Flink gets the value as a text that is known, though a run may put a stand-in in its place.
func (i Input) HasKnownText() bool {
	isKnown := i.IsJudged() || i.Is(Untested, NotStarted) && i.Withheld().Advice.IsZero()
	return isKnown && i.Layer != setting.With && i.Layer != setting.PodTemplate
}

// IsForeign reports whether the value is something in the user's files that is none of Flink's settings.
func (i Input) IsForeign() bool {
	code := i.Withheld().Reason.Code // Evidence of format 1 has none.
	return i.Form == Field && code == "" || slices.Contains([]Code{
		PlainVariable, NoFlinkContainer, SecretNotApplied, ObjectNotApplied, FieldNotActedOn, NeverHonoured, TemplateField, FromSecret, Sidecar,
		UnknownVariable, OperatorsField, BlueGreenField, VersionReplaced, JarReplaced,
	}, code)
}
