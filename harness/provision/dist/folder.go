package dist

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flinklab/harness/provision/cache"
)

const (
	folderKind = "flink-folder"
	// settleTime is the coarsest clock of a file system. Within it, a file can change and keep its stamp.
	settleTime = 2 * time.Second
)

// folder is the absolute path of an unpacked distribution. It is only ever read.
type folder string

func (f folder) get(ctx context.Context, s Store) (Flink, error) {
	home := string(f)
	listed, key, err := f.identify(ctx, s)
	if err != nil {
		return Flink{}, fmt.Errorf("cannot use %s: %w", home, err)
	}
	entry, err := s.ensure(ctx, job{kind: folderKind, key: key, what: home, build: func(dir string) (string, error) {
		if err := listed.copyTo(ctx, dir); err != nil {
			return "", err
		}
		copied, err := listed.hashIn(ctx, dir)
		if err == nil && copied != key {
			err = errors.New("it changed while it was being copied: try again")
		}
		return "", err
	}})
	if err != nil {
		return Flink{}, err
	}
	return s.describe(entry, home)
}

// identify lists the folder and returns the hash of its content.
func (f folder) identify(ctx context.Context, s Store) (*tree, string, error) {
	home := string(f)
	listed, err := listTree(ctx, os.DirFS(home))
	if err != nil {
		return nil, "", err
	}
	paths := make([]string, len(listed.files))
	for i, file := range listed.files {
		paths[i] = filepath.Join(home, file.name)
	}
	key, err := s.hashOnce("folder "+home, paths, func() (string, error) {
		if _, err := readVersion(home); err != nil {
			return "", err
		}
		return listed.hashIn(ctx, home)
	})
	return listed, key, asBadInput(ctx, "a file cannot be read", err)
}

// hashIn hashes the names, run bits and contents of the tree's files, as they are in dir.
func (t *tree) hashIn(ctx context.Context, dir string) (string, error) {
	total := sha256.New()
	for _, file := range t.files {
		sum, err := hashFile(ctx, filepath.Join(dir, file.name), sha256.New())
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(total, "%q %t %s\n", file.name, file.runnable, sum)
	}
	_, _ = io.WriteString(total, strings.Join(t.lackedRunBit, "\n"))
	return hex.EncodeToString(total.Sum(nil)), nil
}

// hashOnce returns what compute returned last time, as long as none of the files has changed.
func (s Store) hashOnce(subject string, paths []string, compute func() (string, error)) (string, error) {
	stamps, settled := sha256.New(), true
	for _, path := range paths {
		stamp, err := cache.StampOf(path)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(stamps, "%q %s\n", path, stamp.Text)
		settled = settled && time.Since(stamp.Changed) > settleTime
	}
	subject = fmt.Sprintf("%s %x", subject, stamps.Sum(nil))
	if sum, ok := s.Cache.Recall(subject); ok {
		return sum, nil
	}
	sum, err := compute()
	if err == nil && settled {
		s.Cache.Remember(subject, sum)
	}
	return sum, err
}

func hashFile(ctx context.Context, path string, sum hash.Hash) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(sum, interruptible{ctx, file})
	return hex.EncodeToString(sum.Sum(nil)), err
}
