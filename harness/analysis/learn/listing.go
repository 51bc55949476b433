package learn

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// Line is one value of one field, as a process listed it.
type Line struct {
	Process, Field string
	Kind           evidence.Kind
	Value          string
	// At is the place in the job's code that handed the object to Flink, if it did.
	At string
}

// set is the kind of a field with several constants or words. Evidence only says whether it has one of them.
const set evidence.Kind = "set"

// asSwitch turns a set into whether it has a member.
func (l Line) asSwitch(member string) Line {
	if l.Kind == set {
		l.Kind, l.Value = evidence.Switch, strconv.FormatBool(slices.Contains(strings.Fields(l.Value), member))
	}
	return l
}

var kinds = map[byte]evidence.Kind{'n': evidence.Number, 'b': evidence.Switch, 'c': evidence.Constant, 't': evidence.Text, 's': set}

// ParseListing reads what Snapshot.java writes.
func ParseListing(text string) []Line {
	var lines []Line
	for line := range strings.Lines(text) {
		words := append(strings.Split(strings.TrimSuffix(line, "\n"), "\t"), "")
		if len(words) > 3 && words[2] != "" {
			lines = append(lines, Line{Process: words[0], Field: words[1], Kind: kinds[words[2][0]], Value: words[2][1:], At: words[3]})
		}
	}
	return lines
}

// planProcess stands for a process in the lines of an SQL job's compiled plan.
const planProcess = "plan"

// PlanLines lists the values in a compiled plan, by the type of their node. A node's configuration only repeats the options.
func PlanLines(plan string) []Line {
	var lines []Line
	var visit func(field string, node gjson.Result)
	visit = func(field string, node gjson.Result) {
		line := Line{Process: planProcess, Field: field, Kind: evidence.Text, Value: node.String()}
		switch node.Type {
		case gjson.JSON:
			node.ForEach(func(name, child gjson.Result) bool {
				if name.Str != "configuration" {
					visit(strings.TrimSuffix(field+"/"+name.Str, "/"), child)
				}
				return true
			})
			return
		case gjson.Number:
			line.Kind = evidence.Number
		case gjson.True, gjson.False:
			line.Kind = evidence.Switch
		default:
			if millis, isTime := strings.CutSuffix(line.Value, " ms"); isTime {
				line.Kind, line.Value = evidence.Number, millis
			}
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, node := range gjson.Get(plan, "nodes").Array() {
		visit(node.Get("type").String(), node)
	}
	return lines
}

// Holdings lists the values that an option's witnesses have in a test job's listing.
func Holdings(lines []Line, learnt evidence.Learnt) (all []witness.Holding) {
	for _, w := range learnt.Witnesses {
		for _, line := range lines {
			if line.Field == w.Field && witness.RoleOf(line.Process) == w.Role {
				all = append(all, witness.Holding{Process: line.Process, Field: strings.TrimSpace(witness.FieldName(w.Field) + " " + w.Member), Value: line.standsFor(learnt.Type, w)})
			}
		}
	}
	return all
}

// standsFor is the option's value that a witness has, or else the field's own, such as UNDEFINED.
func (l Line) standsFor(kind setting.Type, w evidence.Witness) string {
	l = l.asSwitch(w.Member)
	if value, known := witness.Decode(kind, w, l.Kind, l.Value); known {
		return value
	}
	return l.Value
}

// Keep makes evidence of the lines that are about some options' witnesses. Known gives an option's texts that may be
// shown. Any other text could be a secret of the job's, and is dropped.
func Keep(lines []Line, learnt map[string]evidence.Learnt, known func(key string) []string) evidence.Snapshot {
	byField := map[string][]Line{}
	for _, line := range lines {
		byField[line.Field] = append(byField[line.Field], line)
	}
	snapshot := evidence.Snapshot{Checksums: map[string]uint32{}, Values: []evidence.FieldValue{}}
	for _, key := range slices.Sorted(maps.Keys(learnt)) {
		option := learnt[key]
		snapshot.Checksums[key] = option.Checksum()
		for i, w := range option.Witnesses {
			for _, line := range byField[w.Field] {
				if witness.RoleOf(line.Process) != w.Role && line.At == "" {
					continue
				}
				if line = line.asSwitch(w.Member); line.Kind == evidence.Text {
					texts := append(known(key), "")
					line.Value = texts[slices.IndexFunc(texts, func(text string) bool {
						return text == "" || witness.HeldCanonical(option.Type, text) == witness.HeldCanonical(option.Type, line.Value)
					})]
				}
				snapshot.Values = append(snapshot.Values, evidence.FieldValue{
					Key: key, Witness: i, Field: witness.FieldName(w.Field), Process: line.Process, Kind: line.Kind, Value: line.Value, At: line.At,
				})
			}
		}
	}
	return snapshot
}
