package sandbox

import (
	"context"
	"errors"
	"fmt"

	"flinklab/harness/text/progress"
)

// The values of Options.Runtime.
const (
	Auto   = "auto"
	Docker = "docker"
	Local  = "local"
)

// Options choose a runtime.
type Options struct {
	Runtime  string // Auto when empty
	Image    string // the base image; it makes Auto mean Docker
	JavaHome string // the JDK; it makes Auto mean Local
	Offline  bool   // never pull an image
	Progress progress.Reporter
}

// Open returns a runtime that is ready to start sandboxes, or an error that names the fix.
// Auto means Docker where an engine answers and has a base image that works, and Local elsewhere.
func Open(ctx context.Context, options Options) (Runtime, error) {
	kind, err := options.kind()
	if err != nil {
		return nil, err
	}
	if kind == Local {
		return openLocal(ctx, options.JavaHome)
	}
	if options.Progress == nil {
		options.Progress = progress.Silent{}
	}
	engine, err := connect(ctx)
	var docker Runtime
	if err == nil {
		docker, err = openDocker(ctx, engine, options)
	}
	switch {
	case err == nil || kind == Docker || ctx.Err() != nil:
		return docker, err
	case errors.Is(err, ErrNoEngine):
		return openLocal(ctx, "")
	}
	local, localErr := openLocal(ctx, "")
	if localErr != nil {
		return nil, fmt.Errorf("neither runtime works\ndocker: %w\nlocal: %w", err, localErr)
	}
	options.Progress.Note("Using the runtime local, since docker cannot be used: " + err.Error())
	return local, nil
}

func (o Options) kind() (string, error) {
	switch {
	case o.Runtime != "" && o.Runtime != Auto && o.Runtime != Docker && o.Runtime != Local:
		return "", fmt.Errorf("unknown runtime %q: use auto, docker or local", o.Runtime)
	case o.Image != "" && o.JavaHome != "":
		return "", errors.New("--image is for the docker runtime and --java-home for the local one: give only one of them")
	case o.Image != "" && o.Runtime == Local:
		return "", errors.New("--image is for the docker runtime: drop it, or use --runtime docker")
	case o.JavaHome != "" && o.Runtime == Docker:
		return "", errors.New("--java-home is for the local runtime: use --runtime local, or choose the JDK with --image")
	case o.Image != "":
		return Docker, nil
	case o.JavaHome != "":
		return Local, nil
	case o.Runtime == "":
		return Auto, nil
	}
	return o.Runtime, nil
}
