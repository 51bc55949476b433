package secret

import (
	"encoding/base64"
	"html"
	"index/suffixarray"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// echo is one spelling of a hidden text, and says where it is replaced. It is always replaced after the text's own key.
type echo struct {
	*hiddenText
	text string
	// joiners make it part of a longer name, as the dots do in org.apache.flink.
	joiners string
}

// echoes finds any of many texts at a place in about the time that one would take.
type echoes struct {
	byText map[string][]echo
	// lengths holds those of the texts that start with each byte, the longest first.
	lengths [256][]int
}

var (
	common = regexp.MustCompile(`^(?s:.{1,5}|[A-Za-z][a-z]{1,11}|[A-Z]{1,12})$`)
	pin    = regexp.MustCompile(`^\d{4}`)
	run    = regexp.MustCompile(`[A-Za-z\d]{6,}`)
	field  = regexp.MustCompile(`[=:] ?["']?([^\s"',;&{}@/=:]{6,})`)
	// random matches a text that switches twice between letters and digits. For piece, one switch is enough.
	// Words and class names seldom match either.
	random = regexp.MustCompile(`[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d`)
	piece  = regexp.MustCompile(`[A-Za-z]\d|\d[A-Za-z]|[A-Z]{2}[a-z]+[A-Z]|^.{24}`)
)

// piecesOf finds the parts of a value that could be a secret by themselves.
func piecesOf(value string) []string {
	pieces := slices.DeleteFunc(run.FindAllString(value, -1), func(text string) bool { return !piece.MatchString(text) })
	for _, match := range field.FindAllStringSubmatch(value, -1) {
		pieces = append(pieces, match[1])
	}
	// Flink's scripts split a value at its blanks.
	pieces = append(pieces, slices.DeleteFunc(strings.Fields(value), func(word string) bool { return len(word) > len("a1b2c") || !piece.MatchString(word) })...)
	return slices.DeleteFunc(pieces, plain.MatchString)
}

func looksRandom(text string) bool {
	return slices.ContainsFunc(run.FindAllString(text, -1), func(part string) bool { return len(part) >= 8 && random.MatchString(part) })
}

var (
	javaString     = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	javaProperties = strings.NewReplacer(`\`, `\\`, ":", `\:`, "=", `\=`, "#", `\#`, "!", `\!`, "\n", `\n`)
)

func spellingsOf(text string) []string {
	quoted := strconv.QuoteToASCII(text)
	return slices.Compact(slices.Sorted(slices.Values([]string{
		text, quoted[1 : len(quoted)-1], javaString.Replace(text), javaProperties.Replace(text), html.EscapeString(text),
		url.QueryEscape(text), url.PathEscape(text), strings.ReplaceAll(text, "'", "''"), strings.ReplaceAll(text, "'", `'"'"'`),
		strings.Join(strings.Fields(text), ""), // as the image's entrypoint writes it
	})))
}

// listEchoes decides where each hidden text is replaced. Between two calls, equal texts are redacted equally.
func (r *Redactor) listEchoes() {
	const worthAnIndex = 2000
	const shortest = 4 // to replace every "1" would ruin a log, and show what the secret is
	if len(r.hidden) > worthAnIndex && r.indexed < r.allShown.Len() {
		r.index, r.indexed = suffixarray.New([]byte(r.allShown.String())), r.allShown.Len()
	}
	r.echoes = echoes{byText: map[string][]echo{}}
	for text, h := range r.hidden {
		if len(h.after) == 0 || text == "" {
			continue
		}
		isCommon := common.MatchString(text) || plain.MatchString(text)
		if !h.settled {
			r.unsettled = append(r.unsettled, text)
			shown := r.isShown(text, isCommon)
			h.inProse = !shown && !r.allowed[text] && len(text) >= shortest
			h.anywhere = !isCommon && h.secret && h.inProse || looksRandom(text) && (h.secret || !shown && run.FindString(text) == text)
		}
		e := echo{hiddenText: h}
		if isCommon || text[0] == '/' {
			e.joiners = "./-_"
		}
		for _, e.text = range spellingsOf(text) {
			r.echoes.add(e)
		}
		if h.inProse && len(text) >= len("abcdef") { // as in a Secret of Kubernetes, or an HTTP header
			r.echoes.add(echo{hiddenText: h, text: base64.RawStdEncoding.EncodeToString([]byte(text))})
		}
	}
}

// settle comes before anything is shown. What is hidden by then stays so, whatever Flink or a further run makes of it.
func (r *Redactor) settle() {
	r.settled = true
	for _, text := range r.unsettled {
		h := r.hidden[text]
		// A fix may need a switch or a small number that happens to be hidden too.
		isOrdinary := r.constants[strings.ToLower(text)] || plain.MatchString(text) && (!h.secret || !pin.MatchString(text))
		h.settled, h.onlyHidden = true, !r.allowed[text] && !isOrdinary
	}
	r.unsettled = nil
}

func (all *echoes) add(e echo) {
	same := append(all.byText[e.text], e)
	slices.SortFunc(same, func(a, b echo) int { return strings.Compare(a.token, b.token) })
	all.byText[e.text] = same
	lengths := all.lengths[e.text[0]]
	if at, found := slices.BinarySearchFunc(lengths, len(e.text), func(a, b int) int { return b - a }); !found {
		all.lengths[e.text[0]] = slices.Insert(lengths, at, len(e.text))
	}
}

// longestAt finds the longest echo that starts at a place and counts there.
func (all *echoes) longestAt(text string, at int, counts func(e echo, at int) bool) (echo, bool) {
	for _, length := range all.lengths[text[at]] {
		for _, e := range all.byText[text[at:min(at+length, len(text))]] {
			if counts(e, at) {
				return e, true
			}
		}
	}
	return echo{}, false
}

func (r *Redactor) isShown(text string, asWord bool) bool {
	all, text := r.allShown.String(), strings.ToLower(text)
	if r.index != nil && slices.ContainsFunc(r.index.Lookup([]byte(text), -1), func(at int) bool { return !asWord || standsAlone(all, at, at+len(text), "") }) {
		return true
	}
	for at := r.indexed; ; at++ {
		next := strings.Index(all[at:], text)
		at += next
		if next < 0 || !asWord || standsAlone(all, at, at+len(text), "") {
			return next >= 0
		}
	}
}

// text replaces the echoes of hidden texts, and then what has the shape of a secret.
func (r *Redactor) text(text string, prose bool) string {
	if strings.HasPrefix(text, "-D") || strings.Contains(text, "\n-D") {
		for token, pattern := range r.expansion {
			text = replace(pattern, text, func([]string) (int, string) { return 1, token })
		}
	}
	return r.hideByShape(r.replaceEchoes(text, func(e echo, at int) bool { return e.isAt(text, at, prose) }))
}

// code redacts the keys and statements of a file whose values are redacted already. It replaces only the echoes that cannot be anything else.
func (r *Redactor) code(text string) string {
	return r.replaceEchoes(text, func(e echo, _ int) bool { return e.anywhere })
}

func (r *Redactor) replaceEchoes(text string, counts func(e echo, at int) bool) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); at++ {
		if e, found := r.echoes.longestAt(text, at, counts); found {
			out.WriteString(text[done:at] + e.token)
			done = at + len(e.text)
			at = done - 1
		}
	}
	return out.String() + text[done:]
}

// listedArgument is what precedes each argument that a process logs as it starts.
const listedArgument = "] -    "

func (e echo) isAt(text string, at int, prose bool) bool {
	if e.anywhere || !standsAlone(text, at, at+len(e.text), e.joiners) {
		return e.anywhere
	}
	word := lastWord(text[:at])
	return prose && e.inProse || word != "" && e.after[word] || strings.HasSuffix(text[:at], listedArgument)
}

func isAlphanumeric(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	lower := text[at] | ' '
	return 'a' <= lower && lower <= 'z' || '0' <= text[at] && text[at] <= '9'
}

func standsAlone(text string, start, end int, joiners string) bool {
	joined := func(at, step int) bool {
		return isAlphanumeric(text, at) && isAlphanumeric(text, at-step) || isAlphanumeric(text, at+step) && strings.IndexByte(joiners, text[at]) >= 0
	}
	escaped := start >= 3 && text[start-3] == '%' || start >= 2 && text[start-2] == '\\' // as after %3D or \n
	return (escaped || !joined(start-1, -1)) && !joined(end, 1)
}

// lastWord is the key, flag or word that a text ends with, less any dashes or -D before it and punctuation after it.
func lastWord(text string) string {
	const longest = 300
	text = text[max(0, len(text)-longest):]
	end := len(text)
	for end > 0 && !isAlphanumeric(text, end-1) && text[end-1] < 0x80 {
		end--
	}
	start := end
	for start > 0 && (isAlphanumeric(text, start-1) || text[start-1] >= 0x80 || strings.IndexByte("._-", text[start-1]) >= 0) {
		start--
	}
	return strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(text[start:end], "-yD"), "-D"), "-")
}
