package witness

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// CauseOf is the cause behind the messages of an exception, outermost first.
func CauseOf(chain []string) Cause {
	if len(chain) == 0 {
		return Cause{}
	}
	return Cause{Root: rootOf(chain), Messages: strings.Join(chain, "\n")}
}

var (
	wordOfKey   = regexp.MustCompile(`[a-z]{4,}`)
	wordOfValue = regexp.MustCompile(`[^\s"'=]+`)
)

// Quotes reports whether the innermost message has a value, as it was typed or as Flink spells it.
// A short one may stand there by chance, so the message must also have a word of its key.
func (c Cause) Quotes(value experiment.Value, catalogue *setting.Catalogue) bool {
	option, _ := catalogue.Lookup(value.Key)
	hasWordOfKey := slices.ContainsFunc(wordOfKey.FindAllString(strings.ToLower(value.Key), -1), func(word string) bool {
		return strings.Contains(strings.ToLower(c.Root), word)
	})
	return option.Type != setting.Boolean && slices.ContainsFunc([]string{value.Text, option.Canonical(value.Text)}, func(text string) bool {
		return (hasWordOfKey || len(text) > len("12345")) && HasWord(c.Root, text)
	})
}

// HasWord reports whether a key or a value stands in a message, and is no mere part of a longer one.
func HasWord(message, word string) bool {
	found, _ := regexp.MatchString(`(^|[^\w.-])`+regexp.QuoteMeta(word)+`\.?($|[^\w.-])`, message) // Text that is not UTF-8 is in no message.
	return found && word != ""
}

// Suspects lists the keys that the facts tie to a failure: those whose values its message quotes,
// or else those that were read by the innermost method on its stack that read any.
func (c Cause) Suspects(values []experiment.Value, trace *Trace, catalogue *setting.Catalogue) []string {
	if quoted := keysWhere(values, func(v experiment.Value) bool { return c.Quotes(v, catalogue) }); quoted != nil {
		return quoted
	}
	for depth, frame := range c.frames {
		method, _, _ := strings.Cut(frame, "(")
		read := keysWhere(values, func(v experiment.Value) bool {
			return slices.ContainsFunc(trace.Lookups(v.Key), func(e Event) bool {
				// A class often reads a value in one method, and checks it in the next.
				return e.Found() && (e.By == method || depth < 3 && ClassOf(e.By) == ClassOf(method))
			})
		})
		if read != nil {
			return read
		}
	}
	return keysWhere(values, func(v experiment.Value) bool {
		// A value may be split into words, of which the message names one. And YAML cannot nest a key that also starts another.
		return slices.ContainsFunc(wordOfValue.FindAllString(v.Text, -1), func(word string) bool { return strings.HasSuffix(c.Root, ": "+word) }) ||
			strings.Contains(c.Messages, "ClassCastException") &&
				slices.ContainsFunc(values, func(other experiment.Value) bool { return strings.HasPrefix(other.Key, v.Key+".") })
	})
}

func keysWhere(values []experiment.Value, fits func(experiment.Value) bool) (keys []string) {
	for _, value := range values {
		if value.Layer != setting.Stock && !slices.Contains(keys, value.Key) && fits(value) {
			keys = append(keys, value.Key)
		}
	}
	return keys
}

// ReadBeside lists the keys that the process which last read a value also found, in the same class. Those read nearest to it come first.
func (t *Trace) ReadBeside(read Event, keys []string) []string {
	distance := map[string]int{}
	for _, e := range t.Lookups(keys...) {
		// What decides on a value is mostly read after it.
		away := max(e.order-read.order, 2*(read.order-e.order))
		if least, seen := distance[e.Key]; e.Found() && e.Process == read.Process && ClassOf(e.By) == ClassOf(read.By) && (!seen || away < least) {
			distance[e.Key] = away
		}
	}
	return slices.SortedFunc(maps.Keys(distance), func(a, b string) int { return cmp.Or(distance[a]-distance[b], strings.Compare(a, b)) })
}

// refusedObject is how the log of a submission to Kubernetes starts, if an object was not taken.
var refusedObject = regexp.MustCompile(`^(the API server|the operator) refused \w+/`)

// By says who refused.
func (c Cause) By() string {
	if match := refusedObject.FindStringSubmatch(c.Root); match != nil {
		return match[1]
	}
	return "Flink"
}
