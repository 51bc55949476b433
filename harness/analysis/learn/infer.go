package learn

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// place is one field in one kind of process, or one member of a set there.
type place struct{ role, field, member string }

func placeOf(w evidence.Witness) place { return place{w.Role, w.Field, w.Member} }

// sample is the snapshot of one run. A field whose objects differ has no kind.
type sample map[place]Line

func newSample(lines []Line) sample {
	s := sample{}
	for _, line := range lines {
		at := place{role: witness.RoleOf(line.Process), field: line.Field}
		if earlier, seen := s[at]; seen && (earlier.Kind != line.Kind || earlier.Value != line.Value) {
			line.Kind = ""
		}
		s[at] = line
	}
	return s
}

// observation is one value that an option was given, in canonical spelling, and what the fields then held.
type observation struct {
	given  string
	sample sample
}

// candidate is a field that has followed an option in every run in which it was there.
type candidate struct {
	evidence.Witness
	// bits is how unlikely that is by chance, as a power of two.
	bits float64
}

// factors are the changes of unit between an option and a field. A timer's period is kept below zero.
var factors = map[setting.Type][]string{
	setting.Integer:  {"1", "1000", "1000000", "1/1000", "1/100", "1024", "1048576", "-1000000"},
	setting.Duration: {"1", "1000", "1000000", "1/1000", "-1000000"},
	setting.Memory:   {"1", "1/1024", "1/1048576"},
	setting.Float:    {"1", "100"},
}

// candidates finds the fields that have followed the option so far.
func (t Trial) candidates(seen []observation) []candidate {
	places := map[place]bool{}
	for _, o := range seen {
		for at, line := range o.sample {
			isChoice := line.Kind == evidence.Switch || line.Kind == evidence.Constant || (line.Kind == evidence.Text && t.Type == setting.Enum)
			switch {
			case line.Kind == set && t.Type == setting.Boolean:
				for _, at.member = range strings.Fields(line.Value) {
					places[at] = true
				}
			case line.Kind != "" && line.Kind != set && isChoice == (len(t.Choices) > 0):
				places[at] = true
			}
		}
	}
	var found []candidate
	for at := range places {
		var pairs []pair
		for _, o := range seen {
			if line, present := o.sample[place{role: at.role, field: at.field}]; present {
				pairs = append(pairs, pair{o.given, line.asSwitch(at.member)})
			}
		}
		if c, follows := t.follows(evidence.Witness{Role: at.role, Field: at.field, Member: at.member}, pairs); follows {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Member, b.Member))
	})
	return found
}

type pair struct {
	given string
	held  Line
}

func (t Trial) follows(w evidence.Witness, pairs []pair) (candidate, bool) {
	differ := slices.ContainsFunc(pairs, func(p pair) bool { return p.held.Value != pairs[0].held.Value })
	if !differ || slices.ContainsFunc(pairs, func(p pair) bool { return p.held.Kind == "" }) {
		return candidate{}, false
	}
	decodes := func() bool {
		return !slices.ContainsFunc(pairs, func(p pair) bool {
			value, known := witness.Decode(t.Type, w, p.held.Kind, p.held.Value)
			return !known || value != p.given
		})
	}
	if pairs[0].held.Kind == evidence.Number {
		for _, w.Factor = range factors[t.Type] {
			if decodes() {
				return candidate{w, numberBits(pairs, nameRulesOutChance(t.Key, w))}, true
			}
		}
		return candidate{}, false
	}
	if t.Type != setting.Boolean && decodes() {
		return candidate{w, enough}, true // The field has the very words.
	}
	return t.followsByTable(w, pairs)
}

// enough is the bits that a number's field needs.
const enough = 16

// numberBits counts less for a small number, which a counter may have by chance, unless the field is named after the option.
func numberBits(pairs []pair, isNamed bool) (bits float64) {
	const small, smallBits = 200, 4
	for _, p := range pairs {
		if number, _ := strconv.ParseFloat(p.held.Value, 64); math.Abs(number) < small && number == math.Trunc(number) && !isNamed {
			bits += smallBits
		} else {
			bits += enough / 2
		}
	}
	return bits
}

// followsByTable is for a switch or a constant that has one value for each of the option's choices, and no two alike.
func (t Trial) followsByTable(w evidence.Witness, pairs []pair) (candidate, bool) {
	w.Means = map[string]string{}
	held, times := map[string]string{}, map[string]int{}
	for _, p := range pairs {
		if p.held.Kind == evidence.Text || cmp.Or(w.Means[p.held.Value], p.given) != p.given || cmp.Or(held[p.given], p.held.Value) != p.held.Value {
			return candidate{}, false
		}
		w.Means[p.held.Value], held[p.given] = p.given, p.held.Value
		times[p.given]++
	}
	if len(t.Choices) == 0 || (len(t.Choices) > 2 && pairs[0].held.Kind == evidence.Switch) || !isNamedAfter(t.Key, w) {
		return candidate{}, false
	}
	// Each choice has to be confirmed once.
	if slices.ContainsFunc(t.Choices, func(choice string) bool { return times[witness.HeldCanonical(t.Type, choice)] < 2 }) {
		return candidate{w, 0}, true
	}
	return candidate{w, float64(len(pairs) - 1)}, true
}
