package sandbox

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/moby/client"
)

// useCurrentContext points DOCKER_HOST, unless it is set, at the engine of the current Docker context.
// It goes through the environment because testcontainers knows no contexts.
func useCurrentContext() error {
	if os.Getenv(client.EnvOverrideHost) != "" {
		return nil
	}
	variables, err := contextVariables()
	for name, value := range variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// contextVariables gives the variables that stand for the current context. The default context needs none.
func contextVariables() (map[string]string, error) {
	home, _ := os.UserHomeDir() // Without a home there is no configuration.
	dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	var config struct{ CurrentContext string }
	_ = readJSON(filepath.Join(dir, "config.json"), &config) // Docker too goes on without a file that it cannot read.
	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext, "default")
	if name == "default" {
		return nil, nil
	}

	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints struct {
			Docker struct {
				Host          string
				SkipTLSVerify bool
			}
		}
	}
	err := readJSON(filepath.Join(dir, "contexts", "meta", id, "meta.json"), &meta)
	endpoint := meta.Endpoints.Docker
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no Docker context %q in %s", name, dir)
	case err != nil:
		return nil, fmt.Errorf("read the Docker context %q: %w", name, err)
	case endpoint.Host == "" || strings.HasPrefix(endpoint.Host, "ssh:"):
		return nil, fmt.Errorf("the Docker context %q names neither a socket nor a TCP address", name)
	}
	variables := map[string]string{client.EnvOverrideHost: endpoint.Host, client.EnvOverrideCertPath: "", client.EnvTLSVerify: ""}
	certificates := filepath.Join(dir, "contexts", "tls", id, "docker")
	if _, err := os.Stat(certificates); err == nil {
		variables[client.EnvOverrideCertPath] = certificates
		if !endpoint.SkipTLSVerify {
			variables[client.EnvTLSVerify] = "1"
		}
	}
	return variables, nil
}

func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
}
