package sandbox

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// emptyFolderOptions are those of the file system in memory that an empty mount is.
const emptyFolderOptions = "size=256m"

// resolveMounts checks the mounts, and returns them with absolute host folders that are no links.
func resolveMounts(mounts []Mount, javaHome string) ([]Mount, error) {
	resolved := make([]Mount, 0, len(mounts))
	taken := []string{javaHome}
	for _, mount := range mounts {
		mount.Path = path.Clean(mount.Path)
		if !mount.Empty && !strings.HasPrefix(mount.Path, "/opt/") {
			return nil, fmt.Errorf("cannot mount at %q: the path must be under /opt", mount.Path)
		}
		if !mount.Empty && mount.Key == "" {
			return nil, fmt.Errorf("the mount at %s has no key", mount.Path)
		}
		for _, other := range taken {
			inAMount := mount.Empty && path.Dir(mount.Path) == other && other != javaHome
			if !inAMount && (within(mount.Path, other) || within(other, mount.Path)) {
				return nil, fmt.Errorf("cannot mount at %s: it overlaps %s", mount.Path, other)
			}
		}
		if !mount.Empty {
			host, err := realFolder(mount.Host)
			if err != nil {
				return nil, fmt.Errorf("cannot mount at %s: %w", mount.Path, err)
			}
			mount.Host = host
		}
		resolved = append(resolved, mount)
		taken = append(taken, mount.Path)
	}
	return resolved, nil
}

func within(name, folder string) bool {
	return strings.HasPrefix(name+"/", folder+"/")
}

func realFolder(name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", name)
	}
	name, err = filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
