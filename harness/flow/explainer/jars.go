package explainer

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
)

// largestClass is far above any class that a compiler writes.
const largestClass = 8 << 20

// keysInJars lists the keys that stand in some class, as a constant does. What cannot be read is left to a run.
func keysInJars(keys, jars []string) (found []string) {
	for _, jar := range jars {
		archive, err := zip.OpenReader(jar)
		if err != nil {
			continue
		}
		var class bytes.Buffer
		for _, entry := range archive.File {
			// A jar that bundles Flink's own classes holds the keys of that release.
			if len(found) == len(keys) || !strings.HasSuffix(entry.Name, ".class") || strings.HasPrefix(entry.Name, "org/apache/") && !strings.Contains(entry.Name, "/connector") {
				continue
			}
			content, err := entry.Open()
			if err != nil {
				continue
			}
			class.Reset()
			_, _ = class.ReadFrom(io.LimitReader(content, largestClass))
			for _, key := range keys {
				constant := append([]byte{1, byte(len(key) >> 8), byte(len(key))}, key...)
				if !slices.Contains(found, key) && bytes.Contains(class.Bytes(), constant) {
					found = append(found, key)
				}
			}
		}
		_ = archive.Close() // It was only read.
	}
	return found
}
