package dist

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"flinklab/harness/badinput"
	"flinklab/harness/provision/cache"
	"flinklab/harness/sandbox"
)

const (
	imageKind   = "flink-image"
	imagePrefix = "image:"
)

// image is the name of a Docker image that holds Flink. Its files are copied out.
type image string

func parseImage(name string) (source, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return nil, badinput.Errorf("%s needs a name, such as %sflink:1.20", imagePrefix, imagePrefix)
	}
	return image(name), nil
}

func (i image) get(ctx context.Context, s Store) (Flink, error) {
	name := imagePrefix + string(i)
	last, _ := s.Cache.Recall(name)
	id, err := sandbox.ImageID(ctx, string(i), s.Offline)
	if err != nil {
		// A cache may have been moved to a machine that lacks the image, or an engine.
		if entry, cached := s.Cache.Find(imageKind, last); cached && s.Offline {
			return s.describe(entry, name)
		}
		if errors.Is(err, sandbox.ErrNoImage) {
			err = badinput.Wrap(err)
		}
		return Flink{}, fmt.Errorf("cannot get %s: %w", name, err)
	}
	entry, err := s.ensure(ctx, job{kind: imageKind, key: id, what: name, build: func(dir string) (string, error) {
		stream, err := sandbox.CopyFlinkFromImage(ctx, id, true) // by id, as a tag can move
		if err != nil {
			return "", err
		}
		return "", errors.Join(installImage(ctx, stream, dir), stream.Close())
	}})
	if err != nil {
		return Flink{}, err
	}
	if last != id {
		s.Cache.Remember(name, id)
	}
	flink, err := s.describe(entry, name)
	flink.Image = id
	return flink, err
}

// installImage fills the cache entry dir from the tar stream of an image's Flink folder.
func installImage(ctx context.Context, stream io.Reader, dir string) error {
	unpacked := cache.Scratch(dir)
	if err := unpackTar(ctx, interruptible{ctx, stream}, unpacked, adaptImageLink); err != nil {
		if errors.Is(err, io.ErrUnexpectedEOF) { // the engine went away
			return notInput(err)
		}
		return err
	}
	return installUnpacked(ctx, unpacked, dir)
}

// adaptImageLink allows for the absolute links that are usual in images: a plugin that is linked
// from /opt/flink/opt, and a log folder that leads elsewhere.
func adaptImageLink(header *tar.Header) (keep bool) {
	steps := strings.Split(path.Clean(header.Name), "/")
	if header.Typeflag != tar.TypeSymlink || len(steps) < 2 {
		return true
	}
	if inside, found := strings.CutPrefix(header.Linkname, "/opt/"+steps[0]+"/"); found {
		header.Linkname = strings.Repeat("../", len(steps)-2) + inside
	}
	return slices.Contains(parts, steps[1])
}
