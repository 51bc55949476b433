package setting

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Type says how an option's values are compared.
type Type string

// The types of Flink's options.
const (
	Text     Type = "string"
	Boolean  Type = "boolean"
	Integer  Type = "integer"
	Float    Type = "float"
	Memory   Type = "memory"
	Duration Type = "duration"
	Enum     Type = "enum"
	Map      Type = "map"
)

// Unit is the unit of the type's canonical values, if it has one.
func (t Type) Unit() string {
	return map[Type]string{Memory: "bytes", Duration: "ms"}[t]
}

// Canonical spells a value so that equal values have equal text: memory in bytes, time in milliseconds.
// It reports false, with the text unchanged, for a value that is not of the type.
func (t Type) Canonical(text string) (string, bool) {
	trimmed := strings.TrimSpace(text)
	switch t {
	case Boolean:
		if lower := strings.ToLower(trimmed); lower == "true" || lower == "false" {
			return lower, true
		}
	case Integer:
		if n, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return strconv.FormatInt(n, 10), true
		}
	case Float:
		if f, err := strconv.ParseFloat(trimmed, 64); err == nil {
			// Most of Flink's fractions are Java floats, which keep about seven digits.
			return strconv.FormatFloat(f, 'f', -1, 32), true
		}
	case Memory:
		if n, ok := Bytes(trimmed); ok {
			return strconv.FormatInt(n, 10), true
		}
	case Duration:
		if ms, ok := milliseconds(trimmed); ok {
			return strconv.FormatFloat(ms, 'f', -1, 64), true
		}
	case Enum:
		return strings.ReplaceAll(strings.ToUpper(trimmed), "-", "_"), true
	case Map:
		return canonicalMap(trimmed), true
	case Text:
		return text, true
	}
	return text, false
}

// Canonical spells one of the option's values as Type.Canonical does, item by item for a list.
func (o Option) Canonical(text string) string {
	if !o.List {
		canonical, _ := o.Type.Canonical(text)
		return canonical
	}
	var items []string
	for _, item := range splitCollection(text, "[", "]", ";") {
		canonical, _ := o.Type.Canonical(unquote(item))
		items = append(items, canonical)
	}
	return strings.Join(items, ";")
}

var quantity = regexp.MustCompile(`^(\d+)\s*(\pL*)$`)

var byteUnits = units(map[string]float64{
	" b bytes": 1, "k kb kibibytes": 1 << 10, "m mb mebibytes": 1 << 20, "g gb gibibytes": 1 << 30, "t tb tebibytes": 1 << 40,
})

var timeUnits = units(map[string]float64{
	"ns nano nanos nanosecond nanoseconds": 1e-6, "µs micro micros microsecond microseconds": 1e-3,
	" ms milli millis millisecond milliseconds": 1, "s sec secs second seconds": 1e3,
	"m min minute minutes": 60e3, "h hour hours": 3600e3, "d day days": 86400e3,
})

// units maps each spelling of a unit to its factor. A leading space stands for a bare number.
func units(spellings map[string]float64) map[string]float64 {
	factors := map[string]float64{}
	for names, factor := range spellings {
		for name := range strings.SplitSeq(names, " ") {
			factors[name] = factor
		}
	}
	return factors
}

// Bytes reads a memory size as Flink does.
func Bytes(text string) (int64, bool) {
	match := quantity.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, false
	}
	n, err := strconv.ParseInt(match[1], 10, 64)
	factor := int64(byteUnits[strings.ToLower(match[2])])
	if err != nil || factor == 0 || n > math.MaxInt64/factor {
		return 0, false
	}
	return n * factor, true
}

var isoDuration = regexp.MustCompile(`^(?i)P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$`)

func milliseconds(text string) (float64, bool) {
	if match := quantity.FindStringSubmatch(text); match != nil {
		n, err := strconv.ParseFloat(match[1], 64)
		factor, known := timeUnits[strings.ToLower(match[2])]
		return toNanosecond(n * factor), err == nil && known
	}
	match := isoDuration.FindStringSubmatch(text)
	if match == nil || strings.Join(match[1:], "") == "" {
		return 0, false
	}
	var total float64
	for i, factor := range []float64{86400e3, 3600e3, 60e3, 1e3} {
		n, _ := strconv.ParseFloat(match[i+1], 64) // an absent part counts as 0
		total += n * factor
	}
	return toNanosecond(total), true
}

func toNanosecond(ms float64) float64 {
	whole, fraction := math.Modf(ms)
	return whole + math.Round(fraction*1e6)/1e6
}

func canonicalMap(text string) string {
	entries := splitCollection(text, "{", "}", ",")
	for i, entry := range entries {
		if at := strings.IndexAny(entry, ":="); at >= 0 {
			entries[i] = unquote(entry[:at]) + ":" + unquote(entry[at+1:])
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, ",")
}

// splitCollection takes both of Flink's spellings: YAML's brackets, and the older bare list.
func splitCollection(text, opening, closing, bareSeparator string) []string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing) {
		return strings.Split(text[1:len(text)-1], ",")
	}
	return strings.Split(text, bareSeparator)
}

func unquote(text string) string { return strings.Trim(strings.TrimSpace(text), `'"`) }

// Humane spells a canonical value for people, in the largest unit that holds it exactly.
// A size that no unit holds is rounded, and marked so.
func Humane(canonical, unit string) string {
	if unit != "" && canonical == "9223372036854776000" { // Java's largest long, as a JSON number rounds it.
		return "unlimited"
	}
	n, err := strconv.ParseInt(canonical, 10, 64)
	if err != nil || unit == "" {
		return canonical
	}
	if unit == "bytes" {
		switch {
		case n < 1<<20:
			return fmt.Sprintf("%d bytes", n)
		case n%(1<<20) == 0:
			return fmt.Sprintf("%dm", n>>20)
		default:
			return fmt.Sprintf("~%.1fm", float64(n)/(1<<20))
		}
	}
	for _, name := range []string{"d", "h", "min", "s"} {
		if factor := int64(timeUnits[name]); n != 0 && n%factor == 0 {
			return fmt.Sprintf("%d %s", n/factor, name)
		}
	}
	return fmt.Sprintf("%d ms", n)
}
