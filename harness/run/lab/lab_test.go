package lab

import (
	"path/filepath"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/provision/dist"
	"flinklab/harness/provision/kit"
	"flinklab/harness/sandbox"
)

// idleRuntime only describes itself.
type idleRuntime struct{ sandbox.Runtime }

func (idleRuntime) Name() string     { return sandbox.Local }
func (idleRuntime) JDK() sandbox.JDK { return sandbox.JDK{} }

func TestARoundWithoutYARNKeepsTheHadoopOfAnEarlierOne(t *testing.T) {
	k := &kit.Kit{Flink: dist.Flink{Label: "1.19.3", Version: semver.MustParse("1.19.3")}, CatalogueFile: filepath.Join(t.TempDir(), "options.json")}
	require.NoError(t, evidence.Folder(filepath.Dir(k.CatalogueFile)).WriteJSON("options.json", []string{}))
	l := &Lab{folder: evidence.Folder(t.TempDir()), secrets: secret.New(), kits: []*kit.Kit{k}, manifest: evidence.Manifest{Format: evidence.Format}}
	l.workshop.Runtime = func() (sandbox.Runtime, error) { return idleRuntime{}, nil }
	for _, k.Addons = range []map[string]kit.Addon{{"YARN": {Name: "hadoop", Version: "3.4.1"}}, {}} {
		require.NoError(t, l.begin(nil))
		saved, err := evidence.Open(l.folder)
		require.NoError(t, err)
		assert.Equal(t, "3.4.1", saved.Manifest.Artefacts[0].Hadoop)
	}
}
