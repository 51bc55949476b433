package witness

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Holding is an option's value as one field of one process has it.
type Holding struct {
	Process, Field string
	// Value is in canonical spelling. It is empty for a text that no layer gave.
	Value string
	// Origin is set where the job's own code handed Flink an object with this value, and is that file and line.
	Origin string
}

// Holdings lists the values in the option's witnesses: those of live objects, and those that the job's code handed over.
// There are none if no snapshot was taken for the option. Given lists all keys that the layers set.
func (s *Evidence) Holdings(key string, learnt map[string]evidence.Learnt, given []string) (live, fromCode []Holding, err error) {
	snapshot, err := s.readSnapshot()
	checksum, taken := snapshot.Checksums[key]
	if err != nil || !taken {
		return nil, nil, err
	}
	own := learnt[key]
	if own.Checksum() != checksum {
		return nil, nil, fmt.Errorf("the saved witnesses of %s are missing, or are not those that %s was taken for", key, evidence.SnapshotFile)
	}
	for _, found := range snapshot.Values {
		if found.Key != key {
			continue
		}
		if found.Witness < 0 || found.Witness >= len(own.Witnesses) {
			return nil, nil, fmt.Errorf("%s is damaged: it has a value of %s in a field that is no witness", evidence.SnapshotFile, key)
		}
		field := own.Witnesses[found.Witness]
		value, known := Decode(own.Type, field, found.Kind, found.Value)
		if !known || isShared(field, key, learnt, given) {
			continue
		}
		holding := Holding{Process: found.Process, Field: FieldName(field.Field), Value: value}
		if found.At == "" {
			live = append(live, holding)
		} else {
			_, holding.Origin = Event{At: found.At}.Place()
			fromCode = append(fromCode, holding)
		}
	}
	return live, fromCode, nil
}

func (s *Evidence) readSnapshot() (evidence.Snapshot, error) {
	if s.snapshot != nil {
		return *s.snapshot, nil
	}
	var snapshot evidence.Snapshot
	data, err := s.read(evidence.SnapshotFile)
	if _, none := errors.AsType[missingFile](err); err != nil && !none {
		return snapshot, err
	}
	if err == nil && json.Unmarshal(data, &snapshot) != nil {
		return snapshot, fmt.Errorf("%s is cut off or damaged", evidence.SnapshotFile)
	}
	s.snapshot = &snapshot
	return snapshot, nil
}

// OptionKeys lists the current keys of the options that some values set, each once.
func OptionKeys(values []experiment.Value, catalogue *setting.Catalogue) []string {
	var keys []string
	for _, value := range values {
		if option, known := catalogue.Lookup(KeyOf(value)); known {
			keys = append(keys, option.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// isShared reports whether the field also follows another option that is set. One option may be the other's fallback.
func isShared(field evidence.Witness, key string, learnt map[string]evidence.Learnt, given []string) bool {
	return slices.ContainsFunc(given, func(other string) bool {
		return other != key && slices.ContainsFunc(learnt[other].Witnesses, func(w evidence.Witness) bool {
			return w.Role == field.Role && w.Field == field.Field && w.Member == field.Member
		})
	})
}

// FieldName is the short name of a field, such as Task.timeout, without its package.
func FieldName(field string) string {
	owner, inner, _ := strings.Cut(strings.ReplaceAll(field, "~", ""), "/")
	parts := strings.Split(owner, ".")
	return strings.TrimSuffix(strings.Join(parts[max(0, len(parts)-2):], ".")+"."+inner, ".")
}

// Decode gives the option's value that a field's value stands for. It reports false for one that was never tied to any, such as UNDEFINED.
func Decode(kind setting.Type, field evidence.Witness, is evidence.Kind, text string) (string, bool) {
	switch {
	case field.Means != nil:
		value, known := field.Means[text]
		return value, known
	case field.Factor == "":
		return HeldCanonical(kind, text), is == evidence.Constant || is == evidence.Text
	}
	number, isNumber := new(big.Rat).SetString(text)
	factor, hasFactor := new(big.Rat).SetString(field.Factor)
	if is != evidence.Number || !isNumber || !hasFactor || factor.Sign() == 0 {
		return "", false
	}
	number.Quo(number, factor)
	rounded, _ := number.Float64()
	if kind == setting.Float || kind == setting.Duration || !number.IsInt() {
		bits := map[bool]int{true: 32, false: 64}[kind == setting.Float]
		return strconv.FormatFloat(rounded, 'f', -1, bits), true
	}
	return number.RatString(), true
}

// HeldCanonical spells a layer's value as Decode would. Flink writes a local folder's URL anew.
func HeldCanonical(kind setting.Type, text string) string {
	if rest, isLocal := strings.CutPrefix(text, "file:/"); isLocal && kind == setting.Text {
		return "file:///" + strings.TrimLeft(rest, "/")
	}
	canonical, _ := kind.Canonical(text)
	return canonical
}
