package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	tmp        = "/tmp"
	systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	// passwd gives the JVM its user.name and user.home.
	passwd = "root:x:0:0:root:" + Work + ":/bin/bash\nnobody:x:65534:65534:nobody:/:/bin/false\n"
)

// completed checks the command and fills in its folder and its whole environment.
func (c Command) completed(javaHome string) (Command, error) {
	if len(c.Args) == 0 {
		return c, errors.New("the command is empty")
	}
	for _, word := range slices.Concat(c.Args, c.Env, []string{c.Dir}) {
		if strings.ContainsRune(word, 0) {
			return c, fmt.Errorf("%q holds a NUL byte, which no process can be given: remove it", word)
		}
	}
	env := []string{
		"PATH=" + javaHome + "/bin:" + systemPath,
		"HOME=" + Work, "USER=root", "LANG=C.UTF-8", "JAVA_HOME=" + javaHome,
	}
	for _, entry := range c.Env {
		name, _, found := strings.Cut(entry, "=")
		if !found || name == "" {
			return c, fmt.Errorf("the environment entry %q is not NAME=value", entry)
		}
		env = slices.DeleteFunc(env, func(earlier string) bool { return strings.HasPrefix(earlier, name+"=") })
		env = append(env, entry)
	}
	c.Env = env
	if !path.IsAbs(c.Dir) {
		c.Dir = path.Join(Work, c.Dir)
	}
	return c, nil
}

// ValueOf is the last value of a variable.
func ValueOf(name string, env []string) (value string) {
	for _, pair := range env {
		if found, is := strings.CutPrefix(pair, name+"="); is {
			value = found
		}
	}
	return value
}

// JavaIn is the Java that Flink's scripts would run with these variables.
func JavaIn(env []string) string {
	if home := ValueOf("JAVA_HOME", env); home != "" {
		return home + "/bin/java"
	}
	return "java"
}

// splitScratch splits a path into Work or /tmp, and its name below that.
func splitScratch(name string) (top, below string, err error) {
	clean := path.Clean(name)
	for _, top := range []string{Work, tmp} {
		if rest, found := strings.CutPrefix(clean+"/", top+"/"); found && !strings.ContainsRune(rest, 0) {
			return top, path.Clean(rest), nil
		}
	}
	return "", "", fmt.Errorf("%q is not a path under %s or %s", name, Work, tmp)
}

func (f File) permissions() fs.FileMode {
	if f.Mode == 0 {
		return 0o644
	}
	return f.Mode.Perm()
}

// outlet passes a command's output on to the caller's writer until it is shut.
// It takes everything, so that a command never blocks on a writer that failed.
type outlet struct {
	to      io.Writer
	turn    chan struct{} // held during a write
	isShut  atomic.Bool
	failure atomic.Pointer[error]
}

func newOutlet(to io.Writer) *outlet {
	if to == nil {
		to = io.Discard
	}
	return &outlet{to: to, turn: make(chan struct{}, 1)}
}

func (o *outlet) Write(p []byte) (int, error) {
	o.turn <- struct{}{}
	defer func() { <-o.turn }()
	if !o.isShut.Load() && o.err() == nil {
		if _, err := o.to.Write(p); err != nil {
			err = fmt.Errorf("pass on the command's output: %w", err)
			o.failure.Store(&err)
		}
	}
	return len(p), nil
}

func (o *outlet) err() error {
	if failure := o.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// shut stops the passing on of output. It waits for a write under way, but not for one
// that is stuck, as on a pipe that nobody reads.
func (o *outlet) shut() {
	o.isShut.Store(true)
	select {
	case o.turn <- struct{}{}:
		<-o.turn
	case <-time.After(250 * time.Millisecond):
	}
}

// sameWriter is false for writers whose type cannot be compared.
func sameWriter(a, b io.Writer) (same bool) {
	defer func() { _ = recover() }()
	return a == b
}
