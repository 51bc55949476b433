// Package diff finds what behaves differently between two sets of results.
package diff

import (
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// Kind says what changed, and so what a change's Before and After hold.
type Kind string

// Changes in behaviour.
const (
	ValueChanged  Kind = "value-changed"  // the observed values; the winner may have changed with them
	WinnerChanged Kind = "winner-changed" // the layers, where the values do not show the change
	NewRefusal    Kind = "new-refusal"    // "accepted", and Flink's message
	RefusalGone   Kind = "refusal-gone"   // Flink's message, and "accepted"
	ClassChanged  Kind = "class-changed"  // a class that a user's jar needs, and where it has moved
	OrderChanged  Kind = "order-changed"  // a survey's orders
	// NotInForce is an option that was held or measured, and no longer is: the value that was given and the one that is held, or else the grades.
	NotInForce   Kind = "not-in-force"
	NoLongerRead Kind = "no-longer-read" // "read" and "not read"
	UseLost      Kind = "use-lost"       // "used" and "unused", by the release's classes and scripts
)

// Gaps in the comparison. Before and After hold a value, an outcome or nothing.
const (
	Lost            Kind = "lost"      // missing from the second side
	Undecided       Kind = "undecided" // an error or inconclusive on either side, or one did not look as closely
	NothingCompared Kind = "nothing-compared"
	Skipped         Kind = "skipped"      // on one side, with a reason
	NotCompared     Kind = "not-compared" // a user's setting that is given alike, and that the runs do not both show
	NewCell         Kind = "new-cell"
	NotVerified     Kind = "not-verified" // the code that uses an option has changed, and no run showed what it does
)

// What only a plan finds.
const (
	NoEffect   Kind = "no-effect" // the texts of an edited line that changes nothing in force
	JobAdded   Kind = "job-added"
	JobRemoved Kind = "job-removed"
)

// Edit is where a line stands that differs between the sides. It is empty on a side that lacks the line.
type Edit struct {
	Was string `json:"before,omitempty"`
	Is  string `json:"after,omitempty"`
}

// Changes in the option catalogue.
const (
	OptionAdded    Kind = "option-added"
	OptionRemoved  Kind = "option-removed"
	OptionRenamed  Kind = "option-renamed" // the key, and all its successors with commas between them
	DefaultChanged Kind = "default-changed"
	OldNameLost    Kind = "old-name-lost" // the names, and nothing
)

// Changes in a release's files.
const (
	StockChanged  Kind = "stock-changed"  // the values in the release's own configuration file
	ScriptChanged Kind = "script-changed" // the lines that only one side has
	JarChanged    Kind = "jar-changed"    // the services, and other facts of the jar, that only one side has
	FileAdded     Kind = "file-added"     // the path of a script, or that of a jar without its version
	FileLost      Kind = "file-lost"
)

// InFiles reports whether the change was read from the releases' files, and not observed.
func (k Kind) InFiles() bool {
	return slices.Contains([]Kind{StockChanged, ScriptChanged, JarChanged, FileAdded, FileLost}, k)
}

// InCatalogue reports whether the change was read from the catalogues, and not observed.
func (k Kind) InCatalogue() bool {
	return slices.Contains([]Kind{OptionAdded, OptionRemoved, OptionRenamed, DefaultChanged, OldNameLost}, k)
}

// Unsettled reports whether the change is a gap that may hide a difference.
func (k Kind) Unsettled() bool { return k == Lost || k == Undecided || k == NothingCompared }

// Change is one difference between two sides.
type Change struct {
	Kind   Kind   `json:"kind"`
	Key    string `json:"key"` // empty when the change concerns a whole run
	Before string `json:"before"`
	After  string `json:"after"`
	Unit   string `json:"unit,omitempty"` // of observed values
	Fails  bool   `json:"fails"`          // the command exits 1 for it

	Job         string        `json:"job,omitempty"`
	Edit        Edit          `json:"edit,omitzero"`
	Scenario    string        `json:"scenario,omitempty"`
	Combination string        `json:"combination,omitempty"`
	Mode        string        `json:"mode,omitempty"`
	Grade       verdict.Grade `json:"grade,omitempty"` // the weaker of the two
	Bug         string        `json:"bug,omitempty"`
	Detail      string        `json:"detail,omitempty"`

	From Source `json:"from"`
	To   Source `json:"to"`
}

// Source is where one side of a change was seen.
type Source struct {
	Flink    string        `json:"flink"`
	Winner   setting.Layer `json:"winner,omitempty"`
	Origin   string        `json:"origin,omitempty"` // the user's line behind the value
	Root     string        `json:"root,omitempty"`
	Evidence []string      `json:"evidence,omitempty"` // relative to Root
}
