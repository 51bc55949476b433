package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

const (
	containerPrefix = "flinklab-sandbox-"
	ownerLabel      = "flinklab.owner"
	// abandonedAfter is far longer than a live harness leaves a container unstarted.
	abandonedAfter = time.Hour
)

func newContainerName() string { return containerPrefix + strings.ToLower(rand.Text()[:12]) }

// ownerOf names a process of this machine and PID namespace. An engine may serve many of both.
func ownerOf(pid int) string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // both are absent on macOS
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%d@%s", pid, digest(host, string(boot), namespace))
}

// Clean removes the scratch folders and containers of harnesses that have died, and names them.
// Where no engine answers there are no containers to remove.
func Clean(ctx context.Context) (removed []string, err error) {
	removed, err = cleanScratch()
	e, noEngine := connect(ctx)
	if noEngine != nil {
		return removed, errors.Join(err, ctx.Err())
	}
	list, listErr := e.api.ContainerList(ctx, client.ContainerListOptions{
		All: true, Filters: client.Filters{}.Add("label", ownerLabel),
	})
	err = errors.Join(err, listErr)
	for _, found := range list.Items {
		if !abandoned(found) {
			continue
		}
		if removeErr := e.remove(ctx, found.ID); removeErr != nil {
			err = errors.Join(err, removeErr)
			continue
		}
		removed = append(removed, "container "+strings.TrimPrefix(found.Names[0], "/"))
	}
	return removed, err
}

func abandoned(found container.Summary) bool {
	// The label alone proves nothing: it passes to an image committed from a sandbox.
	if len(found.Names) != 1 || !strings.HasPrefix(found.Names[0], "/"+containerPrefix) {
		return false
	}
	owner := found.Labels[ownerLabel]
	number, _, _ := strings.Cut(owner, "@")
	if pid, err := strconv.Atoi(number); err == nil && owner == ownerOf(pid) {
		return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	}
	// The owner is on another machine or in another namespace, so only the container's state tells.
	return found.State == container.StateExited || found.State == container.StateDead ||
		found.State == container.StateCreated && time.Since(time.Unix(found.Created, 0)) > abandonedAfter
}

// RemoveImages removes the images that flinklab built and no container uses, and names them.
// Base images stay. Where no engine answers there are none to remove.
func RemoveImages(ctx context.Context) (removed []string, err error) {
	e, noEngine := connect(ctx)
	if noEngine != nil {
		return nil, ctx.Err()
	}
	return e.removeImages(ctx, contentLabel)
}

// removeImages repeats until nothing more can be removed, since an image can go only after its children.
func (e *engine) removeImages(ctx context.Context, label string) (removed []string, err error) {
	for {
		list, err := e.api.ImageList(ctx, client.ImageListOptions{Filters: client.Filters{}.Add("label", label)})
		if err != nil {
			return removed, err
		}
		before := len(removed)
		for _, image := range list.Items {
			if slices.ContainsFunc(image.RepoTags, foreignTag) {
				continue
			}
			_, err := e.api.ImageRemove(ctx, image.ID, client.ImageRemoveOptions{PruneChildren: true})
			if err == nil {
				removed = append(removed, fmt.Sprintf("image %.12s", strings.TrimPrefix(image.ID, "sha256:")))
			} else if !errdefs.IsConflict(err) && !errdefs.IsNotFound(err) {
				return removed, err
			}
		}
		if len(removed) == before {
			return removed, nil
		}
	}
}

func foreignTag(tag string) bool {
	return tag != "<none>:<none>" && !strings.HasPrefix(tag, imageRepository+":")
}
