package diff

import (
	"fmt"
	"os"

	"flinklab/harness/codec/conffile"
)

// UserKeys lists the keys that a configuration file or folder sets. It is nil if conf is empty.
func UserKeys(conf string) ([]string, error) {
	if conf == "" {
		return nil, nil
	}
	files, err := conffile.Find(conf)
	if err != nil {
		return nil, err
	}
	keys := []string{}
	for _, name := range files {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		parsed, err := conffile.Parse(content, conffile.SyntaxOf(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, entry := range parsed.Entries {
			keys = append(keys, entry.Key)
		}
	}
	return keys, nil
}
