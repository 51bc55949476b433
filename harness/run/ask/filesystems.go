package ask

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"os"

	"flinklab/harness/model/experiment"
	"flinklab/harness/sandbox"
)

// FileSystems asks which schemes the factories in the installation's lib and plugins take, and those in further jars of the host.
// The list is whole unless some factory could not be loaded.
func (c *Classes) FileSystems(jars []string) (schemes []string, isWhole bool, err error) {
	folder := sandbox.Work + "/file-systems/" + experiment.Digest(jars)
	for i, jar := range jars {
		if !hasFileSystem(jar) {
			continue
		}
		content, err := os.ReadFile(jar)
		if err == nil {
			err = c.box.Write(context.Background(), sandbox.File{Path: fmt.Sprintf("%s/%d.jar", folder, i), Content: content})
		}
		if err != nil {
			return nil, false, Error{err}
		}
	}
	var found struct {
		Schemes    []string
		Incomplete bool
	}
	err = c.ask(question{FileSystems: folder}, &found)
	return found.Schemes, !found.Incomplete, err
}

func hasFileSystem(name string) bool {
	jar, err := zip.OpenReader(name)
	if err != nil {
		return false
	}
	defer func() { _ = jar.Close() }()
	_, err = fs.Stat(jar, "META-INF/services/org.apache.flink.core.fs.FileSystemFactory")
	return err == nil
}
