// Package planter plants faults in a copy of a release, and counts what a validation makes of them.
package planter

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/provision/kit"
)

var (
	//go:embed Planter.java
	planter []byte
	//go:embed Planted.java
	planted []byte
)

// Fault is one that was planted. Its name is an option's key, or a script's path.
type Fault struct{ Kind, Name string }

// Plant copies a release to dir/flink, and plants faults there in some of these options. It needs a JDK on the path.
func Plant(ctx context.Context, k *kit.Kit, dir, seed string, count int, keys []string) (home string, faults []Fault, err error) {
	home, sources := filepath.Join(dir, "flink"), []string{filepath.Join(dir, "Planter.java"), filepath.Join(dir, "Planted.java")}
	if err := errors.Join(os.CopyFS(home, os.DirFS(k.Flink.Home)), os.WriteFile(sources[0], planter, 0o644), os.WriteFile(sources[1], planted, 0o644)); err != nil {
		return "", nil, err
	}
	classpath := filepath.Join(k.Flink.Home, "lib", "*") + ":" + dir
	if output, err := exec.CommandContext(ctx, "javac", append([]string{"-proc:none", "-d", dir, "-cp", classpath}, sources...)...).CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("%w\n%s", err, output)
	}
	java := exec.CommandContext(ctx, "java", append([]string{"-XX:TieredStopAtLevel=1", "-cp", classpath, "planter.Planter", home, seed, fmt.Sprint(count)}, keys...)...)
	java.Stderr = os.Stderr
	output, err := java.Output()
	for words := range slices.Chunk(strings.Fields(string(output)), 2) {
		faults = append(faults, Fault{words[0], words[len(words)-1]})
	}
	return home, faults, err
}

// What can become of a fault.
const (
	Caught = "caught"
	Missed = "missed"
)

// Fate is Caught if a change that fails names the fault, not-verified if only such a change does, and else Missed.
func (f Fault) Fate(changes []diff.Change) string {
	switch {
	case slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Key == f.Name && c.Fails }):
		return Caught
	case slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Key == f.Name && c.Kind == diff.NotVerified }):
		return string(diff.NotVerified)
	}
	return Missed
}
