package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
)

// These match both a JDK's release file and what `java -XshowSettings:properties` prints.
var (
	javaVersion = regexp.MustCompile(`(?m)^\s*(?:JAVA_VERSION="|java\.version = )((?:1\.)?(\d{1,4})[^"\s]*)`)
	javaVendor  = regexp.MustCompile(`(?m)^\s*(?:IMPLEMENTOR="|java\.vendor = )([^"\r\n]+)`)
)

// describeJDK parses a JDK's release file or its properties. The text build must change with the JDK's files.
func describeJDK(home, account, build string) (JDK, error) {
	version := javaVersion.FindStringSubmatch(account)
	if version == nil {
		return JDK{}, fmt.Errorf("the JDK does not tell its version; it said %q", account)
	}
	jdk := JDK{Home: home, Version: version[1]}
	jdk.Major, _ = strconv.Atoi(version[2]) // the pattern allows four digits at most
	if vendor := javaVendor.FindStringSubmatch(account); vendor != nil {
		jdk.Version += " (" + vendor[1] + ")"
	}
	jdk.Key = fmt.Sprintf("jdk%d-%s", jdk.Major, digest(home, jdk.Version, build))
	return jdk, nil
}

// digest is a short name for a list of texts.
func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:8])
}
