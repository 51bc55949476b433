package patch

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/input/cmdline"
)

// option is the words of one option. value is its value as the script spells it.
type option struct {
	words []token
	value string
	next  *token
}

// optionsLike finds every option in a list of words that is spelt as the target is.
func optionsLike(target Target, list []token) (found []option) {
	bare := make([]string, len(list))
	for i, t := range list {
		bare[i] = t.bare()
	}
	add := func(first, last int, value string) {
		o := option{words: list[first : last+1], value: value}
		if last+1 < len(list) {
			o.next = &list[last+1]
		}
		if !slices.ContainsFunc(found, func(other option) bool { return other.words[0] == o.words[0] }) {
			found = append(found, o)
		}
	}
	if strings.HasPrefix(target.Key, "-") { // It stands for no key.
		for i := range bare {
			if last := i + len(strings.Fields(target.Text)); bare[i] == target.Key && last < len(list) {
				add(i, last, target.Text)
			}
		}
	}
	for _, program := range []cmdline.Program{cmdline.Flink, cmdline.YARNSession} {
		for _, s := range cmdline.Scan(program, bare, 0) {
			switch word := list[s.Arg].raw; {
			case s.Key != target.Key || s.Spelling != target.Spelling:
			case s.Offset < 0:
				add(s.First, s.Arg, s.Value)
			case s.Offset == 0 || strings.HasPrefix(word, bare[s.Arg][:s.Offset]):
				add(s.First, s.Arg, word[s.Offset:])
			default: // A quote opens before the value.
				add(s.First, s.Arg, word[:1]+bare[s.Arg][s.Offset:]+word[:1])
			}
		}
	}
	return found
}

// findOption takes the one on the origin's line. An origin may also be the line of a variable, so the only one of its kind with that variable will do too.
func (d *document) findOption(target Target, at int) (option, error) {
	var all []option
	for _, list := range d.wordLists() {
		all = append(all, optionsLike(target, list)...)
	}
	onLine := func(o option) bool { return o.words[len(o.words)-1].line == at }
	hasValue := func(o option) bool { return quotes.Replace(o.value) == cmp.Or(target.Typed, target.Text) }
	isVariable := func(o option) bool {
		return at >= 0 && slices.ContainsFunc(anyVariable.FindAllStringSubmatch(o.value, -1), func(match []string) bool {
			return regexp.MustCompile(`\b` + match[1] + `\+?:?=`).MatchString(d.lines[at].text)
		})
	}
	for _, fits := range []func(option) bool{
		func(o option) bool { return (at < 0 || onLine(o)) && hasValue(o) }, onLine, isVariable,
	} {
		fitting := slices.DeleteFunc(slices.Clone(all), func(o option) bool { return !fits(o) })
		if len(fitting) == 1 && !slices.ContainsFunc(fitting[0].words, func(t token) bool { return strings.Contains(t.raw, "\n") }) {
			if d.isShared(fitting[0].words[0]) {
				return option{}, errors.New("it is in a variable that the script uses more than once")
			}
			return fitting[0], nil
		}
	}
	return option{}, errNotPlain
}

// expressions holds, for the values that edits took out of a script, how the script worked them out.
type expressions map[string]string

// spell quotes the words of an option. A value that has moved stays the expression that it was.
func (moved expressions) spell(words []string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		spelt[i] = shellescape.Quote(word)
		if key, value, _ := strings.Cut(word, "="); moved[word] != "" {
			spelt[i] = moved[word]
		} else if moved[value] != "" {
			spelt[i] = key + "=" + moved[value]
		}
	}
	return strings.Join(spelt, " ")
}

func (d *document) editShell(e Edit, at, command int, moved expressions) error {
	switch e.Op {
	case Add:
		return d.addToCommand(command, moved.spell(e.Words))
	case Action:
		action, err := d.findAction(command)
		if err == nil {
			d.replace([]token{action}, e.Text)
		}
		return err
	}
	o, err := d.findOption(e.At, at)
	if err != nil {
		return err
	}
	switch {
	case e.Op == Remove:
		if strings.ContainsAny(o.value, "$`") {
			moved[e.At.Text] = o.valueWithUnit(e.At)
		}
		d.replace(o.words, "")
	case e.Op == Join && o.next != nil && o.next.raw == e.Text && !o.next.inString:
		text, err := o.respelt(Edit{At: e.At, Text: e.At.Text + " " + e.Text})
		if err != nil {
			return err
		}
		d.replace(append(slices.Clone(o.words), *o.next), text)
	case e.Op == Rewrite || e.Op == Hoist:
		text, err := o.respelt(e)
		if err != nil {
			return err
		}
		if e.Op == Rewrite {
			d.replace(o.words, text)
			return nil
		}
		number := d.lines[max(command, 0)].number
		d.replace(o.words, "")
		return d.addToCommand(min(command, d.indexOf(number)), text)
	default:
		return errNotPlain
	}
	return nil
}

var (
	anyVariable  = regexp.MustCompile(`\$\{?(\w+)`)
	lastVariable = regexp.MustCompile(`\$(\w+)$`)
)

// valueWithUnit adds the unit that a flag implies.
func (o option) valueWithUnit(at Target) string {
	if at.Typed == "" {
		return o.value
	}
	return lastVariable.ReplaceAllString(o.value, "$${$1}") + strings.TrimPrefix(at.Text, at.Typed)
}

// respelt writes the option anew. It keeps the variables in a value that stays.
func (o option) respelt(e Edit) (string, error) {
	spelling, value, keys := cmp.Or(e.Spelling, e.At.Spelling), o.value, e.Keys
	switch {
	case e.Text != "":
		if value = shellescape.Quote(e.Text); value != e.Text && o.words[0].inString {
			return "", errNotPlain
		}
	case e.At.Typed != "" && spelling != e.At.Spelling:
		value = o.valueWithUnit(e.At)
	}
	if len(keys) == 0 {
		keys = []string{e.At.Key}
	}
	if !strings.HasSuffix(strings.TrimSpace(spelling), "D") {
		if len(o.words) == 1 && e.Text == "" {
			return o.words[0].raw, nil
		}
		return spelling + " " + value, nil
	}
	if spelling == "-yD" || spelling == e.At.Spelling && len(o.words) == 2 {
		spelling += " "
	}
	var words []string
	for _, key := range keys {
		words = append(words, spelling+key+"="+value)
	}
	return strings.Join(words, " "), nil
}

// replace puts a text in the place of some words. A line that is left with nothing but its backslash goes.
func (d *document) replace(words []token, text string) {
	for i, t := range slices.Backward(words) {
		before, after := d.lines[t.line].text[:t.start], d.lines[t.line].text[t.end:]
		switch {
		case i == 0 && text != "":
			before += text
		case strings.HasSuffix(before, " ") && strings.TrimSpace(before) != "":
			before = strings.TrimRight(before, " ")
		default:
			after = strings.TrimLeft(after, " ")
		}
		switch d.lines[t.line].text = before + after; strings.TrimSpace(before + after) {
		case `\`:
			d.delete(t.line)
		case "":
			d.lines[t.line].text, d.lines[t.line].end = "", cmp.Or(d.lines[t.line].end, "\n") // It still ends a command that the line before continues.
		}
	}
}

// findAction finds the word of the job's command after which its options start.
func (d *document) findAction(command int) (token, error) {
	for _, list := range d.wordLists() {
		if list[0].inString || command >= 0 && (command < list[0].line || command > list[len(list)-1].line) {
			continue
		}
		at := slices.IndexFunc(list, func(t token) bool {
			return slices.Contains([]string{"run", "run-application", "start", "start-foreground", "embedded"}, t.bare())
		})
		program := slices.IndexFunc(list, func(t token) bool { _, named := cmdline.ProgramOf(t.bare()); return named })
		switch {
		case at >= 0 && (program < 0 || at == program+1):
			return list[at], nil
		case program >= 0 && at >= 0 && at < program: // as in docker run
			return list[min(program+1, len(list)-1)], nil
		case program >= 0 && strings.Contains(list[program].raw, "sql-client"):
			return list[program], nil
		}
	}
	return token{}, errNotPlain
}

var (
	optionLine = regexp.MustCompile(`^(\s+)-D\S.*\\$`)
	// mayNameJar matches a line with a jar, or with a variable that follows no option.
	mayNameJar = regexp.MustCompile(`(?i)jar|(^|\s[^-\s]\S*)\s+"?\$`)
)

// addToCommand gives the option a line of its own where the command's next line is such a one.
func (d *document) addToCommand(command int, text string) error {
	action, err := d.findAction(command)
	if err != nil {
		return err
	}
	for at := action.line + 1; at < len(d.lines) && strings.HasSuffix(d.lines[at-1].text, `\`); at++ {
		if before := strings.TrimSpace(d.lines[at-1].text); at-1 == action.line && mayNameJar.MatchString(d.lines[at-1].text[action.end:]) ||
			at-1 > action.line && (!strings.HasPrefix(before, "-") || mayNameJar.MatchString(before)) {
			break
		}
		if match := optionLine.FindStringSubmatch(d.lines[at].text); match != nil {
			d.insert(at, match[1]+text+` \`)
			return nil
		}
	}
	d.replace([]token{action}, action.raw+" "+text)
	return nil
}
