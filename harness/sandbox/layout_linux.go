package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

var errForbidden = errors.New("not permitted")

// shown is what a local sandbox sees of the host, besides most of /etc.
// The JVM finds its CPU and memory limits under /sys.
var shown = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
	"/sys/fs/cgroup", "/sys/devices/system/cpu", "/sys/kernel/mm",
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
}

// hiddenInEtc would change what Flink's scripts do, or where names are looked up.
var hiddenInEtc = []string{"hadoop", "hbase", "resolv.conf"}

// ownInEtc stand in for the host's files.
var ownInEtc = map[string]string{
	"hostname":      "localhost\n",
	"hosts":         "127.0.0.1 localhost\n::1 ip6-localhost\n",
	"passwd":        passwd,
	"group":         "root:x:0:\nnogroup:x:65534:\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}

var deviceLinks = map[string]string{
	"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
}

// layout is what PID 1 needs to set up the sandbox's file system.
type layout struct {
	Scratch string
	Mounts  []Mount
}

func (l layout) root() string { return l.Scratch + "/root" }

func (l layout) build() error {
	unix.Umask(0o022)
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"make a new root", l.makeRoot},
		{"name the host", func() error { return unix.Sethostname([]byte("localhost")) }},
		{"bring up loopback", raiseLoopback},
		{"show the system", l.showSystem},
		{"show /etc", l.showEtc},
		{"show the mounts", l.showMounts},
		{"mount /proc", l.mountProc},
		{"enter the new root", l.enter},
		{"make room for the empty folders", l.eachEmptyFolder(makeMountPoint)},
		{"make it read-only", seal},
		{"mount the empty folders", l.eachEmptyFolder(func(path string) error { return mountFresh("tmpfs", path, emptyFolderOptions) })},
	} {
		if err := step.do(); err != nil {
			// A path that cannot be read is the user's problem; a bare errno is the host's policy.
			if _, aboutPath := errors.AsType[*fs.PathError](err); !aboutPath && errors.Is(err, fs.ErrPermission) {
				err = errForbidden
			}
			return fmt.Errorf("%s: %w", step.what, err)
		}
	}
	return nil
}

func (l layout) makeRoot() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	return mountFresh("tmpfs", l.root(), "mode=0755")
}

func mountFresh(kind, target, options string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return unix.Mount(kind, target, kind, unix.MS_NOSUID|unix.MS_NODEV, options)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

func (l layout) showSystem() error {
	for _, name := range shown {
		if err := l.show(name, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for name, target := range deviceLinks {
		if err := os.Symlink(target, l.root()+"/dev/"+name); err != nil {
			return err
		}
	}
	return mountFresh("tmpfs", l.root()+"/dev/shm", "size=64m")
}

// showEtc goes entry by entry, so that what is hidden is absent. It leaves out what not everyone
// may read, such as /etc/shadow, which a sandbox started by root could otherwise open.
func (l layout) showEtc() error {
	entries, err := os.ReadDir("/etc")
	err = cmp.Or(err, os.Mkdir(l.root()+"/etc", 0o755))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || info.Mode()&0o004 == 0 || ownInEtc[entry.Name()] != "" || slices.Contains(hiddenInEtc, entry.Name()) {
			continue
		}
		name := "/etc/" + entry.Name()
		if err := l.show(name, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for name, content := range ownInEtc {
		if err := os.WriteFile(l.root()+"/etc/"+name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (l layout) showMounts() error {
	scratch := []Mount{{Host: l.Scratch + Work, Path: Work}, {Host: l.Scratch + tmp, Path: tmp}}
	for _, mount := range slices.Concat(l.Mounts, scratch) {
		if mount.Empty {
			continue
		}
		show := l.show
		if slices.ContainsFunc(l.Mounts, func(other Mount) bool { return filepath.Dir(other.Path) == mount.Path }) {
			show = l.showEntries
		}
		if err := show(mount.Host, mount.Path); err != nil {
			return err
		}
	}
	return nil
}

// showEntries shows a folder entry by entry, so that a mount point can be made in it without a change to the host.
func (l layout) showEntries(host, inside string) error {
	entries, err := os.ReadDir(host)
	for _, entry := range entries {
		err = cmp.Or(err, l.show(filepath.Join(host, entry.Name()), filepath.Join(inside, entry.Name())))
	}
	return err
}

// eachEmptyFolder is for the steps in the new root, where a link on the way cannot lead to the host.
func (l layout) eachEmptyFolder(do func(path string) error) func() error {
	return func() error {
		for _, mount := range l.Mounts {
			if !mount.Empty {
				continue
			}
			if err := do(mount.Path); err != nil {
				return err
			}
		}
		return nil
	}
}

func makeMountPoint(path string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSymlink {
		_ = os.Remove(path) // it is a copy of a link in /etc, and MkdirAll reports it if it stays
	}
	return os.MkdirAll(path, 0o755)
}

// show makes a host's file, folder or link appear in the new root.
func (l layout) show(host, inside string) error {
	target := l.root() + inside
	info, err := os.Lstat(host)
	err = cmp.Or(err, os.MkdirAll(filepath.Dir(target), 0o755))
	if err != nil {
		return err
	}
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		destination, err := os.Readlink(host)
		if err != nil {
			return err
		}
		return os.Symlink(destination, target)
	case fs.ModeDir:
		err = os.Mkdir(target, 0o755)
	default:
		err = os.WriteFile(target, nil, 0o644)
	}
	if err != nil {
		return err
	}
	if err := unix.Mount(host, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return &fs.PathError{Op: "bind", Path: host, Err: err}
	}
	return nil
}

func (l layout) mountProc() error {
	if err := mountFresh("proc", l.root()+"/proc", ""); err != nil {
		return err
	}
	// In a user namespace of its own, a command would have capabilities again.
	return os.WriteFile(l.root()+"/proc/sys/user/max_user_namespaces", []byte("0"), 0)
}

func (l layout) enter() error {
	if err := unix.Chdir(l.root()); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	return cmp.Or(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/"))
}

// seal makes every mount read-only but the scratch space. It goes one by one, because only
// Linux 5.12 and later can do a whole tree.
func seal() error {
	mounts, err := mountinfo.GetMounts(func(mount *mountinfo.Info) (skip, stop bool) {
		return slices.Contains([]string{Work, tmp, "/dev/shm"}, mount.Mountpoint), false
	})
	if err != nil {
		return err
	}
	for _, mount := range mounts {
		var state unix.Statfs_t
		err := unix.Statfs(mount.Mountpoint, &state)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || state.Flags&unix.ST_RDONLY != 0 {
			continue // It is read-only now, or no command can reach it.
		}
		// The kernel refuses to lift a restriction that the host has set.
		kept := uintptr(state.Flags) & (unix.MS_NODEV | unix.MS_NOEXEC)
		err = cmp.Or(err, unix.Mount("", mount.Mountpoint, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|unix.MS_NOSUID|kept, ""))
		if err != nil {
			return &fs.PathError{Op: "remount", Path: mount.Mountpoint, Err: err}
		}
	}
	return nil
}
