package intake

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/manifest"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// mountedConf is a configuration file, and the containers that have it.
type mountedConf struct {
	file
	users []*process
	// isElsewhere means that it does not lie where Flink reads its configuration. A command may copy it there.
	isElsewhere bool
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
		found, err := b.confsOf(p, p.confDir())
		if err == nil && len(found) == 0 && b.mountGivenConf(p) {
			found, err = b.confsOf(p, p.confDir())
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
	elsewhere, err := b.confsElsewhere(confs)
	if err != nil {
		return err
	}
	for _, conf := range append(confs, elsewhere...) {
		if err := b.addMountedConf(conf); err != nil {
			return fmt.Errorf("%s: %w", conf.span(), err)
		}
	}
	if hasImagesOwn {
		b.addStock(map[bool]string{true: "the image's file", false: "the release's file"}[d.images.areUsed()])
	}
	return nil
}

func (p *process) confDir() string {
	return cmp.Or(p.Variable("FLINK_CONF_DIR"), cmp.Or(p.Variable("FLINK_HOME"), experiment.FlinkHome)+"/conf")
}

var confNames = []string{conffile.LegacyName, conffile.StandardName}

// confsOf finds the configuration files that a container mounts in a folder.
func (b *builder) confsOf(p *process, folder string) (found []*mountedConf, err error) {
	for _, name := range confNames {
		inside := path.Join(folder, name)
		at, inVolume := p.MountOf(inside)
		if at < 0 {
			continue
		}
		mount := &p.Mounts[at]
		if text, isWritten := mount.Files[inVolume]; isWritten && text.File != nil {
			found = append(found, writtenConf(name, text, p))
		} else if host := p.HostPath(inside); isFile(host) {
			conf := &mountedConf{file: file{layer: setting.File, name: name, path: host}, users: []*process{p}}
			if conf.source, err = b.open(host, conffile.MaxSize); err != nil {
				return nil, err
			}
			conf.replace = append(conf.replace, func(text string) {
				mount.Files = maps.Collect(maps.All(mount.Files))
				mount.Files[inVolume] = workload.TextAt(nil, 0, text)
			})
			found = append(found, conf)
		}
	}
	return found, nil
}

// writtenConf is a file whose text stands in a manifest or a Compose file.
func writtenConf(name string, text workload.Text, user *process) *mountedConf {
	return &mountedConf{file: fileIn(text, name), users: []*process{user}, replace: []func(string){text.Set}}
}

func fileIn(text workload.Text, name string) file {
	return file{layer: setting.File, name: name, path: text.Span().String(), source: given.Text(name, []byte(text.Value())), within: &text}
}

// confsElsewhere finds the other configuration files that the containers mount, or that their init containers may.
func (b *builder) confsElsewhere(taken []*mountedConf) (elsewhere []*mountedConf, err error) {
	d := b.deployment
	var found []*mountedConf
	for _, role := range d.roles() {
		p := d.processes[role]
		for _, mount := range p.Mounts {
			// Another program may call its file config.yaml too, so only one that is mounted by itself counts.
			if slices.Contains(confNames, path.Base(mount.Target)) {
				more, err := b.confsOf(p, path.Dir(mount.Target))
				if err != nil {
					return nil, err
				}
				found = append(found, more...)
			}
		}
	}
	for _, o := range d.applied.OfKind(manifest.ConfigMap) {
		for _, name := range confNames {
			if text := o.Text("data", name); text.Node != nil {
				found = append(found, writtenConf(name, text, d.processes[experiment.JobManager]))
			}
		}
	}
	for _, conf := range found {
		if slices.ContainsFunc(append(taken, elsewhere...), func(other *mountedConf) bool { return other.path == conf.path }) {
			continue
		}
		if conf.folder, err = b.classes.Folder(conffile.Files{conf.name: conf.source.Content}); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(conf.folder.Entries)), b.flink.Catalogue.Has) {
			continue
		}
		conf.isElsewhere, elsewhere = true, append(elsewhere, conf)
	}
	return elsewhere, nil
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
			p.Mounts, mounted = append(p.Mounts, workload.Mount{Mount: mount, Span: f.span()}), true
			b.assume(given.ConfForImage, p.Name, f.path)
		}
	}
	return mounted
}

// askMountedFolder asks Flink which file it reads. The image's own lies beside those that are mounted one by one.
func (b *builder) askMountedFolder(p *process, found []*mountedConf) (conffile.Folder, error) {
	files := conffile.Files{}
	if whole, _ := p.MountOf(p.confDir()); whole < 0 {
		files[b.flink.Release.ConfFile()] = []byte("rest.port: 8081\n") // Only its name counts here.
	}
	for _, conf := range found {
		files[conf.name] = conf.source.Content
	}
	if len(found) == 0 {
		return conffile.Folder{}, nil
	}
	return b.classes.Folder(files)
}

// writtenByEntrypoint are the keys that the entrypoint of Flink's image is known to write, whatever the file says.
var writtenByEntrypoint = []string{"jobmanager.rpc.address", "blob.server.port", "query.server.port"}

// withAddress stands in for an entrypoint that is not run, and would have given the file the address without which Flink does not start.
func (b *builder) withAddress(conf *mountedConf, text string) string {
	_, hasOwn := conf.folder.Entries[rpcAddress]
	if hasOwn || b.deployment.images.areUsed() || conf.folder.Refused || conf.users[0].hasFixedConf() {
		return text
	}
	if longer, err := conffile.Append([]byte(text), conffile.SyntaxOf(conf.name), []conffile.Entry{{Key: rpcAddress, Value: "localhost"}}); err == nil {
		return string(longer)
	}
	return text
}

func (b *builder) addMountedConf(conf *mountedConf) error {
	add := func() error {
		job := b.job
		b.job = conf.users[0].call // Paths in the file are those of its container.
		err := b.addFile(conf.file)
		if b.job = job; err != nil {
			return err
		}
		if conf.folder.Refused && conf.folder.Read == conf.name {
			b.list(conf.input("", "", max(conf.folder.Line, 1)), given.Remark{Effect: given.WillRefuse, Reason: given.Unloadable.Of()})
		}
		last := len(b.setup.Files) - 1
		for _, replace := range conf.replace {
			replace(b.withAddress(conf, b.setup.Files[last].Text))
		}
		b.setup.Files = b.setup.Files[:last]
		return nil
	}
	return b.listFor(b.processesIn(conf.users...), add, func(input given.Input) given.Remark {
		switch edits := slices.IndexFunc(conf.users, (*process).mayEditFiles); {
		case conf.isElsewhere:
			return untested(given.ConfElsewhere.Of())
		case edits >= 0:
			return untested(given.CommandMayEdit.Of(conf.users[edits].Span))
		case !b.deployment.images.areUsed() && slices.Contains(writtenByEntrypoint, input.Key) && !conf.users[0].hasFixedConf():
			return untested(given.EntrypointMayReplace.Of())
		}
		return given.Remark{}
	})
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
