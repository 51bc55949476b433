package learn

import (
	"encoding/json"
	"io/fs"
	"strconv"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/setting"
)

func TestWitnessesAreCarriedOver(t *testing.T) {
	p := &pretended{}
	for _, key := range []string{"same.timeout", "doubled.timeout", "moved.timeout", "gone.timeout"} {
		p.add(key, setting.Duration, "50 s")
	}
	p.add("same.switch", setting.Boolean, "false")
	p.add("stuck.switch", setting.Boolean, "false")
	p.list = func(value func(string) string) string {
		return line("Same.timeout", "n"+value("same.timeout")) + line("Doubled.timeout", "n"+value("doubled.timeout")) +
			line("Old.timeout", "n"+value("moved.timeout")) + line("Gone.timeout", "n"+value("gone.timeout")) +
			line("Same.switch", "b"+value("same.switch")) + line("Stuck.switch", "b"+value("stuck.switch"))
	}
	older, err := p.learn(t)
	require.NoError(t, err)
	require.Greater(t, p.runs, 4)

	p.carried, p.runs = older, 0
	p.list = func(value func(string) string) string {
		millis, _ := strconv.Atoi(value("doubled.timeout"))
		return line("Same.timeout", "n"+value("same.timeout")) + line("Doubled.timeout", "n"+strconv.Itoa(2*millis)) +
			line("New.timeout", "n"+value("moved.timeout")) + line("Same.switch", "b"+value("same.switch")) + line("Stuck.switch", "bfalse")
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	assert.Equal(t, 4, p.runs, "two for the numbers, and two for the switches")
	assert.Equal(t, older["same.timeout"], learnt["same.timeout"])
	assert.Equal(t, older["same.switch"], learnt["same.switch"])
	assert.Equal(t, []string{"flink.New.timeout 1"}, fields(learnt["moved.timeout"]))
	assert.Equal(t, evidence.Learnt{Type: setting.Duration, Scene: "rocksdb"}, learnt["gone.timeout"])
	assert.Equal(t, &evidence.Stray{Field: "Stuck.switch", Given: "true", Held: "false"}, learnt["stuck.switch"].Strayed)
	stray := learnt["doubled.timeout"].Strayed
	require.NotNil(t, stray)
	given, _ := strconv.Atoi(stray.Given)
	assert.Equal(t, strconv.Itoa(2*given), stray.Held)
	assert.Empty(t, learnt["doubled.timeout"].Witnesses)
}

func TestEachBuildStartsFromTheNearestShippedRelease(t *testing.T) {
	digests := map[string]string{}
	files, err := fs.Glob(shipped, "shipped/*")
	require.NoError(t, err)
	for _, file := range files {
		data, err := shipped.ReadFile(file)
		require.NoError(t, err)
		var one Shipped
		require.NoError(t, json.Unmarshal(data, &one), file)
		assert.NotEmpty(t, one.Options["heartbeat.timeout"].Witnesses, file)
		digests[one.Digest] = file
	}
	for version, file := range map[string]string{"1.18.1": "1.19.3", "1.19.0": "1.19.3", "1.20-SNAPSHOT": "1.20.5", "2.0.0": "2.3.0", "3.1.0": "2.3.0"} {
		assert.Equal(t, "shipped/"+file+".json", digests[Nearest(semver.MustParse(version)).Digest], version)
	}
}
