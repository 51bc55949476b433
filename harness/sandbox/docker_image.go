package sandbox

import (
	"archive/tar"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
	"github.com/moby/moby/client/pkg/jsonmessage"

	"flinklab/docker"
)

const (
	imageRepository = "flinklab-sandbox"
	contentLabel    = "flinklab.content" // as in the Dockerfile
)

// layer is one step from the base image to a sandbox's.
type layer struct {
	title   string
	path    string
	content string // with path, it names what fill writes
	labels  map[string]string
	fill    func(*tar.Writer) error
}

// tagAbove names the image that has this layer on the one named below.
func (l layer) tagAbove(below string) string {
	return imageRepository + ":" + digest(docker.Dockerfile, below, l.path, l.content)
}

func mountLayer(mount Mount) layer {
	return layer{
		title: "Copying " + mount.Path + " into an image", path: mount.Path, content: mount.Key,
		fill: func(archive *tar.Writer) error { return addFolder(archive, mount.Host, "root"+mount.Path) },
	}
}

// stack returns the id of the image that has the layers on the base, and builds what is missing.
// Two processes may build the same layer: each gets a whole image, and the later keeps the tag.
func (r *dockerRuntime) stack(ctx context.Context, layers []layer) (string, error) {
	id, tag := r.baseID, r.baseID
	for _, next := range layers {
		tag = next.tagAbove(tag)
		var err error
		id, err = r.findOrBuild(ctx, id, tag, next)
		if err != nil {
			return "", fmt.Errorf("build the image with %s: %w", next.path, err)
		}
	}
	return id, nil
}

func (r *dockerRuntime) findOrBuild(ctx context.Context, belowID, tag string, next layer) (string, error) {
	gate, _ := r.building.LoadOrStore(tag, make(chan struct{}, 1))
	turn := gate.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	image, err := r.engine.api.ImageInspect(ctx, tag)
	if !errdefs.IsNotFound(err) {
		return image.ID, err
	}
	done := r.progress.Step(next.title)
	err = r.engine.build(ctx, belowID, tag, next)
	if err == nil {
		image, err = r.engine.api.ImageInspect(ctx, tag)
	}
	done(err)
	return image.ID, err
}

func (e *engine) build(ctx context.Context, belowID, tag string, next layer) error {
	// The builder would try to pull a parent that is missing.
	if _, err := e.api.ImageInspect(ctx, belowID); err != nil {
		return err
	}
	input, output := io.Pipe()
	defer func() { _ = input.Close() }()
	go func() {
		archive := tar.NewWriter(output)
		output.CloseWithError(cmp.Or(addText(archive, "Dockerfile", docker.Dockerfile), next.fill(archive), archive.Close()))
	}()
	response, err := e.api.ImageBuild(ctx, input, client.ImageBuildOptions{
		Tags:        []string{tag},
		BuildArgs:   map[string]*string{"BASE": &belowID, "CONTENT": new(digest(next.content))},
		Labels:      next.labels,
		NoCache:     true, // the builder's cache is blind to modification times
		ForceRemove: true,
		Remove:      true,
		NetworkMode: noNetwork,
	})
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	return jsonmessage.DisplayStream(response.Body, io.Discard)
}

func addText(archive *tar.Writer, name, text string) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}); err != nil {
		return err
	}
	_, err := io.WriteString(archive, text)
	return err
}

// addFolder adds a folder's files, folders and links under the name top.
func addFolder(archive *tar.Writer, folder, top string) error {
	return filepath.Walk(folder, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		header := &tar.Header{
			Name:    path.Join(top, name[len(folder):]),
			Mode:    int64(info.Mode().Perm()),
			ModTime: info.ModTime().Truncate(time.Second), // tar would round it
		}
		switch info.Mode().Type() {
		case fs.ModeDir:
			header.Typeflag = tar.TypeDir
			return archive.WriteHeader(header)
		case fs.ModeSymlink:
			header.Typeflag = tar.TypeSymlink
			header.Linkname, err = os.Readlink(name)
			return cmp.Or(err, archive.WriteHeader(header))
		case 0:
			header.Size = info.Size()
			return addFile(archive, header, name)
		}
		return nil
	})
}

func addFile(archive *tar.Writer, header *tar.Header, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}
