package container

import (
	"cmp"
	"path"
	"slices"
	"sync"

	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

// archivesScript copies files below a folder, unless an earlier cluster of the sandbox has. It leaves no half of one.
const archivesScript = `mkdir -p "$1" && cp -u --parents -t "$@" || rm -rf "$1"`

// prepareForImages starts the store, and meanwhile copies the class-data archives to where every container sees them.
func (r *Runner) prepareForImages() (sandbox.Sandbox, error) {
	host, canJoin := r.box.(sandbox.Host)
	if !canJoin {
		return nil, sandbox.ErrNoGuests
	}
	var copying sync.WaitGroup
	defer copying.Wait()
	if archives := r.recipe.ImageArchives(); len(archives) > 0 {
		copying.Go(func() { _ = r.Shell(archivesScript, append([]string{cluster.ImageArchiveDir}, archives...)...) }) // They only save time.
	}
	return host.Store(r.life)
}

func (c *Container) createFromImage() error {
	r := c.runner
	store, err := r.store()
	if err != nil {
		return err
	}
	name := cmp.Or(c.spec.Image, r.recipe.Kit.Flink.Image)
	if c.image, err = sandbox.FindImage(r.life, name); err != nil {
		return err
	}
	env := slices.Concat(c.image.Env, c.spec.Env)
	c.home, c.image.Dir = path.Clean(cmp.Or(sandbox.ValueOf("FLINK_HOME", env), kit.FlinkHome)), cmp.Or(c.spec.Dir, c.image.Dir, "/")
	c.own = []string{"JAVA_HOME=" + cluster.JavaHome, "FLINKLAB_IMAGE_JAVA=" + sandbox.JavaIn(env)} // java.sh reads the second

	mounts := slices.Concat(c.spec.Mounts, c.jarMounts(), r.harnessMounts())
	sources, err := r.fill(store, mounts)
	if err != nil {
		return err
	}
	var binds []sandbox.Bind
	for i, mount := range mounts {
		target := path.Join("/", mount.Target)
		switch {
		case target == "/" || target == "/tmp" || isWithin(target, sandbox.Work) || isWithin(target, "/proc") || isWithin(target, "/dev"):
			r.Note("nothing was mounted at %s, which the sandbox needs for itself", target)
		case !slices.ContainsFunc(binds, func(other sandbox.Bind) bool { return other.Target == target }):
			binds = append(binds, sandbox.Bind{Source: sources[i], Target: target, ReadOnly: mount.ReadOnly})
		}
	}
	guest, err := r.box.(sandbox.Host).Join(r.life, name, cmp.Or(c.spec.User, c.image.User), binds)
	if err != nil {
		return err
	}
	c.box, c.end = guest, guest.Close
	return nil
}

// harnessMounts bring what the sandbox has, and an image lacks.
func (r *Runner) harnessMounts() []experiment.Mount {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	mounts := []experiment.Mount{{Volume: "hosts " + r.hosts, Target: "/etc/hosts", Texts: map[string]string{"": r.hosts}}}
	for _, mount := range r.recipe.Kit.Mounts {
		if mount.Path == path.Dir(kit.JobJar) || mount.Path == kit.GatewayDir {
			mounts = append(mounts, experiment.Mount{Volume: mount.Path, Host: mount.Host, Target: mount.Path, ReadOnly: true})
		}
	}
	return mounts
}
