package conffile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Find lists the configuration files that a user means by a path: the file itself, or those in the folder.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %s", path)
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	var found []string
	for _, name := range []string{LegacyName, StandardName} {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			found = append(found, filepath.Join(path, name))
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds neither %s nor %s", path, StandardName, LegacyName)
	}
	return found, nil
}
