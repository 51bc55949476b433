package patch

import (
	"cmp"
	"regexp"
	"strings"
)

// ArgumentList is the field of a request that has an item for each of the job's arguments.
const ArgumentList = "programArgsList"

// jsonValue is a string or a bare value. In a script its quotes may be escaped, and a variable may stand between quotes of its own.
const jsonValue = `(\\?"(?:'"\$\{?\w+\}?"'|[^"'\\])*\\?"|[\w.-]+|\[[^\[\]]*\]|\{)`

// editMember edits a member of a request's body, in a file or in a script. It has to lie on one line, and be the only one of its name there.
func (d *document) editMember(e Edit, at int) error {
	name := regexp.QuoteMeta(cmp.Or(e.At.Spelling, e.At.Key))
	member, err := regexp.Compile(`(,\s*)?(\\?")` + name + `\\?"(\s*:\s*)` + jsonValue + `(\s*,\s*)?`)
	if err != nil || at < 0 || len(member.FindAllString(d.lines[at].text, -1)) != 1 {
		return errNotPlain
	}
	l := &d.lines[at]
	match, place := member.FindStringSubmatch(l.text), member.FindStringIndex(l.text)
	before, quote, colon, value, after := match[1], match[2], match[3], match[4], match[5]
	switch {
	case e.Op == Remove && value != "{":
		if after == "" {
			before = ""
		}
		if l.replace(place[0], place[1], before); match[1]+after == "" && at > 0 && strings.TrimSpace(l.text[:place[0]]) == "" {
			d.lines[at-1].text = strings.TrimSuffix(d.lines[at-1].text, ",")
		}
		if strings.TrimSpace(l.text) == "" {
			d.delete(at)
		}
		return nil
	case e.Op != Rewrite || len(e.Keys) > 1 || e.Spelling != "" || strings.ContainsAny(e.Text, "\"'$`\\\n"):
		return errNotPlain
	case e.Text != "":
		value = quote + e.Text + quote
	}
	key := cmp.Or(append(e.Keys[:len(e.Keys):len(e.Keys)], e.At.Spelling, e.At.Key)...)
	if key == ArgumentList && strings.HasPrefix(value, quote) {
		words := strings.Fields(strings.TrimSuffix(strings.TrimPrefix(value, quote), quote))
		if len(words) == 0 || len(words) != len(strings.Fields(e.At.Text)) || strings.ContainsAny(e.At.Text, `"'$`) {
			return errNotPlain // A variable holds several arguments, or may.
		}
		value = "[" + quote + strings.Join(words, quote+", "+quote) + quote + "]"
	}
	l.replace(place[0], place[1], before+quote+key+quote+colon+value+after)
	return nil
}
