package secret

import (
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // The answer must not depend on the machine's list of zones.
)

// closedWords are log levels, character sets, and the choices of the options that Flink declares as text.
const closedWords = "trace debug info warn warning error fatal off all utf-8 utf8 us-ascii iso-8859-1 en_us.utf-8 " +
	"hashmap rocksdb forst filesystem jobmanager taskmanager none zookeeper kubernetes region full child-first parent-first " +
	"fixed-delay failure-rate exponential-delay local remote embedded yarn-cluster yarn-session yarn-per-job yarn-application " +
	"kubernetes-session kubernetes-application"

// logWords are the words of Flink's messages that are looked for in logs, and the sandbox's own.
const logWords = "flinklab localhost /opt/flink /work true false null Exception in thread main, Caused by, Suppressed, Source, Sink, " +
	"Using restart back off time strategy, Loading dynamic configuration property, The program finished with the following exception, " +
	"Could not find any factory, Network is unreachable, test, this, that, which, line, your"

var (
	zoneName   = regexp.MustCompile(`^(UTC|GMT|[A-Z][a-z]+(/[A-Z][\w+-]+){1,2})$`)
	zoneOffset = regexp.MustCompile(`^(UTC|GMT)[+-]\d\d?(:\d\d)?$`)
	namesImage = regexp.MustCompile(`(?i)image([._-]?(name|ref|tag))?$|(tag|version)$`)
	// image needs a version for a tag, or a registry, since user:password has the shape of name:tag.
	image = regexp.MustCompile(`^(([a-z\d.-]+(:\d+)?/)*[a-z][a-z\d._-]*:)?(latest|v?\d+(\.\d+)+(-[\w.-]+)?)$|^[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?(/[a-z\d._-]+)+(:[\w.-]+)?$`)
)

// isClosed reports a value from a closed vocabulary, or an image, under a name that does not look like a secret's.
func (r *Redactor) isClosed(name, value string) bool {
	switch {
	case r.isSecretName(name):
		return false
	case zoneName.MatchString(value):
		_, err := time.LoadLocation(value)
		return err == nil
	}
	return r.constants[strings.ToLower(value)] || zoneOffset.MatchString(value) || image.MatchString(value) && namesImage.MatchString(name)
}
