package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"flinklab/harness/model/given"
)

// Write makes the edits in the user's files, and lists those. No file is touched unless all of them are ready to be replaced.
func (d Draft) Write() (written []string, err error) {
	files := d.files()
	paths := slices.Sorted(maps.Keys(files))
	var pending []*renameio.PendingFile
	defer func() {
		for _, file := range pending {
			_ = file.Cleanup() // What is left is a temporary file.
		}
	}()
	for _, path := range paths {
		file, err := files[path].prepare(path)
		if file != nil {
			pending = append(pending, file)
		}
		if err != nil {
			return nil, fmt.Errorf("no file was changed, since %s %w", given.FromHere(path), err)
		}
	}
	for i, path := range paths {
		target := files[path].target(path)
		if err = pending[i].CloseAtomicallyReplace(); err == nil && target != path {
			err = os.Remove(path)
		}
		if err != nil {
			return written, err
		}
		written = append(written, given.FromHere(target))
	}
	return written, nil
}

// target is the path that the file has after the edits.
func (d document) target(path string) string {
	if d.newName == "" {
		return path
	}
	return filepath.Join(filepath.Dir(path), d.newName)
}

// prepare writes the edited text beside the file, with the file's mode and owner.
func (d document) prepare(path string) (*renameio.PendingFile, error) {
	info, err := os.Stat(path)
	var now []byte
	if err == nil && info.Mode().IsRegular() {
		now, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	target, read := d.target(path), document{lines: d.before}
	switch _, err := os.Lstat(target); {
	case !bytes.Equal(now, []byte(read.content())):
		return nil, errors.New("has changed since it was read")
	case unix.Access(path, unix.W_OK) != nil:
		return nil, errors.New("is read-only")
	case stat.Nlink > 1:
		return nil, errors.New("has another hard link, which would keep the old text")
	case target != path && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("would replace %s", d.newName)
	}
	file, err := renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(info.Mode().Perm()))
	if err == nil {
		_, err = file.WriteString(d.content())
		err = errors.Join(err, file.Chown(int(stat.Uid), int(stat.Gid)))
	}
	if err != nil {
		return file, fmt.Errorf("cannot be written: %w", err)
	}
	return file, nil
}
