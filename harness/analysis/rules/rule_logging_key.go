package rules

import (
	"fmt"
	"regexp"
)

const wrongFile = "wrong-file"

var loggingKey = Rule{
	Name: "logging-key", Needs: Release,
	Problems: Docs{wrongFile: "It is a setting of log4j, which does not read Flink's configuration."},
	Remedy:   "Move it to the log4j file.",
	onValue: func(v value) *Finding {
		if !v.isUnknown || !log4jKeys.MatchString(v.input.Key) {
			return nil
		}
		remedy := described(fmt.Sprintf("move it to log4j.properties, or to log4j-console.properties for a container, as %s = VALUE", v.input.Key))
		return v.unlessJarHoldsKey(problem(v.input, wrongFile, "this is a setting of log4j, which does not read Flink's configuration").fixedBy(remedy))
	},
}

// log4jKeys are those of a properties file of log4j 2, and of log4j 1.
var log4jKeys = regexp.MustCompile(`^(rootLogger(\..+)?|logger\.[^.]+\.(name|level|additivity|appenderRefs?(\..+)?)|appender\.[^.]+\..+|log4j\.(rootLogger|(logger|appender)\..+)|monitorInterval)$`)
