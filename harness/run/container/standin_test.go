package container

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAVolumeNeverHidesWhatTheSandboxNeeds(t *testing.T) {
	for mountPath, want := range map[string]string{
		"/opt/flink/usrlib/": "/opt/flink/usrlib", "/data/a/b": "/data", "/etc/secrets": "/etc/secrets", "data": "/data",
		"/": "", "/opt": "", "/etc": "", "/opt/flink": "", "/opt/flink/lib/a.jar": "", "/opt/flink/x/../bin": "", "/usr/share/a": "",
		"/tmp": "", "/work/a": "", "/opt/kubernetes": "", "/opt/flinklab/jobs": "", "/proc/1": "", "/etc/localtime": "", "/etc/krb5.conf": "",
	} {
		folder, free := folderFor(mountPath)
		assert.Equal(t, want != "", free, mountPath)
		if free {
			assert.Equal(t, want, folder)
		}
	}
}
