package rules

import (
	"regexp"
	"strings"
)

var sizingFlags = Rule{
	Name: "sizing-flags", Needs: Run,
	Notes:  Docs{Adjusted: "A JVM option competes with a size that Flink works out."},
	Remedy: "Size the process with Flink's memory options.",
	onValue: func(v value) *Finding {
		flags := sizingFlag.FindAllString(v.input.Text, -1)
		if v.standing != won || len(flags) == 0 || !daemonJVMKeys.MatchString(v.input.Key) {
			return nil
		}
		message := strings.Join(flags, " and ") + " comes after Flink's own flag, so the JVM does not have the memory that Flink counts on, and that is shown here"
		return note(v.input, Adjusted, message, v.setting.Evidence...).inferredIf(true)
	},
}

var sizingFlag = regexp.MustCompile(`-Xmx\S+|-XX:Max(Metaspace|DirectMemory)Size=\S+`)
