// Package release holds what differs between Flink's versions.
package release

import (
	"fmt"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Release is one version of Flink. A version newer than any named here behaves as the newest.
type Release struct{ Version *semver.Version }

// Oldest is the first release that flinklab runs.
var Oldest = semver.New(1, 18, 0, "", "")

// CheckRange reports whether a version range can be read.
func CheckRange(versions string) error {
	_, err := semver.NewConstraint(versions)
	return err
}

// In reports whether the release is in a range such as ">=1.20, <2". An empty range holds all.
// A candidate or a snapshot counts as the version that it will become.
func (r Release) In(versions string) bool {
	if versions == "" {
		return true
	}
	constraint, err := semver.NewConstraint(versions)
	return err == nil && constraint.Check(semver.New(r.Version.Major(), r.Version.Minor(), r.Version.Patch(), "", ""))
}

// ConfFile is the name of the file that the release ships.
func (r Release) ConfFile() string {
	if r.In("<1.19") {
		return conffile.LegacyName
	}
	return conffile.StandardName
}

// ConfFiles lists the file names that the release can read.
func (r Release) ConfFiles() []string {
	if r.In(">=1.19, <2") {
		return []string{conffile.LegacyName, conffile.StandardName}
	}
	return []string{r.ConfFile()}
}

// ApplicationAction is the action of bin/flink that deploys an application.
func (r Release) ApplicationAction() string {
	if r.In("<2") {
		return "run-application"
	}
	return "run"
}

// ListsApplications reports whether REST has the state of an application. Its JobManager then outlives a main method that fails.
func (r Release) ListsApplications() bool { return r.In(">=2.3") }

// LacksMode says why the release cannot run the mode, or nothing if it can.
func (r Release) LacksMode(mode experiment.Mode) string {
	if spec := mode.Spec(); !r.In(spec.Releases) {
		return spec.Removed
	}
	return ""
}

// LacksLayer says why the release cannot take this key in this layer, or nothing if it can.
func (r Release) LacksLayer(layer setting.Layer, key string) string {
	switch {
	case layer == setting.Hint && r.In("<1.19"):
		return "the STATE_TTL hint came with Flink 1.19"
	case layer == setting.Setter && r.In(">=2") && (key == "state.backend.type" || key == "restart-strategy.fixed-delay.attempts"):
		return "Flink 2 has no setter for " + key
	}
	return ""
}

// CheckJava refuses a JDK on which the release cannot start.
func (r Release) CheckJava(major int) error {
	least := 8
	if r.In(">=2") {
		least = 11
	}
	switch {
	case major < least:
		return fmt.Errorf("this Flink, %s, needs Java %d or newer, and the JDK is Java %d", r.Version, least, major)
	case major >= 24 && r.In(">=1.19, <2.4"):
		return fmt.Errorf("this Flink, %s, starts Java with -Djava.security.manager=allow, which Java %d refuses; it needs 23 or older", r.Version, major)
	}
	return nil
}
