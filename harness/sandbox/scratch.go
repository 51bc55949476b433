package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	scratchPrefix = "flinklab-sandbox-"
	// ownerFile marks a folder as flinklab's. Its owner holds a lock on it for as long as it lives.
	ownerFile = "flinklab-owner.lock"
)

// scratch is the host's folder that holds a local sandbox's Work and /tmp.
type scratch struct {
	dir  string
	lock *os.File
}

// ScratchParent is where large temporary files go. It avoids /tmp, which is often held in memory.
func ScratchParent() string { return cmp.Or(os.Getenv("TMPDIR"), "/var/tmp") }

func newScratch() (*scratch, error) {
	parent, err := realFolder(ScratchParent())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	// The owner file is locked before it gets its name, so that Clean never finds it unlocked.
	unnamed := filepath.Join(dir, "new.lock")
	lock, err := lockFile(unnamed, os.O_CREATE)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &scratch{dir: dir, lock: lock}
	err = cmp.Or(os.Rename(unnamed, filepath.Join(dir, ownerFile)), os.Mkdir(dir+Work, 0o755), os.Mkdir(dir+tmp, 0o755))
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func lockFile(name string, flag int) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_RDWR|syscall.O_NOFOLLOW|flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// remove deletes the owner file last, so that Clean can finish a removal that was cut short.
func (s *scratch) remove() error {
	defer func() { _ = s.lock.Close() }()
	for _, dir := range []string{s.dir + Work, s.dir + tmp, s.dir} {
		if os.RemoveAll(dir) == nil {
			continue
		}
		unlockFolders(dir)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	return nil
}

// unlockFolders makes folders writable again, in case a process in the sandbox changed their modes.
func unlockFolders(dir string) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
}

// cleanScratch removes this user's scratch folders whose owner is dead.
func cleanScratch() (removed []string, err error) {
	entries, err := os.ReadDir(ScratchParent())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			continue
		}
		dir := filepath.Join(ScratchParent(), entry.Name())
		lock, lockErr := lockFile(filepath.Join(dir, ownerFile), 0)
		if lockErr != nil {
			continue // alive, or not flinklab's
		}
		if removeErr := (&scratch{dir: dir, lock: lock}).remove(); removeErr != nil {
			err = errors.Join(err, removeErr)
			continue
		}
		removed = append(removed, dir)
	}
	return removed, err
}

// open returns the root that holds a path of the sandbox, and the path's name in it.
// No link leads out of a root.
func (s *scratch) open(name string) (*os.Root, string, error) {
	top, below, err := splitScratch(name)
	if err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(s.dir + top)
	return root, below, err
}

func (s *scratch) write(file File) error {
	root, name, err := s.open(file.Path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	// What is there may be read-only, a link or a pipe: it is replaced, not written through.
	if old, err := root.Lstat(name); err == nil && !old.IsDir() {
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Content)
	return errors.Join(err, out.Chmod(file.permissions()), out.Close())
}

func (s *scratch) read(ctx context.Context, dir string, each func(string, io.Reader) error) error {
	root, name, err := s.open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	reached := ""
	for part := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, part)
		if info, err := root.Lstat(reached); err != nil || !info.IsDir() {
			return fmt.Errorf("read %s: %w", dir, cmp.Or(err, fs.ErrNotExist))
		}
	}
	return readTree(ctx, root, name, ".", each)
}

// readTree is not fs.WalkDir, which refuses names that are not UTF-8.
func readTree(ctx context.Context, root *os.Root, dir, name string, each func(string, io.Reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// O_NONBLOCK: a file may have become a pipe since it was listed.
	file, err := root.OpenFile(path.Join(dir, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_SH) // for TrimLogs
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return each(name, io.LimitReader(file, info.Size())) // a log may grow without end
	case !info.IsDir():
		return nil
	}
	entries, err := file.ReadDir(0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		if entry.IsDir() || entry.Type().IsRegular() {
			if err := readTree(ctx, root, dir, path.Join(name, entry.Name()), each); err != nil {
				return err
			}
		}
	}
	return nil
}
