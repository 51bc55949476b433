// Package secret decides which of a user's values may be shown, and puts a token in the place of every other one,
// wherever it is repeated. docs/secrets.md gives the rules and their limits.
package secret

import (
	"cmp"
	"fmt"
	"index/suffixarray"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/setting"
)

// TokenPrefix starts every token. It needs no quoting in YAML, SQL, a URL or a shell.
const TokenPrefix = "flinklab-hidden-"

var anyToken = regexp.MustCompile(TokenPrefix + `(\d+)`)

// HasToken reports whether something was hidden in the text.
func HasToken(text string) bool { return strings.Contains(text, TokenPrefix) }

// Redactor hides values. Equal values get equal tokens, so the judge can still tell the layers apart.
// Tokens are numbered in order, so they tell nothing of the value. It is safe for concurrent use.
type Redactor struct {
	mutex sync.Mutex
	// byPermission is set for a user's own inputs. In a scenario only what Flink calls sensitive is hidden.
	byPermission bool
	catalogues   []*setting.Catalogue
	constants    map[string]bool // of all enums and closed vocabularies, in lower case
	vocabulary   string          // what is shown whatever the inputs are, in lower case
	secretNames  map[string]bool // the answers of isSecretName, whose patterns are slow
	tokens       map[string]string
	lastToken    int

	*decisions
}

// decisions are what has been decided on the inputs of one job.
type decisions struct {
	// settled is set once something has been shown. learning is set while inputs are read, and not what Flink made of them.
	settled, learning bool

	hidden    map[string]*hiddenText
	unsettled []string
	allowed   map[string]bool    // the values that may be shown
	allShown  strings.Builder    // in lower case, one text a line
	index     *suffixarray.Index // of the start of allShown, up to indexed
	indexed   int
	expansion map[string]*regexp.Regexp
	echoes    echoes
}

// hiddenText is a text that has a token.
type hiddenText struct {
	token string
	// after holds the words that stood before it, such as its key. It is empty for a text that Flink never repeats.
	after map[string]bool
	// secret means that it stood under a name that looks like a secret's.
	secret bool
	// whole means that the text has a token of its own. Otherwise it is a part of a longer value, and has that value's token.
	whole bool
	// inProse means that it is no word of what is shown, so it is replaced wherever it stands as a word.
	// anywhere is for a text that nothing else is mistaken for. It is replaced even inside a word.
	inProse, anywhere bool
	// settled means that nothing learnt later changes those two. onlyHidden is for such a text that the inputs never gave openly.
	settled, onlyHidden bool
}

// New makes a redactor that hides only what Flink calls sensitive, until it is given a user's own inputs.
func New() *Redactor {
	r := &Redactor{constants: map[string]bool{}, secretNames: map[string]bool{}, tokens: map[string]string{}}
	r.vocabulary = strings.ToLower(fmt.Sprintln(logWords, closedWords, podtemplate.MainContainer, setting.Layers))
	for word := range strings.FieldsSeq(closedWords) {
		r.constants[word] = true
	}
	r.NextJob()
	return r
}

// NextJob starts on the inputs of another job, for which all is decided anew. Equal texts keep their tokens.
func (r *Redactor) NextJob() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.decisions = &decisions{allowed: map[string]bool{}, hidden: map[string]*hiddenText{}, expansion: map[string]*regexp.Regexp{}}
	r.allShown.WriteString(r.vocabulary)
}

// AddOptions makes a release's options known. It comes before any of the user's text.
func (r *Redactor) AddOptions(catalogue *setting.Catalogue) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if slices.Contains(r.catalogues, catalogue) {
		return
	}
	r.catalogues = append(r.catalogues, catalogue)
	before := r.allShown.Len()
	for _, option := range catalogue.Options {
		for _, choice := range option.Choices {
			r.constants[strings.ToLower(choice)] = true
		}
		r.show(strings.Join(slices.Concat([]string{option.Key, option.Class}, option.Old, option.Choices), " "))
		if option.Default != nil {
			r.show(*option.Default)
		}
	}
	r.vocabulary += r.allShown.String()[before:]
}

func (r *Redactor) option(key string) (setting.Option, bool) {
	for _, catalogue := range r.catalogues {
		// A single word, such as path, is an option of a table.
		if option, found := catalogue.Lookup(key); found && strings.ContainsAny(key, ".-") {
			return option, true
		}
	}
	return setting.Option{}, false
}

var (
	// SensitiveKey is GlobalConfiguration.isSensitive, with the words of every supported release.
	SensitiveKey = regexp.MustCompile(`(?i)password|secret|fs\.azure\.account\.key|api-?key|auth-params|service-key|token|basic-auth|jaas\.config|http-headers`)
	// secretLike only keeps numbers and switches from being shown, so it may match too much.
	secretLike = regexp.MustCompile(`(?i)pass|pw|secret|token|cred|auth|key|jaas|salt|licen[cs]e|(\b|_)(pin|otp|sig|sas|sk|code)(\b|_)|密|口令`)
	// plain is a switch, a number with any unit of size or time, or a range of ports.
	plain = regexp.MustCompile(`^(?i:true|false|\d{1,5}([-,]\d{1,5}){1,3}|-?\d{1,19}(\.\d{1,9})? ?` +
		`([kmgt]i?b?|(kibi|mebi|gibi|tebi)?bytes|b|[nµm]?s|(nano|micro|milli)(second)?s?|sec(ond)?s?|min(ute)?s?|h|hours?|d|days?)?)$`)
	longNumber = regexp.MustCompile(`^\d{6,}$`)
	className  = regexp.MustCompile(`^([a-z][a-z\d_]*\.){2,}[A-Z][\w$]*$`)
	mapEntry   = regexp.MustCompile(`(?:([\w./-]+)['"]?\s*[:=]\s*)?(?:'((?:[^']|'')*)'|"([^"]*)"|([^\s,{}\[\]'"][^,}]*))`)
)

// value decides what is shown of a setting's value.
func (r *Redactor) value(key, value string) string {
	option, isOption := r.option(key)
	if token, stays := r.staysHidden(key, option, value); stays {
		return token
	}
	typed := isOption && option.Type != setting.Text && option.Type != setting.Map
	switch {
	case isInternal(key):
		return r.text(value, true)
	case !isOption:
		return r.free(key, value)
	case SensitiveKey.MatchString(key) && !typed:
		token := r.hide(key, option.Canonical(value)) // Flink spells a list or a map in several ways
		r.remember(key, value, token)
		return token
	case option.Type == setting.Map: // its entries are keys that Flink only passes on
		return replace(mapEntry, value, func(groups []string) (int, string) {
			at := firstGroup(groups, 2)
			return at, r.free(groups[1], groups[at])
		})
	}
	return r.permitted(r.hideFolded(value))
}

// staysHidden gives the token of a hidden text that a further run gives to an option, as when a fix renames its key.
// The entries of a map are hidden one by one, unless the whole was a secret.
func (r *Redactor) staysHidden(key string, option setting.Option, value string) (token string, stays bool) {
	if !r.settled || !r.byPermission || option.Key == "" {
		return "", false
	}
	canonical := option.Canonical(value) // Flink spells a list or a map in several ways
	h := cmp.Or(r.hidden[canonical], r.hidden[value])
	if h == nil || !h.onlyHidden || option.Type == setting.Map && !h.secret {
		return "", false
	}
	if r.learning {
		r.hidden[canonical] = h
		h.after[key], h.after[option.Key] = true, true
		for item := range strings.SplitSeq(canonical, ";") {
			r.remember(key, item, h.token)
		}
	}
	return h.token, h.after[key] || h.after[option.Key]
}

// isInternal reports a key under which Flink's processes tell each other something, such as the program's arguments.
func isInternal(key string) bool { return strings.HasPrefix(key, "$internal.") }

// free decides what is shown of a value that is not an option's: of an unknown key, an argument, a variable or a table's option.
func (r *Redactor) free(name, value string) string {
	bare := strings.TrimSpace(value)
	switch {
	case strings.HasSuffix(name, "enabled") && plain.MatchString(bare):
	case !r.byPermission && !SensitiveKey.MatchString(name):
	case r.isSecretName(name), len(lastWord(name)) < 3 && longNumber.MatchString(bare): // as in -p 123456
		return r.hide(name, value)
	case plain.MatchString(bare), r.isClosed(name, bare):
	case jvmOptions.MatchString(bare) && strings.Contains(strings.ToLower(name), "opt"): // as under a mistyped env.java.opts
		return r.hideJVMOptions(name, value)
	case className.MatchString(bare) && (strings.HasPrefix(bare, "org.apache.") || strings.HasSuffix(strings.ToLower(name), "class")):
	default:
		return r.hide(name, value)
	}
	return r.permitted(value)
}

func (r *Redactor) isSecretName(name string) bool {
	if !r.byPermission {
		return SensitiveKey.MatchString(name)
	}
	isSecret, known := r.secretNames[name]
	if !known {
		isSecret = SensitiveKey.MatchString(name) || secretLike.MatchString(name)
		r.secretNames[name] = isSecret
	}
	return isSecret
}

// permitted gives a text that may be shown, less the parts that may not. Only the first inputs can show a word that is hidden elsewhere.
func (r *Redactor) permitted(text string) string {
	shown := r.text(r.hideProperties(text), r.settled && !plain.MatchString(text))
	r.show(shown)
	r.allowed[text], r.allowed[shown] = true, true
	return shown
}

// show notes a text that may be shown. To hide it in other places would only damage them.
func (r *Redactor) show(text string) {
	if !r.allowed[text] {
		r.allShown.WriteString(strings.ToLower(anyToken.ReplaceAllString(text, " ")) + "\n")
	}
}

// hide gives the token for a value, and remembers the value and its parts so that their echoes are found.
func (r *Redactor) hide(name, value string) string {
	if bare := strings.Trim(value, " \t\r\n*'\""); bare == "" || anyToken.FindString(bare) == bare {
		return value
	}
	token := r.token(value)
	if r.remember(name, value, token) {
		for line := range strings.Lines(value) {
			r.remember(name, strings.Trim(line, " \t\r\n'\""), token)
		}
		for _, piece := range piecesOf(value) {
			r.remember("", piece, token)
		}
		r.hideByShape(r.hideProperties(value))
	}
	return token
}

// remember reports whether the text is new under this name.
func (r *Redactor) remember(name, text, token string) bool {
	if r.hidden[text] == nil {
		r.hidden[text] = &hiddenText{token: token, after: map[string]bool{}}
	}
	h, word := r.hidden[text], lastWord(name)
	known := h.after[word]
	h.after[word], h.secret = true, h.secret || r.isSecretName(name)
	return !known
}

// token gives a text's token without looking for its echoes.
func (r *Redactor) token(text string) string {
	h := r.hidden[text]
	if h == nil {
		h = &hiddenText{after: map[string]bool{}}
		r.hidden[text] = h
	}
	if r.tokens[text] == "" && !h.whole {
		r.lastToken++
		r.tokens[text] = TokenPrefix + strconv.Itoa(r.lastToken)
	}
	if !h.whole {
		h.token, h.whole = r.tokens[text], true
	}
	return h.token
}

// replace changes one group of each match. The callback gets all groups, and names the one to change.
func replace(pattern *regexp.Regexp, text string, change func(groups []string) (group int, with string)) string {
	var out strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		groups := make([]string, len(match)/2)
		for i := range groups {
			groups[i] = text[max(match[2*i], 0):max(match[2*i+1], 0)]
		}
		if group, with := change(groups); with != groups[group] {
			out.WriteString(text[done:match[2*group]] + with)
			done = match[2*group+1]
		}
	}
	return out.String() + text[done:]
}

// firstGroup is the first group from an index on that holds text, or that index.
func firstGroup(groups []string, from int) int {
	return from + max(0, slices.IndexFunc(groups[from:], func(text string) bool { return text != "" }))
}
