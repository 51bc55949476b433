package secret

import (
	"regexp"
	"strings"
)

var namedValue = regexp.MustCompile(`([\pL_][\w.-]*)["']?(?:\s*[:=：]\s*|\s+)["']?([^\s"'\\]+)`)

// MayHoldSecret reports whether a line of a user's file has a part that looks like a secret, by its name or by its shape.
// It is for the lines of a patch, which cannot be redacted.
func (r *Redactor) MayHoldSecret(line string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if looksRandom(jvmFlag.ReplaceAllString(line, "")) || r.hideByShape(line) != line {
		return true
	}
	for text, h := range r.hidden {
		if h.secret && len(text) >= len("abcdef") && strings.Contains(line, text) {
			return true
		}
	}
	for rest := line; ; {
		match := namedValue.FindStringSubmatchIndex(rest)
		if match == nil {
			return false
		}
		name, value := strings.TrimPrefix(rest[match[2]:match[3]], "D"), rest[match[4]:match[5]]
		_, isOption := r.option(name)
		isHarmless := strings.HasPrefix(value, "$") || value == "true" || value == "false" || isOption && !SensitiveKey.MatchString(name)
		if r.isSecretName(name) && !isHarmless {
			return true
		}
		rest = rest[match[4]:]
	}
}

// jvmFlag matches the JVM's own flags, whose names mix letters and digits as a secret does.
var jvmFlag = regexp.MustCompile(`-XX:[+-]?\w+`)
