package secret

import (
	"regexp"
	"strings"
)

var (
	comment = regexp.MustCompile(`(?:(?:^|\s)#|;\s*--).*[\pL\d]`)
	// nameInLine matches what only names something: a variable, a flag, a key, a file, or a word of the shell or of SQL.
	nameInLine = regexp.MustCompile(`\$\{?\w+\}?|(?:^|[\s"'\[])--?[A-Za-z][\w.-]*|[A-Za-z_][\w-]*(?:\.[\w-]+)+["']?\s*[:=]|[A-Za-z_][\w-]*["']?\s*(?:=|:(?:\s|$))|` +
		`[\w./-]*(?:/bin/[\w.-]+|\.(?:jar|py|sql|sh|log|out))\b|(?i:\b(?:export|exec|nohup|sudo|then|else|reset|docker|compose)\b)`)
	wordInLine = regexp.MustCompile(`[\pL\d]+`)
)

// MayQuote reports whether a line of a user's file may leave as it is, as in a patch, which cannot be redacted.
// It may not if it holds a text that is hidden, a comment, or a word that the reports do not show.
func (r *Redactor) MayQuote(line string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.settle()
	if comment.MatchString(line) || r.text(line, true) != line {
		return false
	}
	rest := nameInLine.ReplaceAllStringFunc(line, func(name string) string {
		if looksRandom(name) && !strings.Contains(name, ".") {
			return name
		}
		return " "
	})
	for _, word := range wordInLine.FindAllString(rest, -1) {
		isAmount := plain.MatchString(word) && !longNumber.MatchString(word) || plain.MatchString("1 "+word)
		if !isAmount && !r.isShown(word, true) {
			return false
		}
	}
	return true
}
