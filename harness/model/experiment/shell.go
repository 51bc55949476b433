package experiment

import "strings"

// ShellActsOn finds a character of a value that a shell would change or run, because Flink or the platform hands that key's value to one.
func (p *Platform) ShellActsOn(key, value string) (character byte, found bool) {
	var active string
	switch {
	case strings.HasPrefix(key, "env.java."): // Flink's scripts eval it
		active = "$`;&|<>()'\"\\*?#\n"
	case p.ExportedKeys != nil && p.ExportedKeys.MatchString(key):
		active = "$`\"\\"
	}
	at := strings.IndexAny(value, active)
	if at < 0 {
		return 0, false
	}
	return value[at], true
}

// CommandLine is the words of a command, which may hold secrets.
type CommandLine []string
