package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"
	"golang.org/x/sync/errgroup"
)

// Host is a sandbox that containers from other images can join. Only those of the runtime docker are.
type Host interface {
	// Store is where the guests' volumes lie. It runs nothing of a user's, so nothing can put a link in the way of a mount.
	Store(ctx context.Context) (Sandbox, error)
	// Join starts a container that shares the sandbox's loopback, processes, Work and /tmp, and ends with it.
	// Its files are those of the image, and can be changed. The image is never pulled.
	Join(ctx context.Context, image, user string, binds []Bind) (Sandbox, error)
}

// ErrNoGuests is the error for a sandbox that is no Host.
var ErrNoGuests = errors.New("only the runtime docker can start a container from an image")

// Bind shows a file or folder of the store in a guest.
type Bind struct {
	Source, Target string
	ReadOnly       bool
}

// guestCapabilities are those with which an entrypoint prepares its files as root, and then becomes another user.
var guestCapabilities = []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID"}

// guests are the containers that end with a sandbox.
type guests struct {
	mutex  sync.Mutex
	closed bool
	all    []*dockerSandbox

	storeOnce sync.Once
	store     *dockerSandbox
	storeDir  string // its Work, as the engine names it
	storeErr  error
}

func (g *guests) add(guest *dockerSandbox, err error) (*dockerSandbox, error) {
	if err != nil {
		return nil, err
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.closed {
		return nil, errors.Join(ErrGone, guest.Close())
	}
	g.all = append(g.all, guest)
	return guest, nil
}

func (g *guests) close() error {
	g.storeOnce.Do(func() { g.storeErr = ErrGone }) // This waits for a store that is starting.
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.closed = true
	var closing errgroup.Group
	for _, guest := range g.all {
		closing.Go(guest.Close)
	}
	return closing.Wait()
}

func (s *dockerSandbox) Store(ctx context.Context) (Sandbox, error) {
	g := &s.guests
	g.storeOnce.Do(func() {
		g.store, g.storeErr = g.add(s.engine.start(ctx, s.imageID, s.javaHome))
		if g.storeErr != nil {
			return
		}
		var found client.ContainerInspectResult
		found, g.storeErr = s.engine.api.ContainerInspect(ctx, g.store.id, client.ContainerInspectOptions{})
		if at := slices.IndexFunc(found.Container.Mounts, func(m container.MountPoint) bool { return m.Destination == Work }); at >= 0 {
			g.storeDir = found.Container.Mounts[at].Source
		}
		if g.storeErr == nil && g.storeDir == "" {
			g.storeErr = errors.New("the engine does not say where its volumes lie")
		}
	})
	return g.store, g.storeErr
}

// realPathsScript fails unless each of its arguments exists, and is reached through no link.
const realPathsScript = `for name; do [[ $(realpath -e -- "$name") == "$name" ]] || exit 1; done`

func (s *dockerSandbox) Join(ctx context.Context, image, user string, binds []Bind) (Sandbox, error) {
	found, err := s.engine.image(ctx, image, Options{Offline: true})
	if err != nil {
		return nil, err
	}
	store, err := s.Store(ctx)
	if err != nil {
		return nil, err
	}
	check := []string{"bash", "-c", realPathsScript, "join"}
	var mounts []mount.Mount
	for _, bind := range binds {
		top, below, err := splitScratch(bind.Source)
		if err != nil || top != Work {
			return nil, fmt.Errorf("cannot mount %q, which is not under %s", bind.Source, Work)
		}
		check = append(check, path.Clean(bind.Source))
		mounts = append(mounts, mount.Mount{Type: mount.TypeBind, Source: path.Join(s.guests.storeDir, below), Target: bind.Target, ReadOnly: bind.ReadOnly})
	}
	// The engine would follow a link on its own machine, and an earlier guest may have left one in a volume.
	if code, err := store.Exec(ctx, Command{Args: check}); err != nil || code != 0 {
		return nil, errors.Join(errors.New("a path that is to be mounted is missing, or is a link"), err)
	}
	guest, err := s.guests.add(s.engine.startWith(ctx, found.ID, s.javaHome, func(host *container.HostConfig) {
		host.NetworkMode, host.PidMode, host.VolumesFrom = container.NetworkMode("container:"+s.id), container.PidMode("container:"+s.id), []string{s.id}
		host.AutoRemove, host.Mounts, host.LogConfig.Type = true, mounts, "none"
		host.CapDrop, host.CapAdd, host.SecurityOpt = []string{"ALL"}, guestCapabilities, []string{"no-new-privileges"}
	}))
	if err != nil {
		return nil, fmt.Errorf("start a container from %s: %w", image, err)
	}
	guest.user = user
	return guest, nil
}

// Image is what an image says about the containers that start from it.
type Image struct {
	Entrypoint, Command, Env []string
	Dir, User                string
}

// FindImage describes an image that the engine has. It never pulls.
func FindImage(ctx context.Context, name string) (Image, error) {
	_, found, err := findImage(ctx, name, true)
	if err != nil {
		return Image{}, err
	}
	return Image{Entrypoint: found.Config.Entrypoint, Command: found.Config.Cmd, Env: found.Config.Env, Dir: found.Config.WorkingDir, User: found.Config.User}, nil
}

// ImageHas reports whether an image that the engine has holds a file or a folder. The image is not run.
func ImageHas(ctx context.Context, name, file string) (bool, error) {
	e, found, err := findImage(ctx, name, true)
	if err != nil {
		return false, err
	}
	holder, err := e.create(ctx, found.ID, func(*container.HostConfig) {})
	if err != nil {
		return false, err
	}
	_, err = e.api.ContainerStatPath(ctx, holder.GetContainerID(), client.ContainerStatPathOptions{Path: file})
	has := err == nil
	if errdefs.IsNotFound(err) {
		err = nil
	}
	return has, errors.Join(err, e.remove(ctx, holder.GetContainerID()))
}
