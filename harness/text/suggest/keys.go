package suggest

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// Keys finds the key that a mistyped one stands for. It compares word by word, since two keys
// that differ in a few letters, such as rest.host and rest.port, often mean different things.
type Keys struct {
	keys       []indexedKey
	vocabulary map[string]bool
	// words is the vocabulary as a list, and keysWith has the indexes of the keys with each word.
	words    []letterSet
	keysWith map[string][]int
}

// Key is a spelling to compare with, and the key to offer for it. The two differ for an old name.
type Key struct{ Spelling, Offer string }

type indexedKey struct {
	Key
	letters string
	words   []string
	length  int // in words, before any are joined or left out
}

// letterSet is a text with a bit for each letter in it, by which most texts can be told apart at once.
type letterSet struct {
	text string
	bits uint64
}

func letterSetOf(text string) letterSet {
	set := letterSet{text: text}
	for _, letter := range text {
		set.bits |= 1 << (letter % 64)
	}
	return set
}

// lacks counts the letters of another text that this one does not have.
func (s letterSet) lacks(other letterSet) int { return bits.OnesCount64(other.bits &^ s.bits) }

// What each kind of slip costs. The key with the lowest total is offered.
const (
	oldName     = 1
	reordered   = 2
	misspelt    = 4
	wordTooMany = 10
	wordMissing = 10
	tooFar      = 25
)

// NewKeys indexes keys.
func NewKeys(keys []Key) *Keys {
	k := &Keys{vocabulary: map[string]bool{}, keysWith: map[string][]int{}}
	for _, key := range keys {
		for _, word := range Words(key.Spelling) {
			k.vocabulary[word] = true
		}
	}
	for word := range k.vocabulary {
		k.words = append(k.words, letterSetOf(word))
	}
	for i, key := range keys {
		k.keys = append(k.keys, indexedKey{key, lettersOf(key.Spelling), k.significantWords(key.Spelling), len(Words(key.Spelling))})
		for _, word := range k.keys[i].words {
			k.keysWith[word] = append(k.keysWith[word], i)
		}
	}
	return k
}

// Nearest is the key that was most likely meant. It is empty if none is close, or if several are equally close.
func (k *Keys) Nearest(typed string) string {
	if len(typed) > longest {
		return ""
	}
	letters, words := lettersOf(typed), k.significantWords(typed)
	alike := make([]map[string]int, len(words))
	sharesWord := make([]bool, len(k.keys))
	for i, word := range words {
		alike[i] = k.wordsLike(word)
	}
	for _, like := range alike[:min(2, len(alike))] { // A key that has neither of the first two words is too far.
		for word := range like {
			for _, at := range k.keysWith[word] {
				sharesWord[at] = true
			}
		}
	}
	best, least := "", tooFar
	for i := range k.keys {
		key, cost := &k.keys[i], tooFar
		if sharesWord[i] {
			cost = k.costByWords(words, alike, key)
		}
		// Without its separators, a key can still be told by its letters.
		if letters == key.letters {
			cost = 0
		} else if isTypo(letters, key.letters) {
			cost = min(cost, misspelt)
		}
		if key.Spelling != key.Offer {
			cost += oldName
		}
		if cost < least {
			best, least = key.Offer, cost
		} else if cost == least && key.Offer != best {
			best = ""
		}
	}
	return best
}

// SpeltAlike reports whether two keys differ only in case, separators and at most one typo.
func SpeltAlike(a, b string) bool {
	a, b = lettersOf(a), lettersOf(b)
	return a == b || isTypo(a, b)
}

func lettersOf(key string) string { return strings.Join(Words(key), "") }

// isTypo reports whether two keys' letters are one slip apart, and too many for that to be chance.
func isTypo(a, b string) bool {
	const fewestLetters = 12
	return len(a) >= fewestLetters && len(a) <= len(b)+1 && len(b) <= len(a)+1 && oneSlipApart(a, b)
}

// costByWords pairs each typed word with one of the key's, and adds up the slips.
func (k *Keys) costByWords(words []string, alike []map[string]int, key *indexedKey) int {
	var taken uint64
	cost, paired, previous, inOrder := 0, 0, -1, true
	for i, word := range words {
		at, least := -1, tooFar
		for n, candidate := range key.words {
			slip, found := alike[i][candidate]
			if found && slip < least && taken&(1<<n) == 0 {
				at, least = n, slip
			}
		}
		if at < 0 {
			// A first word that Flink never uses marks the key of another program.
			if i > paired || (i == 0 && !k.vocabulary[word]) || carriesMeaning(words, i) {
				return tooFar
			}
			continue
		}
		taken |= 1 << at
		cost, paired, previous, inOrder = cost+least, paired+1, at, inOrder && at > previous
	}
	extra, missing := len(words)-paired, len(key.words)-paired
	for n := range key.words {
		if taken&(1<<n) == 0 && carriesMeaning(key.words, n) {
			return tooFar
		}
	}
	// An old name is often the bare start of a whole group of keys, such as state.backend, and would fit them all.
	const shortName = 2
	isOld := key.Spelling != key.Offer
	isFirstOfTwo := taken == 1 && cost == 0 && missing == 1 && !isOld
	switch {
	case extra > 0 && missing > 0: // another word in a word's place is another option
		return tooFar
	case extra+missing >= paired && !isFirstOfTwo, isOld && extra+missing > 0 && key.length-missing <= shortName:
		return tooFar
	case !inOrder:
		cost += reordered
	}
	return min(tooFar, cost+extra*wordTooMany+missing*wordMissing)
}

// carriesMeaning reports whether a key would be another option without one of its words.
func carriesMeaning(words []string, at int) bool {
	isQualifier := slices.Contains([]string{"min", "max", "off", "non", "no", "early", "late", "ssl"}, words[at])
	// The word before a last word such as "enabled" says what is enabled.
	isSubject := at == len(words)-2 && slices.Contains([]string{"enabled", "enable", "size", "type", "mode"}, words[at+1])
	return isQualifier || isSubject
}

// wordsLike gives the words of the vocabulary that this one could stand for, each with its cost.
func (k *Keys) wordsLike(word string) map[string]int {
	const shortestStem, longWord = 3, 8
	like, typed := map[string]int{}, letterSetOf(word)
	if full := abbreviations[word]; k.vocabulary[full] {
		like[full] = misspelt
	}
	for _, set := range k.words {
		// The start of a word has no letter of its own, and two slips bring in at most two.
		if extra, missing := set.lacks(typed), typed.lacks(set); min(extra, missing) > 0 && max(extra, missing) > 2 {
			continue
		}
		known := set.text
		shorter, longer := word, known
		if len(shorter) > len(longer) {
			shorter, longer = longer, shorter
		}
		switch {
		case known == word:
			like[known] = 0
		case len(shorter) >= shortestStem && strings.HasPrefix(longer, shorter),
			len(longer) >= shortestStem && oneSlipApart(word, known):
			like[known] = misspelt
		case len(shorter) >= longWord && len(longer)-len(shorter) <= 2 && !k.vocabulary[word] && distance(word, known) <= 2:
			like[known] = misspelt + reordered
		}
	}
	return like
}

var abbreviations = map[string]string{"tm": "taskmanager", "jm": "jobmanager", "k8s": "kubernetes", "options": "opts", "pwd": "password", "pw": "password"}

// fillers are words that people leave out or add freely.
var fillers = []string{"of", "num", "number"}

// significantWords splits a key, and joins again what is one word elsewhere, such as task-manager.
func (k *Keys) significantWords(key string) []string {
	var words []string
	for _, word := range Words(key) {
		last := len(words) - 1
		switch {
		case last >= 0 && k.vocabulary[words[last]+word]:
			words[last] += word
		case !slices.Contains(fillers, word):
			words = append(words, word)
		}
	}
	return words
}

// Words gives a text's words in lower case. A word ends at any separator, and before a capital.
func Words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		isSeparator := !unicode.IsLetter(r) && !unicode.IsDigit(r)
		if isSeparator || (unicode.IsUpper(r) && unicode.IsLower(previous)) {
			spaced.WriteByte(' ')
		}
		if !isSeparator {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// oneSlipApart reports whether one letter was added, dropped or changed, or two neighbours swapped.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}
