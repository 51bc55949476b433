package container

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

// makeScript makes each path that is missing as a folder, as an engine and a kubelet do. The user of any image may write there.
const makeScript = `umask 0; for name; do [[ -e $name ]] || mkdir -p -- "$name" || exit; chmod -Rf a+rwX -- "$name"; done; true`

// fill writes the volumes that no container has had yet, and gives the path of each mount's source.
func (r *Runner) fill(box sandbox.Sandbox, mounts []experiment.Mount) (sources []string, err error) {
	r.filling.Lock()
	defer r.filling.Unlock()
	files := cluster.NewBatch(box)
	var folders []string
	for _, mount := range mounts {
		dir, filled := r.volumes[mount.Volume]
		if !filled {
			dir = fmt.Sprintf("%s/volumes/%d", cluster.PlatformDir, len(r.volumes)+1)
			r.volumes[mount.Volume] = dir
			inner, err := r.fillVolume(files, dir, mount)
			if err != nil {
				return nil, fmt.Errorf("copy %s into the sandbox: %w", mount.Host, err)
			}
			folders = append(folders, inner...)
		}
		sources = append(sources, path.Join(dir, path.Join("/", mount.SubPath)))
	}
	if err := files.Flush(r.life); err != nil {
		return nil, err
	}
	const atOnce = 200 // as many as a command line surely holds
	for some := range slices.Chunk(append(folders, sources...), atOnce) {
		if err := r.shellIn(box, makeScript, some...); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// fillVolume also lists the folders of the copy, since some may be empty.
func (r *Runner) fillVolume(files *cluster.Batch, dir string, mount experiment.Mount) (folders []string, err error) {
	const forAll = 0o777 // A script has to stay one.
	for _, name := range slices.Sorted(maps.Keys(mount.Texts)) {
		files.Add(r.life, sandbox.File{Path: path.Join(dir, path.Join("/", name)), Content: []byte(mount.Texts[name]), Mode: forAll})
	}
	if mount.Host == "" {
		return nil, nil
	}
	root, err := filepath.EvalSymlinks(mount.Host)
	if err != nil {
		return nil, err
	}
	err = standin.Walk(mount.Host, func(host string, info fs.FileInfo) error {
		if resolved, _ := filepath.EvalSymlinks(host); !isWithin(resolved, root) { // In a container, such a link does not lead to the host.
			r.Note("a link that leaves the folder which is mounted at %s was not followed", mount.Target)
			return nil
		}
		name := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(host, filepath.Clean(mount.Host))), "/")
		if _, isEdited := mount.Texts[name]; info.IsDir() {
			folders = append(folders, path.Join(dir, name))
		} else if !isEdited {
			files.Copy(r.life, host, path.Join(dir, name), info.Mode()|0o666)
		}
		return nil
	})
	return folders, err
}

// jarMounts put the user's libraries into lib, and the jar that standalone-job.sh is to run into usrlib.
func (c *Container) jarMounts() (mounts []experiment.Mount) {
	recipe := c.runner.recipe
	job := recipe.Setup.Job()
	add := func(host, folder string) {
		mounts = append(mounts, experiment.Mount{Volume: host, Host: host, Target: path.Join(c.home, folder, filepath.Base(host))})
	}
	for _, lib := range job.Libs {
		add(lib, "lib")
	}
	switch {
	case recipe.Setup.Mode.Spec().HasClient() || job.NamedInArgs:
	case job.Scripted:
		at := slices.IndexFunc(recipe.Kit.Mounts, func(mount sandbox.Mount) bool { return mount.Path == path.Dir(kit.JobJar) })
		add(filepath.Join(recipe.Kit.Mounts[at].Host, path.Base(kit.JobJar)), "usrlib")
	default:
		add(job.Jar, "usrlib")
	}
	return mounts
}

func isWithin(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
