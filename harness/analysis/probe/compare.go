package probe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Pair is what both releases did with one probe.
type Pair struct{ Older, Candidate Sample }

// With takes in a second run on both sides. The older release counts for what it showed both times, and the candidate for what it showed once.
func (p Pair) With(again Pair) Pair {
	if again.Older.Failure == "" {
		p.Older.Facts = slices.DeleteFunc(slices.Clone(p.Older.Facts), func(f Fact) bool { return !slices.Contains(again.Older.Facts, f) })
	}
	if again.Older.Failure+again.Candidate.Failure == "" && len(again.Candidate.Broke) == 0 {
		p.Candidate.Broke = nil
	}
	p.Candidate.Facts = slices.Concat(p.Candidate.Facts, again.Candidate.Facts)
	return p
}

// SampleFile is where a probe's folder has its Sample.
const SampleFile = "sample.json"

// Result is what the probes have shown.
type Result struct {
	Changes  []diff.Change
	Compared diff.Compared
	// Followed counts the options whose value was seen in the same place on both sides.
	Followed int
	// Doubted names the probes in which something is missing or differs for no known reason. It may have been chance.
	Doubted []string
	// Gone has a field for each option and process where the older release held a marker, and the candidate has none of those fields.
	Gone []Fact
}

type comparison struct {
	Result
	older, candidate Release
	pairs            []Pair
	changed          map[string][]string
	unreadAfter      map[string]int
}

// Compare gives at most one change for each option. One whose code has changed gets one unless it was seen to do the same.
func Compare(older, candidate Release, pairs []Pair) Result {
	c := &comparison{Result: Result{Compared: diff.Compared{}}, older: older, candidate: candidate, changed: changedMethods(older, candidate), unreadAfter: map[string]int{}}
	for _, p := range pairs {
		switch change := c.change(p, ""); {
		case p.Older.Failure != "":
			change.Kind, change.Detail = diff.Undecided, "the test job does not run on the older release: "+p.Older.Failure
			c.Changes = append(c.Changes, change)
			continue
		case p.Candidate.Failure != "":
			c.Changes = append(c.Changes, refusal(change, p.Candidate.Failure))
		}
		c.pairs = append(c.pairs, p)
	}
	for _, key := range diff.CurrentKeys(older.Catalogue) {
		if successor, kept := candidate.Catalogue.Lookup(key); kept && !successor.IsUnused() {
			c.option(key, successor)
		}
	}
	for i, change := range c.Changes {
		if n := c.unreadAfter[change.Key]; n > 0 {
			c.Changes[i].Detail += fmt.Sprintf("; further options that are then not read: %d", n)
		}
	}
	return c.Result
}

// Strays lists the changes that one probe shows for certain.
func (p Pair) Strays(older, candidate Release) (changes []diff.Change) {
	c := &comparison{older: older, candidate: candidate, pairs: []Pair{p}}
	for _, g := range p.Older.Probe.Given {
		if change, found := c.stray(g.Key); found {
			changes = append(changes, change)
		}
	}
	return changes
}

func (c *comparison) change(p Pair, key string) diff.Change {
	files := []string{p.Older.Probe.Name + "/" + SampleFile}
	return diff.Change{
		Key: key, Scenario: p.Older.Probe.Name, Mode: string(p.Older.Probe.Mode),
		From: diff.Source{Flink: c.older.Label, Evidence: files}, To: diff.Source{Flink: c.candidate.Label, Evidence: files},
	}
}

func refusal(change diff.Change, message string) diff.Change {
	change.Kind, change.Fails, change.Before, change.After, change.Grade = diff.NewRefusal, true, "accepted", message, verdict.Measured
	return change
}

func (c *comparison) option(key string, successor setting.Option) {
	// Of a job that did not run, only the values that went astray mean anything.
	ran := slices.DeleteFunc(slices.Clone(c.pairs), func(p Pair) bool { return p.Candidate.Failure != "" })
	if c.count(key, ran) {
		c.Followed++
	}
	change, found := c.stray(key)
	if !found {
		change, found = c.absence(key, successor, ran)
	}
	// If another backend is chosen, say, a hundred options go unread for that one reason.
	if cause := c.strayedNeed(change.Scenario); found && cause != "" && change.Kind == diff.NoLongerRead {
		c.unreadAfter[cause]++
		found, ran = false, nil
	} else if found && change.Kind != diff.NotInForce && len(c.changed[key]) == 0 {
		c.doubt(change.Scenario)
	}
	if found {
		c.Changes = append(c.Changes, change)
		return
	}
	unseen := c.unverified(key, ran)
	for _, place := range c.vanished(key, ran) {
		if place.How == Held {
			c.Gone = append(c.Gone, place)
		} else {
			unseen[witness.FieldName(place.Method)] = true
		}
	}
	if len(unseen) > 0 {
		c.Changes = append(c.Changes, diff.Change{
			Kind: diff.NotVerified, Key: key, Detail: "no run showed what becomes of it in " + strings.Join(slices.Sorted(maps.Keys(unseen)), ", "),
			From: diff.Source{Flink: c.older.Label}, To: diff.Source{Flink: c.candidate.Label},
		})
	}
}

// vanished gives a place for each process that held or passed on an option's marker on the older release, and does not on the candidate.
func (c *comparison) vanished(key string, ran []Pair) (places []Fact) {
	for _, p := range ran {
		for _, f := range p.Older.inForce(c.older, key) {
			isAlike := func(other Fact) bool { return other.Key == key && other.How == f.How && other.Role == f.Role }
			if slices.ContainsFunc(places, isAlike) || slices.ContainsFunc(ran, func(other Pair) bool { return slices.ContainsFunc(other.Candidate.Facts, isAlike) }) {
				continue
			}
			if places = append(places, f); f.How == Held || len(c.changed[key]) == 0 {
				c.doubt(p.Older.Probe.Name)
			}
		}
	}
	return places
}

func (c *comparison) doubt(probe string) {
	if !slices.Contains(c.Doubted, probe) {
		c.Doubted = append(c.Doubted, probe)
	}
}

// strayedNeed names an option that a probe's scene depends on, and that has gone astray there.
func (c *comparison) strayedNeed(probe string) string {
	for _, p := range c.pairs {
		for _, g := range p.Older.Probe.Given {
			if g.Needed && p.Older.Probe.Name == probe {
				if _, _, found := p.Older.strayed(c.older, g.Key, p.Candidate); found {
					return g.Key
				}
			}
		}
	}
	return ""
}

// count notes how well an option was compared, and reports whether both sides had a value for it in the same place.
func (c *comparison) count(key string, ran []Pair) (followed bool) {
	for _, p := range ran {
		if lookup := (Fact{Key: key, How: LookedUp, Place: key}); slices.Contains(p.Older.Facts, lookup) && slices.Contains(p.Candidate.Facts, lookup) {
			c.Compared.Add(key, verdict.Read)
		}
		for _, f := range p.Older.inForce(c.older, key) {
			isThere := len(p.Candidate.valuesAt(f)) > 0
			if followed = followed || isThere; isThere {
				c.Compared.Add(key, gradeOf(f))
			}
		}
	}
	return followed
}

func gradeOf(f Fact) verdict.Grade {
	if f.How == Held {
		return verdict.Held
	}
	return verdict.Read
}

// stray finds a place that has the option's value on the older release, and another on the candidate.
func (c *comparison) stray(key string) (diff.Change, bool) {
	for _, p := range c.pairs {
		place, value, found := p.Older.strayed(c.older, key, p.Candidate)
		if !found {
			continue
		}
		_, g, _ := p.Older.given(c.older, key)
		change := c.change(p, key)
		change.Kind, change.Fails, change.Grade = diff.NotInForce, true, gradeOf(place)
		change.Before, change.After, change.Unit = place.Value, value, g.Type.Unit()
		change.Detail = fmt.Sprintf("with %s: %s, this is what %s", g.Name, g.Text, place.InWords())
		return change, true
	}
	return diff.Change{}, false
}

// InWords says where the value was seen, as the end of a sentence.
func (f Fact) InWords() string {
	process := cmp.Or(experiment.Role(f.Role).Title(), "the "+f.Role)
	if f.Role == excerptRole {
		process = "an excerpt that ran by itself"
	}
	if f.How == Held {
		return f.Place + " holds in " + process
	}
	callee, _, _ := strings.Cut(f.Place, "#")
	return witness.FieldName(f.Method) + " passes to " + callee + " in " + process
}

// absence finds a marker that only the older release runs with, a name that only it looks up, or another default in a field.
func (c *comparison) absence(key string, successor setting.Option, ran []Pair) (change diff.Change, found bool) {
	names := slices.Concat([]string{key}, successor.Old, successor.Fallbacks)
	for _, p := range ran {
		change = c.change(p, key)
		if message, broke := p.Candidate.Broke[key]; broke {
			return refusal(change, message), true
		}
		_, _, isGiven := p.Older.given(c.older, key)
		for _, f := range p.Older.Facts {
			if f.Key != key {
				continue
			}
			isLookedUp := func(other Pair) bool { return slices.Contains(other.Candidate.Facts, f) }
			if f.How == LookedUp && slices.Contains(names, f.Place) && !slices.ContainsFunc(c.pairs, isLookedUp) {
				change.Kind, change.Before, change.After, change.Grade = diff.NoLongerRead, "read", "not read", verdict.Read
				change.Detail = "no process looks up " + f.Place + " any more"
			} else if after := p.Candidate.valuesAt(f); f.How == Held && !isGiven && successor.Type != setting.Text &&
				len(after) == 1 && after[0] != f.Value && len(p.Older.valuesAt(f)) == 1 && len(p.Candidate.Broke) == 0 {
				change.Kind, change.Before, change.After, change.Unit, change.Grade = diff.ValueChanged, f.Value, after[0], successor.Type.Unit(), verdict.Held
				change.Detail = "where the option is not set, this is what " + f.InWords()
			} else {
				continue
			}
			change.Fails = true
			return change, true
		}
	}
	return change, false
}

// unverified lists the changed methods that were not seen to pass a marker on, with all else that they passed before.
func (c *comparison) unverified(key string, ran []Pair) map[string]bool {
	option, _ := c.older.Catalogue.Lookup(key)
	unseen := map[string]bool{}
	for _, method := range c.changed[key] {
		passes, differs := false, false
		for _, p := range ran {
			value, g, _ := p.Older.given(c.older, key)
			// Under its current name, a value says nothing of the option's other names.
			isTelling := !g.isDefault(option, g.Text) && (g.Name != key || len(option.Old)+len(option.Fallbacks) == 0)
			passes = passes || slices.ContainsFunc(p.Candidate.Facts, func(f Fact) bool {
				return isTelling && f.Key == key && f.Method == method && f.Value == value
			})
			differs = differs || slices.ContainsFunc(p.Older.Facts, func(f Fact) bool {
				return f.Key == key && f.Method == method && !slices.Contains(p.Candidate.Facts, f)
			})
		}
		if !passes || differs {
			unseen[witness.FieldName(method)] = true
		}
	}
	return unseen
}
