package sandbox

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (s *localSandbox) place() string { return s.scratch.dir }
func (s *localSandbox) kill() error   { return s.init.Kill() }

func TestRefusalNamesTheSetting(t *testing.T) {
	for _, host := range []struct{ file, value, fix string }{
		{"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "kernel.apparmor_restrict_unprivileged_userns=0"},
		{"/proc/sys/kernel/unprivileged_userns_clone", "0\n", "kernel.unprivileged_userns_clone=1"},
		{"/proc/sys/user/max_user_namespaces", "0\n", "user.max_user_namespaces=15000"},
		{"/proc/sys/user/max_user_namespaces", "100\n", "runs in a container"},
	} {
		err := refusal("not permitted", func(name string) ([]byte, error) {
			if name != host.file {
				return nil, fs.ErrNotExist
			}
			return []byte(host.value), nil
		})
		assert.ErrorContains(t, err, host.fix)
	}
}
