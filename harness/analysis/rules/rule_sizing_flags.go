package rules

import (
	"regexp"
	"strings"
)

var sizingFlags = Rule{
	Name: "sizing-flags", Needs: Release,
	Notes:  Docs{Adjusted: "A JVM option competes with a size that Flink works out."},
	Remedy: "Size the process with Flink's memory options.",
	onValue: func(v value) *Finding {
		flags := sizingFlag.FindAllString(v.input.Text, -1)
		switch {
		case len(flags) == 0 || !daemonJVMKeys.MatchString(v.input.Key):
			return nil
		case v.Has&Static != 0 && v.Setup.Mode.Spec().Session && v.input.Layer.ComesWithJob():
			return nil
		case v.Has&Static != 0 && strings.Contains(v.input.Text, "-Xmx") && !strings.Contains(v.input.Text, "-Xms"):
			return note(v.input, Adjusted, "-Xmx comes after Flink's own flags. If it is less than the heap that Flink works out, the JVM does not start; "+
				"if it is more, the process may outgrow its size").inferredIf(true).unconfirmed()
		case v.standing != won:
			return nil
		}
		message := strings.Join(flags, " and ") + " comes after Flink's own flag, so the JVM does not have the memory that Flink counts on, and that is shown here"
		return note(v.input, Adjusted, message, v.setting.Evidence...).inferredIf(true)
	},
}

var sizingFlag = regexp.MustCompile(`-Xmx\S+|-XX:Max(Metaspace|DirectMemory)Size=\S+`)
