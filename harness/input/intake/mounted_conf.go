package intake

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"flinklab/harness/input/conffile"
	"flinklab/harness/input/workload"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/ask"
)

// mountedConf is a configuration file, and the containers that have it.
type mountedConf struct {
	file
	users []*process
	// replace gives the containers the file with its stand-ins.
	replace []func(text string)
}

// addMountedConfs lists the settings of the configuration files that the containers mount. The files of --conf stand in for the image's own.
func (b *builder) addMountedConfs() error {
	d := b.deployment
	var confs []*mountedConf
	hasImagesOwn := false
	for _, role := range d.roles() {
		p := d.processes[role]
		found, err := b.confsOf(p)
		if err == nil && len(found) == 0 && b.mountGivenConf(p) {
			found, err = b.confsOf(p)
		}
		if err != nil {
			return err
		}
		folder, err := b.askMountedFolder(p, found)
		if err != nil {
			return err
		}
		hasImagesOwn = hasImagesOwn || !slices.ContainsFunc(found, func(c *mountedConf) bool { return c.name == folder.Read })
		for _, conf := range found {
			conf.folder = folder
			if at := slices.IndexFunc(confs, func(other *mountedConf) bool { return other.path == conf.path && other.name == conf.name }); at >= 0 {
				confs[at].users, confs[at].replace = append(confs[at].users, p), append(confs[at].replace, conf.replace...)
			} else {
				confs = append(confs, conf)
			}
		}
	}
	for _, conf := range confs {
		if err := b.addMountedConf(conf); err != nil {
			return fmt.Errorf("%s: %w", conf.label, err)
		}
	}
	if hasImagesOwn {
		b.addStock(map[bool]string{true: "the image's file", false: "the release's file"}[d.images.areUsed()])
	}
	return nil
}

func (p *process) confDir() string {
	return cmp.Or(p.Variable("FLINK_CONF_DIR"), cmp.Or(p.Variable("FLINK_HOME"), kit.FlinkHome)+"/conf")
}

// confsOf finds the configuration files among a container's mounts.
func (b *builder) confsOf(p *process) (found []*mountedConf, err error) {
	for _, name := range []string{conffile.LegacyName, conffile.StandardName} {
		inside := path.Join(p.confDir(), name)
		at, inVolume := p.MountOf(inside)
		if at < 0 {
			continue
		}
		mount := &p.Mounts[at]
		conf := &mountedConf{file: file{layer: setting.File, name: name}, users: []*process{p}}
		if text, isWritten := mount.Files[inVolume]; isWritten {
			conf.path, conf.label, conf.content, conf.within = text.Origin(), text.Origin(), []byte(text.Value()), &text
			conf.replace = append(conf.replace, text.Set)
		} else if host := p.HostPath(inside); isFile(host) {
			conf.path, conf.label = host, filepath.Base(host)
			if conf.content, err = b.readSource(host, conffile.MaxSize); err != nil {
				return nil, err
			}
			conf.replace = append(conf.replace, func(text string) {
				mount.Files = maps.Collect(maps.All(mount.Files))
				mount.Files[inVolume] = workload.TextAt(nil, 0, text)
			})
		} else {
			continue
		}
		found = append(found, conf)
	}
	return found, nil
}

// mountGivenConf mounts the files of --conf and --cluster-conf. It reports whether there are any for this container.
func (b *builder) mountGivenConf(p *process) (mounted bool) {
	side := setting.ClusterFile
	if p.role == experiment.Client {
		side = setting.ClientFile
	}
	for _, f := range b.files {
		if f.layer == setting.File || f.layer == side {
			host, _ := filepath.Abs(f.path) // It has been read.
			mount := experiment.Mount{Volume: string(p.role) + " " + host, Host: host, Target: path.Join(p.confDir(), f.name)}
			p.Mounts, mounted = append(p.Mounts, workload.Mount{Mount: mount, Origin: f.label}), true
			b.assume("The container %s mounts no configuration file, so it is given %s in place of its image's.", p.Name, f.path)
		}
	}
	return mounted
}

// askMountedFolder asks Flink which file it reads. The image's own lies beside those that are mounted one by one.
func (b *builder) askMountedFolder(p *process, found []*mountedConf) (ask.Folder, error) {
	files := ask.Files{}
	if whole, _ := p.MountOf(p.confDir()); whole < 0 {
		files[b.flink.Release.ConfFile()] = nil
	}
	for _, conf := range found {
		files[conf.name] = conf.content
	}
	if len(found) == 0 {
		return ask.Folder{}, nil
	}
	return b.classes.Folder(files)
}

// writtenByEntrypoint are the keys that the entrypoint of Flink's image is known to write, whatever the file says.
var writtenByEntrypoint = []string{"jobmanager.rpc.address", "blob.server.port", "query.server.port"}

func (b *builder) addMountedConf(conf *mountedConf) error {
	first, job := len(b.brief.Inputs), b.job
	b.job = conf.users[0].call // Paths in the file are those of its container.
	err := b.addFile(conf.file)
	if b.job = job; err != nil {
		return err
	}
	if conf.folder.Refused && conf.folder.Read == conf.name {
		input := conf.input("", "", max(conf.folder.Line, 1))
		b.listWithReason(input, verdict.Refused, "Flink cannot load this file, since it is not valid YAML of keys and values, or has a key twice", "")
	}
	last := len(b.setup.Files) - 1
	for _, replace := range conf.replace {
		replace(b.setup.Files[last].Text)
	}
	b.setup.Files = b.setup.Files[:last]
	for i := first; i < len(b.brief.Inputs); i++ {
		input := &b.brief.Inputs[i]
		input.To = b.processesIn(conf.users...)
		switch edits := slices.IndexFunc(conf.users, (*process).mayEditFiles); {
		case input.Kind != "":
		case edits >= 0:
			input.Kind, input.Reason = verdict.NotTested, "may be changed by the command at "+conf.users[edits].Origin+", which was not run"
		case !b.deployment.images.areUsed() && slices.Contains(writtenByEntrypoint, input.Key):
			input.Kind, input.Reason = verdict.NotTested, "may be replaced by the image's entrypoint, which was not run"
		}
	}
	return nil
}

// processesIn lists the processes that run in some containers. A client that has none of its own runs in the JobManager's.
func (b *builder) processesIn(containers ...*process) (roles []experiment.Role) {
	for _, p := range containers {
		roles = append(roles, p.role)
		if p.role == experiment.JobManager && b.deployment.processes[experiment.Client] == nil && b.Mode.Spec().Session {
			roles = append(roles, experiment.Client)
		}
	}
	return roles
}
