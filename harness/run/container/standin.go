package container

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

// A sandbox has no privilege to mount anything. So it starts with a writable folder wherever a volume will be wanted,
// and each volume is copied there. Only the folders of Flink's own are kept apart for each container.

// LogDir takes the copy of its log that a process writes beside its output.
const LogDir = cluster.PlatformDir + "/log"

var (
	besideInstallation = regexp.MustCompile(`^` + kit.FlinkHome + `/([^/]+)`)
	fileInEtc          = regexp.MustCompile(`^/etc/(hosts|hostname|passwd|group|localtime|timezone|machine-id|os-release|profile|environment|.*\..*)$`)
)

// folderFor is the writable folder that a mount needs. It reports false for a path that the sandbox needs for itself.
func folderFor(target string) (string, bool) {
	target = path.Join("/", target)
	if match := besideInstallation.FindStringSubmatch(target); match != nil {
		return match[0], !slices.Contains([]string{"bin", "lib", "opt", "plugins"}, match[1]) && path.Ext(match[1]) == ""
	}
	folder, free := standin.LinkFolder(target + "/")
	return folder, free && !fileInEtc.MatchString(folder) && path.Ext(folder) == "" && !slices.Contains([]string{sandbox.Work, "/tmp", "/opt/kubernetes"}, folder)
}

// withoutEntrypoint gives the release's own script for a word that the entrypoint of Flink's image takes.
func withoutEntrypoint(words []string) []string {
	if len(words) == 0 {
		return nil
	}
	if program, isDaemon := cmdline.ImageCommands[words[0]]; isDaemon {
		return append([]string{kit.FlinkHome + "/bin/" + string(program), "start-foreground"}, words[1:]...)
	}
	return words
}

// copyScript takes a source, a target and a mode for each volume. A read-only target holds what an earlier container got there.
// The processes have no capability, so a file's mode binds them too.
const copyScript = `while (($#)); do
  if [[ -d $1 ]]; then folder=$2; else folder=${2%/*}; fi
  mkdir -p "$folder" 2>/dev/null
  if [[ -w $folder ]]; then cp -RfT "$1" "$2" && chmod -R "$3" "$2" || exit; fi
  shift 3
done`

func (c *Container) createInSandbox() error {
	r := c.runner
	r.filling.Lock()
	r.created++
	ownHome := fmt.Sprintf("%s/containers/%d", cluster.PlatformDir, r.created)
	r.filling.Unlock()

	c.box = r.box
	c.image = sandbox.Image{Entrypoint: []string{standin.Entrypoint}, Dir: kit.FlinkHome, Env: []string{"FLINK_CONF_DIR=" + ownHome + "/conf", "FLINK_LOG_DIR=" + LogDir}}
	c.own = []string{
		"JAVA_HOME=" + cluster.JavaHome, "FLINK_HOME=" + kit.FlinkHome, "PATH=" + kit.FlinkHome + "/bin:" + cluster.JavaHome + "/bin:/usr/local/bin:/usr/bin:/bin",
	}
	c.noteVariables()

	mounts := slices.Concat(c.spec.Mounts, c.jarMounts())
	if !slices.ContainsFunc(mounts, func(mount experiment.Mount) bool { return path.Clean(mount.Target) == kit.FlinkHome+"/conf" }) {
		mounts = append(mounts, experiment.Mount{Volume: "the release's conf", Host: filepath.Join(r.recipe.Kit.Flink.Home, "conf"), Target: kit.FlinkHome + "/conf"})
	}
	// A deeper mount lies over the one that holds it.
	slices.SortStableFunc(mounts, func(a, b experiment.Mount) int { return cmp.Compare(len(a.Target), len(b.Target)) })
	sources, err := r.fill(r.box, mounts)
	if err != nil {
		return err
	}
	var copies, readOnly, copiesBack []string
	for i, mount := range mounts {
		target := path.Join("/", mount.Target)
		folder, _ := folderFor(target)
		isFlinks := slices.Contains([]string{"conf", "lib", "usrlib"}, strings.TrimPrefix(folder, kit.FlinkHome+"/"))
		if isFlinks {
			copies = append(copies, sources[i], ownHome+strings.TrimPrefix(target, kit.FlinkHome), "u+w")
		}
		switch isShared := slices.Contains(r.recipe.Folders, folder) || strings.HasPrefix(target, "/tmp/"); {
		case isShared && mount.ReadOnly:
			readOnly = append([]string{sources[i], target, "a-w"}, readOnly...)
		case isShared:
			copies, copiesBack = append(copies, sources[i], target, "u+w"), append(copiesBack, target, sources[i], "u+w")
		case !isFlinks:
			r.Note("nothing was mounted at %s, which the sandbox needs for itself", target)
		}
	}
	c.end = func() error { return r.Shell(copyScript, copiesBack...) }
	r.filling.Lock()
	defer r.filling.Unlock()
	if slices.ContainsFunc(copies, func(name string) bool { return isWithin(name, ownHome+"/lib") || isWithin(name, ownHome+"/usrlib") }) {
		// Flink looks for usrlib beside its lib folder.
		c.image.Env = append(c.image.Env, "FLINK_LIB_DIR="+ownHome+"/lib")
		if err := r.Shell(`mkdir -p "$2" && ln -s "$1"/* "$2"`, kit.FlinkHome+"/lib", ownHome+"/lib"); err != nil {
			return err
		}
	}
	return r.Shell(copyScript, append(copies, readOnly...)...)
}

func (c *Container) noteVariables() {
	for _, pair := range c.spec.Env {
		name, value, _ := strings.Cut(pair, "=")
		if own := sandbox.ValueOf(name, c.own); own != "" && own != value {
			c.runner.Note("the sandbox has its own %s, in place of the container's", name)
		}
		if standin.IsForEntrypoint(name) && c.runner.recipe.Setup.Deployment.Tool == "" { // A user's own files have such a line already.
			c.runner.Note("%s is for the image's entrypoint, which was not run", name)
		}
	}
}
