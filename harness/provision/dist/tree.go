package dist

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"flinklab/harness/badinput"
	"flinklab/harness/model/release"
)

// parts are the folders of a distribution that Flink runs from. Logs, examples and whatever else
// a user keeps beside them are not copied.
var parts = []string{"bin", "conf", "lib", "opt", "plugins"}

// tree lists the parts of a distribution, with links followed.
type tree struct {
	fsys    fs.FS
	folders []string
	files   []treeFile
	// lackedRunBit names the scripts that get their run bit only in the copy.
	lackedRunBit []string
	budget
}

type treeFile struct {
	name     string
	runnable bool
}

func listTree(ctx context.Context, fsys fs.FS) (*tree, error) {
	t := &tree{fsys: fsys}
	for _, part := range parts {
		if _, err := fs.Lstat(fsys, part); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := t.add(part); err != nil {
			return nil, asBadInput(ctx, "a file cannot be read, or is a link that cannot be followed", err)
		}
	}
	return t, nil
}

func (t *tree) add(name string) error {
	if !utf8.ValidString(name) {
		return badinput.Errorf("the name %q is not UTF-8: rename that file", name)
	}
	if strings.Count(name, "/") > maxDepth {
		return badinput.Errorf("%q is more than %d folders deep, which is the limit; does a link lead back to its own folder?", name, maxDepth)
	}
	info, err := fs.Stat(t.fsys, name)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		runnable, isScript := info.Mode()&0o100 != 0, release.IsScript(name)
		if isScript && !runnable {
			t.lackedRunBit = append(t.lackedRunBit, name)
		}
		t.files = append(t.files, treeFile{name, runnable || isScript})
		return t.spend(info.Size())
	}
	if !info.IsDir() {
		return nil // a socket or a pipe has no content
	}
	if err := t.spend(0); err != nil {
		return err
	}
	t.folders = append(t.folders, name)
	children, err := fs.ReadDir(t.fsys, name)
	if err != nil {
		return err
	}
	for _, child := range children {
		if child.Name() == ".DS_Store" || strings.HasPrefix(child.Name(), "._") {
			continue // macOS adds these to folders and archives
		}
		if err := t.add(name + "/" + child.Name()); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) copyTo(ctx context.Context, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, folder := range slices.Concat(parts, t.folders) {
		if err := root.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	for _, file := range t.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		content, err := t.fsys.Open(file.name)
		if err != nil {
			return err
		}
		if err := errors.Join(writeFile(root, file.name, file.runnable, content), content.Close()); err != nil {
			return err
		}
	}
	if len(t.lackedRunBit) == 0 {
		return nil
	}
	return root.WriteFile(release.LackedRunBit, []byte(strings.Join(t.lackedRunBit, "\n")), 0o644)
}

// copyUnpacked copies the parts that are in the folder home of an unpacked archive to dir.
// No link is followed out of the archive.
func copyUnpacked(ctx context.Context, unpacked, home, dir string) error {
	root, err := os.OpenRoot(unpacked)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return copyParts(ctx, root.FS(), home, dir)
}

func copyParts(ctx context.Context, from fs.FS, home, dir string) error {
	inside, err := fs.Sub(from, home)
	if err != nil {
		return asBadInput(ctx, "its folder's name cannot be used", err)
	}
	listed, err := listTree(ctx, inside)
	if err != nil {
		return err
	}
	return listed.copyTo(ctx, dir)
}
