package secret

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// oneName is a string that may be an id, a constant or a class of Flink's.
	oneName = regexp.MustCompile(`^[\w.$/:@()+-]*$`)
	// setByJob matches the methods through which a job's own code sets a key.
	setByJob = regexp.MustCompile(`\.(Configuration|ConfigurationUtils|TableConfig|ParameterTool)\.(set|from|create|getConfiguration)`)
)

// json redacts every string of one of Flink's replies or the tracer's lines, and keeps all else.
func (r *Redactor) json(field string, node gjson.Result) string {
	if node.Type != gjson.JSON {
		return withText(node, r.anyString)
	}
	var out strings.Builder
	done := 0
	node.ForEach(func(name, child gjson.Result) bool {
		var shown string
		if child.Type == gjson.String {
			shown = withText(child, func(text string) string { return r.member(field, node, name.Str, text) })
		} else {
			shown = r.json(name.Str, child)
		}
		at := child.Index - node.Index
		out.WriteString(node.Raw[done:at] + shown)
		done = at + len(child.Raw)
		return true
	})
	return out.String() + node.Raw[done:]
}

// member decides what is shown of a string in an object, by the object's other members.
func (r *Redactor) member(field string, object gjson.Result, name, text string) string {
	switch {
	case field == "user-config":
		return r.value(name, text)
	case name == "key" && object.Get("value").Raw == `""` && !object.Get("event").Exists() && !r.allowed[text]:
		return r.key(text, true) // An image's entrypoint makes such a key of a stray line.
	case name == "key":
		return r.permitted(text)
	case name == "name":
		return r.name(text)
	case name != "value":
		return r.anyString(text)
	}
	switch key, event := object.Get("key").Str, object.Get("event").Str; {
	case event == "call": // the argument of one of Flink's setters
		return r.permitted(text)
	case key == "":
		return r.anyString(text)
	case event != "" && !setByJob.MatchString(object.Get("by").Str):
		return r.traced(key, text)
	default:
		return r.value(key, text)
	}
}

// key hides a stray word that was taken for a key.
func (r *Redactor) key(text string, ofIgnoredLine bool) string {
	_, isOption := r.option(text)
	dotted := strings.Contains(text, ".")
	switch {
	case isOption || text == "" || !r.byPermission:
	case ofIgnoredLine && (looksRandom(text) || !dotted):
		return r.token(text)
	case !dotted && (looksRandom(text) || strings.HasPrefix(text, "-") && !flag.MatchString(text)):
		return r.hide("", text)
	}
	return r.permitted(text)
}

// traced decides what is shown of a value that Flink itself handled. Flink keeps notes in a Configuration too,
// such as the names of operators, and those must stay readable in the other files.
func (r *Redactor) traced(key, value string) string {
	_, isOption := r.option(key)
	if isOption || !r.byPermission || r.isSecretName(key) || r.allowed[value] || plain.MatchString(value) || isInternal(key) || HasToken(value) || value == "" {
		return r.value(key, value)
	}
	return r.token(value)
}

// anyString searches a string that is not known to be a value for echoes.
func (r *Redactor) anyString(text string) string {
	if r.allowed[text] { // It must come out as it did where it was permitted.
		return r.text(text, r.settled && !plain.MatchString(text))
	}
	mayBeConstant := oneName.MatchString(text) && (r.hidden[text] == nil || common.MatchString(text))
	return r.text(text, !mayBeConstant && !plain.MatchString(text))
}

// withText changes a JSON string. Any other node, and a string that stays, keeps its bytes.
func withText(node gjson.Result, change func(string) string) string {
	if node.Type != gjson.String {
		return node.Raw
	}
	changed := change(node.Str)
	if changed == node.Str {
		return node.Raw
	}
	text, _ := json.Marshal(changed) // a string always encodes
	return string(text)
}
