package diff

import (
	"regexp"
	"strconv"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// given reports whether a value came from the scenario or the release's file, and so is the same on every run.
func given(winner setting.Layer) bool {
	return winner != setting.None && winner != setting.Default && winner != setting.Harness
}

// differsByChance reports whether two values that no layer gave differ only in ports, ids, times, temporary paths or the release's own version.
func (c *comparison) differsByChance(b, a verdict.Setting) bool {
	if given(b.Winner) || given(a.Winner) || b.Unit != "" || a.Unit != "" {
		return false
	}
	before, after := c.before.withoutVolatile(b), c.after.withoutVolatile(a)
	return before == after && strings.Contains(before, masked)
}

func (f flink) withoutVolatile(s verdict.Setting) string {
	value := Steady(s.Key, s.Observed)
	// A high port that is the option's own default was not picked by the kernel.
	if option, _ := f.Catalogue.Lookup(s.Key); option.Default != nil && *option.Default == s.Observed {
		value = maskVolatile(s.Observed)
	}
	if f.Version == "" {
		return value
	}
	return strings.ReplaceAll(value, f.Version, masked) // The default image is named after the release.
}

// Steady is a value less the ports, ids, times and temporary paths that differ from run to run.
func Steady(key, value string) string { return maskVolatile(maskPorts(key, value)) }

const masked = "\x00"

var volatile = regexp.MustCompile(strings.Join([]string{
	`\B(/var)?/(tmp|work)/[^\s,;]+`, // the folders that a sandbox can write to
	`\b(application|appattempt|container)_[e\d_]+`,
	`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`,
	`[[:xdigit:]]{32,}`,
	`@[[:xdigit:]]{6,8}\b`, // a Java object's hash
	`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?`,
	`\b(1[5-9]|2\d)\d{11}\b`, // milliseconds since 1970
}, "|"))

// maskVolatile blanks temporary paths, ids and timestamps. The rest of the value still counts.
func maskVolatile(value string) string { return volatile.ReplaceAllLiteralString(value, masked) }

var (
	portKey     = regexp.MustCompile(`(^|[._-])ports?($|[._-])`)
	addressPort = regexp.MustCompile(`:\d{5}\b`)
)

func maskPorts(key, value string) string {
	if portKey.MatchString(key) && isEphemeral(value) {
		return masked
	}
	return addressPort.ReplaceAllStringFunc(value, func(port string) string {
		if isEphemeral(port[1:]) {
			return ":" + masked
		}
		return port
	})
}

// isEphemeral reports whether the port is one that Linux hands out when asked for any.
func isEphemeral(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n >= 32768
}
