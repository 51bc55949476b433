package conffile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxKeyLength is below the 1024 characters that YAML allows a key on one line.
const maxKeyLength = 1000

// Render spells one setting as a line, without a line break, from which Flink reads exactly this text.
// The error for what the syntax cannot carry names the key and never the value.
func Render(key, value string, syntax Syntax) (line string, err error) {
	if syntax == Legacy {
		if err := checkLegacy(key, value); err != nil {
			return "", err
		}
		return key + ": " + value, nil
	}
	return renderStandard(key, value, false)
}

func renderStandard(key, value string, inFlow bool) (string, error) {
	if err := checkStandard(key, value); err != nil {
		return "", err
	}
	spelt := spellText(key, true)
	if len(spelt) > maxKeyLength {
		return "", fmt.Errorf("the key %.40q… is longer than the limit of %d bytes", key, maxKeyLength)
	}
	return spelt + ": " + spellValue(value, inFlow), nil
}

func checkStandard(key, value string) error {
	if !utf8.ValidString(key) || !utf8.ValidString(value) {
		return fmt.Errorf("%q: %s cannot carry bytes that are not UTF-8", key, StandardName)
	}
	return nil
}

func checkLegacy(key, value string) error {
	for _, part := range []struct{ name, text, banned string }{{"key", key, "#\r\n\x00" + byteOrderMark}, {"value", value, "#\r\n\x00"}} {
		var what string
		switch at := strings.IndexAny(part.text, part.banned); {
		case part.text == "":
			what = "an empty " + part.name
		case at >= 0:
			character, _ := utf8.DecodeRuneInString(part.text[at:])
			what = fmt.Sprintf("%q in a %s", character, part.name)
		case part.text[0] <= ' ':
			what = fmt.Sprintf("%q at the start of a %s", part.text[0], part.name)
		case part.text[len(part.text)-1] <= ' ':
			what = fmt.Sprintf("%q at the end of a %s", part.text[len(part.text)-1], part.name)
		case strings.Contains(key, ": "):
			what = `": " in a key`
		default:
			continue
		}
		return fmt.Errorf("%q: %s cannot carry %s; %s can, from Flink 1.19 on", key, LegacyName, what, StandardName)
	}
	return nil
}

var (
	// notText is what YAML's core schema reads as a null, a truth value or a number, in any case of letters.
	notText = regexp.MustCompile(`^(?i:~|null|true|false|[-+]?(?:0x[0-9a-f]+|0o[0-7]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?|\.inf|\.nan))$`)
	// readsBack is what Java prints as it was typed. Fractions are checked apart.
	readsBack = regexp.MustCompile(`^(?:true|false|0|-?[1-9]\d*)$`)
	// needsQuotes is what starts, ends or splits an unquoted YAML text.
	needsQuotes = regexp.MustCompile("^$|^[ ?:,\\[\\]{}#&*!|>'\"%@`]|^-( |$)|^(---|\\.\\.\\.)|: | #|[ :]$")
)

// spellValue leaves a number or a truth value bare if Flink reads it back as typed, because people write it so.
func spellValue(value string, inFlow bool) string {
	if readsBack.MatchString(value) || isJavaFraction(value) {
		return value
	}
	return spellText(value, inFlow)
}

func isJavaFraction(text string) bool {
	f, err := strconv.ParseFloat(text, 64)
	if size := math.Abs(f); err != nil || !(size == 0 || size >= 1e-3 && size < 1e7) {
		return false
	}
	printed := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(printed, ".") {
		printed += ".0"
	}
	return printed == text
}

// spellText spells a YAML string on one line.
func spellText(text string, inFlow bool) string {
	// Flink's parser can fail on a character outside the basic plane that straddles its read buffer.
	needsEscape := func(r rune) bool { return !unicode.IsPrint(r) || r > math.MaxUint16 }
	switch {
	case strings.ContainsFunc(text, needsEscape):
		return strconv.QuoteToASCII(text) // each of Go's escapes is one of YAML's
	case notText.MatchString(text), needsQuotes.MatchString(text), inFlow && strings.ContainsAny(text, ",:?[]{}"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	default:
		return text
	}
}
