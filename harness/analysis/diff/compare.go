package diff

import (
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// Side is one of the two things to compare.
type Side struct {
	verdict.Results
	Survey *verdict.Survey
}

// Options narrows a comparison.
type Options struct {
	// UserKeys are the keys of the user's own configuration. Unless it is nil,
	// only the catalogue changes that touch them are kept, and those fail the command.
	UserKeys []string
}

// Compare lists what differs, with behaviour before the catalogues.
// Of two surveys it compares the orders, and not the runs that found them.
func Compare(before, after Side, options Options) []Change {
	changes, _ := CompareAndCount(before, after, options)
	return changes
}

// CompareAndCount also gives the options that were compared.
func CompareAndCount(before, after Side, options Options) ([]Change, Compared) {
	var behaviour, catalogue []Change
	compared, keys := false, Compared{}
	for _, p := range pairFlinks(before.flinks(), after.flinks()) {
		c := &comparison{before: orZero(p.before), after: orZero(p.after), keys: keys}
		if before.Survey == nil || after.Survey == nil {
			c.runs()
		}
		c.heldDefaults()
		c.surveys()
		behaviour, compared = append(behaviour, c.changes...), compared || c.compared
		if p.before != nil && p.after != nil {
			catalogue = append(catalogue, c.catalogues(options)...)
		}
	}
	if !compared {
		behaviour = append(behaviour, Change{Kind: NothingCompared, Detail: "no cell was decided on both sides"})
	}
	return append(behaviour, catalogue...), keys
}

// flink is what one side holds about one Flink.
type flink struct {
	verdict.Artefact
	root   string
	runs   []verdict.Run
	survey []verdict.SurveyRow
}

func (f flink) source(winner setting.Layer, evidence []string) Source {
	return Source{Flink: f.Flink, Winner: winner, Root: f.root, Evidence: evidence}
}

func (s Side) flinks() []flink {
	var flinks []flink
	named := func(label string) *flink {
		i := slices.IndexFunc(flinks, func(f flink) bool { return f.Flink == label })
		if i < 0 {
			version, _, _ := strings.Cut(label, "+")
			i, flinks = len(flinks), append(flinks, flink{root: s.Root})
			flinks[i].Flink, flinks[i].Version = label, version
		}
		return &flinks[i]
	}
	for _, artefact := range s.Artefacts {
		named(artefact.Flink).Artefact = artefact
	}
	for _, run := range s.Runs {
		f := named(run.Flink)
		f.runs = append(f.runs, run)
	}
	for _, row := range orZero(s.Survey).Options {
		f := named(row.Flink)
		f.survey = append(f.survey, row)
	}
	return flinks
}

func pairFlinks(before, after []flink) []pair[flink] {
	if len(before) == 1 && len(after) == 1 {
		return []pair[flink]{{&before[0], &after[0]}}
	}
	return pairUp(before, after,
		func(f flink) string { return f.Flink },
		func(f flink) string { return f.Version },
		func(f flink) string { return series(f.Version) })
}

// series is "1.20" for 1.20.5 and for 1.20-SNAPSHOT.
func series(version string) string {
	numbers := strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' })
	return strings.Join(numbers[:min(2, len(numbers))], ".")
}

// comparison gathers the changes in behaviour from one Flink to another.
type comparison struct {
	before, after flink
	changes       []Change
	compared      bool // some cell was decided on both sides
	keys          Compared
}

func (c *comparison) add(kind Kind, change Change) {
	change.Kind = kind
	change.Fails = slices.Contains([]Kind{ValueChanged, WinnerChanged, NewRefusal, RefusalGone, OrderChanged}, kind)
	c.changes = append(c.changes, change)
}

// state is how much one side knows of a cell.
type state int

const (
	absent state = iota
	skipped
	undecided
	decided
)

// bothDecided reports whether both sides decided a cell, and records the gap if they did not.
func (c *comparison) bothDecided(before, after state, change Change) bool {
	switch {
	case before == decided && after == decided:
		c.compared = true
		return true
	case before <= skipped && after <= skipped: // neither side ran it
	case after == absent:
		c.add(Lost, change)
	case before == undecided || after == undecided:
		c.add(Undecided, change)
	case before == absent:
		c.add(NewCell, change)
	default:
		c.add(Skipped, change)
	}
	return false
}

// fell reports whether an option was in force, and is now only known to have been read.
func fell(before, after verdict.Grade) bool {
	return after == verdict.Read && (before == verdict.Held || before == verdict.Measured)
}

// weaker is the grade that a claim about both sides can have.
func weaker(a, b verdict.Grade) verdict.Grade {
	if a == verdict.Measured || (a == verdict.Held && b == verdict.Read) {
		return b
	}
	return a
}
