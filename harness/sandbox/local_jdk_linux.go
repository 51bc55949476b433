package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	jdkFix = "install a JDK (on Debian: apt-get install default-jdk-headless), or name one with --java-home or JAVA_HOME"
	// movedJDK is where a sandbox sees a JDK from outside /usr, whose own path may be in a home folder.
	movedJDK = "/opt/jdk"
)

// findJDK returns the host's folder of the JDK: the given one, else JAVA_HOME, else javac's.
func findJDK(given string) (string, error) {
	origin := "--java-home"
	if given == "" {
		given, origin = os.Getenv("JAVA_HOME"), "JAVA_HOME"
	}
	if given == "" {
		javac, err := exec.LookPath("javac")
		if err == nil {
			javac, err = filepath.EvalSymlinks(javac)
		}
		if err != nil {
			return "", errors.New("no JDK: JAVA_HOME is not set and javac is not on PATH; " + jdkFix)
		}
		given, origin = filepath.Dir(filepath.Dir(javac)), "the javac on PATH"
	}
	home, err := realFolder(given)
	if err != nil {
		return "", fmt.Errorf("no JDK at %s (from %s): %w; %s", given, origin, err, jdkFix)
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(home, name))
		return err == nil
	}
	switch {
	case !has("bin/java") || !has("lib"):
		return "", fmt.Errorf("%s (from %s) is not the top folder of a JDK, which holds bin/java and lib; %s", given, origin, jdkFix)
	case !has("bin/javac"):
		return "", fmt.Errorf("%s (from %s) is a JRE: it has no bin/javac; %s", given, origin, jdkFix)
	}
	return home, nil
}

// describeHostJDK reads the JDK's release file. Some builds of Java 8 have none, and are asked.
func describeHostJDK(ctx context.Context, box Sandbox, host, home string) (JDK, error) {
	// A class-data archive is tied to the size and time of these files.
	var build strings.Builder
	for _, name := range []string{"bin/java", "lib/modules", "jre/lib/rt.jar"} {
		if info, err := os.Stat(filepath.Join(host, name)); err == nil {
			fmt.Fprintln(&build, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	if release, err := os.ReadFile(filepath.Join(host, "release")); err == nil {
		return describeJDK(home, string(release), build.String())
	}
	var account strings.Builder
	ask := Command{Args: []string{home + "/bin/java", "-XshowSettings:properties", "-version"}, Stderr: &account}
	if _, err := box.Exec(ctx, ask); err != nil {
		return JDK{}, err
	}
	return describeJDK(home, account.String(), build.String())
}
