package dist

import (
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"flinklab/harness/badinput"
	"flinklab/harness/provision/cache"
)

const kubernetesKind = "kubernetes"

var (
	controlPlanePrograms = []string{"etcd", "kube-apiserver", "kube-controller-manager"}
	condaClients         = []string{"micromamba", "mamba", "conda"}
	condaPackages        = []string{"kubernetes-server=1.34", "etcd"}
)

var errNoKubernetes = errors.New("the Kubernetes modes need " + strings.Join(controlPlanePrograms, ", ") +
	": name their folder with --kubernetes, put them on PATH, or install micromamba, mamba or conda, with which flinklab fetches them")

// Kubernetes returns a folder of the cache with the programs of a control plane.
func (s Store) Kubernetes(ctx context.Context) (cache.Entry, error) {
	j, err := s.kubernetesJob(ctx)
	if err != nil {
		return cache.Entry{}, err
	}
	return s.ensure(ctx, j)
}

// CheckKubernetes says where the programs come from, or what is missing to get them.
func (s Store) CheckKubernetes(ctx context.Context) (string, error) {
	j, err := s.kubernetesJob(ctx)
	if err != nil || !j.download {
		return j.what, err
	}
	_, err = s.Cache.Lookup(j.kind, j.key)
	switch {
	case err == nil:
		return j.what + ", in the cache", nil
	case s.Offline:
		return "", offlineError(j.what, err)
	}
	client, err := findConda(runtime.GOARCH)
	return j.what + ", to be fetched with " + client, err
}

// kubernetesJob takes the programs from the user's folder, else from PATH, else from conda-forge.
func (s Store) kubernetesJob(ctx context.Context) (job, error) {
	if s.KubernetesDir != "" {
		programs, err := programsIn(s.KubernetesDir, filepath.Join(s.KubernetesDir, "bin"))
		if err != nil {
			return job{}, badinput.Errorf("--kubernetes %s: %w", s.KubernetesDir, err)
		}
		return copyJob(programs, "Kubernetes from "+s.KubernetesDir)
	}
	if programs, err := programsIn(filepath.SplitList(os.Getenv("PATH"))...); err == nil {
		return copyJob(programs, "Kubernetes from PATH")
	}
	return job{
		kind: kubernetesKind, key: shortHash(condaPackages, runtime.GOARCH), what: "Kubernetes from conda-forge", download: true,
		build: func(dir string) (string, error) { return "", fetchKubernetes(ctx, dir) },
	}, nil
}

// programsIn finds each program in the first folder that has a build of it for Linux, which is what a sandbox runs.
func programsIn(folders ...string) ([]string, error) {
	var programs []string
	for _, name := range controlPlanePrograms {
		at := slices.IndexFunc(folders, func(folder string) bool {
			program, err := elf.Open(filepath.Join(folder, name))
			return err == nil && program.Close() == nil
		})
		if at < 0 {
			return nil, fmt.Errorf("it has no %s for Linux; it needs %s", name, strings.Join(controlPlanePrograms, ", "))
		}
		programs = append(programs, filepath.Join(folders[at], name))
	}
	return programs, nil
}

func copyJob(programs []string, what string) (job, error) {
	var stamps []string
	for _, program := range programs {
		stamp, err := cache.StampOf(program)
		if err != nil {
			return job{}, err
		}
		stamps = append(stamps, stamp.Text)
	}
	return job{kind: kubernetesKind, key: shortHash(stamps), what: what, build: func(dir string) (string, error) { return "", copyPrograms(programs, dir) }}, nil
}

func shortHash(parts ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, parts...))
	return fmt.Sprintf("%x", sum[:8])
}

func copyPrograms(programs []string, dir string) error {
	for _, program := range programs {
		from, err := os.Open(program)
		if err != nil {
			return err
		}
		to, err := os.OpenFile(filepath.Join(dir, filepath.Base(program)), os.O_CREATE|os.O_WRONLY, 0o755)
		if err != nil {
			return errors.Join(err, from.Close())
		}
		_, err = io.Copy(to, from)
		if err := errors.Join(err, from.Close(), to.Close()); err != nil {
			return err
		}
	}
	return nil
}

// findConda refuses any architecture but the one that conda-forge has these programs for.
func findConda(architecture string) (string, error) {
	if architecture != "amd64" {
		return "", fmt.Errorf("the Kubernetes modes need %s, and conda-forge has no build of them for %s: name a folder with their builds for Linux with --kubernetes",
			strings.Join(controlPlanePrograms, ", "), architecture)
	}
	for _, client := range condaClients {
		if _, err := exec.LookPath(client); err == nil {
			return client, nil
		}
	}
	return "", errNoKubernetes
}

func fetchKubernetes(ctx context.Context, dir string) error {
	client, err := findConda(runtime.GOARCH)
	if err != nil {
		return err
	}
	scratch := cache.Scratch(dir)
	environment := filepath.Join(scratch, "environment")
	// The programs are static, so they need none of the libraries that their packages ask for.
	// The solver still asks for a glibc, which macOS does not have.
	create := []string{"/usr/bin/env", "CONDA_OVERRIDE_GLIBC=2.34", client, "create", "--yes", "--quiet", "--no-deps", "--prefix", environment, "--platform", "linux-64", "--override-channels", "--channel", "conda-forge"}
	if _, err := run(ctx, scratch, append(create, condaPackages...)...); err != nil {
		return err
	}
	programs, err := programsIn(filepath.Join(environment, "bin"))
	if err != nil {
		return fmt.Errorf("the environment that %s made is incomplete: %w", client, err)
	}
	return copyPrograms(programs, dir)
}
