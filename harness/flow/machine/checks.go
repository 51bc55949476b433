// Package machine looks after the user's machine: it checks the prerequisites, fills the cache, and cleans up.
package machine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"flinklab/harness/provision/cache"
	"flinklab/harness/provision/dist"
	"flinklab/harness/run/lab"
	"flinklab/harness/sandbox"
)

// Check is one prerequisite. Run says what it found, or gives an error that names the fix.
type Check struct {
	Name string
	Run  func(context.Context) (string, error)
	// Optional means that only some modes need it.
	Optional bool
}

// Checks lists the prerequisites of a run.
func Checks(options lab.Options) []Check {
	return []Check{
		{Name: "pip", Run: dist.CheckPip},
		{Name: "Maven", Run: dist.CheckMaven},
		{Name: "cache", Run: checkCache},
		{Name: "sandbox", Run: func(ctx context.Context) (string, error) { return checkSandbox(ctx, options.Sandbox) }},
		{Name: "Kubernetes", Optional: options.Kubernetes == "", Run: func(ctx context.Context) (string, error) {
			store, err := cache.Open()
			if err != nil {
				return "", err
			}
			return dist.Store{Cache: store, Offline: options.Offline, KubernetesDir: options.Kubernetes}.CheckKubernetes(ctx)
		}},
		{Name: "machine", Run: func(context.Context) (string, error) {
			return fmt.Sprintf("cores and memory for --jobs %d", lab.DefaultJobs()), nil
		}},
	}
}

func checkCache(context.Context) (string, error) {
	store, err := cache.Open()
	if err != nil {
		return "", err
	}
	var probe string
	err = os.MkdirAll(store.Dir(), 0o755)
	if err == nil {
		probe, err = os.MkdirTemp(store.Dir(), "doctor-")
	}
	if err != nil {
		return "", fmt.Errorf("%w; set FLINKLAB_CACHE to a folder that you can write to", err)
	}
	return store.Dir(), os.Remove(probe)
}

func checkSandbox(ctx context.Context, options sandbox.Options) (found string, err error) {
	runtime, err := sandbox.Open(ctx, options)
	if err != nil {
		return "", err
	}
	box, err := runtime.Start(ctx)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	var output bytes.Buffer
	const probe = `"$JAVA_HOME/bin/javac" -version && type find sed grep sort tail cut tr`
	code, err := box.Exec(ctx, sandbox.Command{Args: []string{"bash", "-c", probe}, Stderr: &output})
	if err == nil && code != 0 {
		err = fmt.Errorf("a %s sandbox starts, but lacks the JDK or the tools that Flink's scripts use; choose another --image or --java-home: %s", runtime.Name(), &output)
	}
	return fmt.Sprintf("%s: started one, and ran Java %s in it", runtime.Name(), runtime.JDK().Version), err
}
