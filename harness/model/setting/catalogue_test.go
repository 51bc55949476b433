package setting

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// catalogueOf reads lines of a key and its old names.
func catalogueOf(lines ...string) *Catalogue {
	var options []Option
	for _, line := range lines {
		names := strings.Fields(line)
		options = append(options, Option{Key: names[0], Old: names[1:]})
	}
	return NewCatalogue(options)
}

func someOptions() *Catalogue {
	return catalogueOf(
		"parallelism.default", "pipeline.max-parallelism", "rest.port", "rest.address", "state.backend.type state.backend",
		"taskmanager.numberOfTaskSlots", "taskmanager.host", "taskmanager.slot.timeout", "taskmanager.rpc.port", "taskmanager.data.port",
		"taskmanager.memory.process.size", "taskmanager.memory.flink.size", "taskmanager.memory.managed.size taskmanager.memory.size", "taskmanager.memory.network.max",
		"taskmanager.memory.network.fraction taskmanager.network.memory.fraction", "pekko.ask.timeout akka.ask.timeout",
		"execution.checkpointing.interval", "execution.checkpointing.unaligned.enabled",
		"table.exec.mini-batch.enabled", "table.exec.state.ttl", "table.optimizer.agg-phase-strategy",
	)
}

func TestNearestKnowsUsersSlips(t *testing.T) {
	c := someOptions()
	for want, typed := range map[string]string{
		"taskmanager.numberOfTaskSlots":      "taskmanager.slots taskmanager.numberoftaskslots taskmanager.numTaskSlots TASKMANAGER_NUMBER_OF_TASK_SLOTS",
		"parallelism.default":                "paralelism.default parallelism default.parallelism flink.parallelism.default parallelism-default",
		"taskmanager.memory.process.size":    "task-manager.memory.process.size taskmanager.process.size taskmanager.mem.process.size tm.memory.process.size",
		"execution.checkpointing.interval":   "execution.checkpoint.interval checkpointing.interval execution.checkpointing.intreval",
		"table.exec.mini-batch.enabled":      "table.exec.mini-batch.enable table.exec.minibatch.enabled table.exec.mini.batch.enabled",
		"table.exec.state.ttl":               "table.exec.left-state-ttl table.execution.state.ttl",
		"table.optimizer.agg-phase-strategy": "table.optimiser.agg-phase-strategy",
		"pekko.ask.timeout":                  "akka.ask.timout",
		"sql-gateway.endpoint.rest.port":     "sql-gateway.endpoint.rest.prot",
		"containerized.master.env.TZ":        "containerised.master.env.TZ",
		"metrics.reporter.prom.port":         "metrics.reporters.prom.port",
		// Each of these is close to some key in its letters, but means something else, or could mean several.
		"": "rest.host taskmanager.port taskmanager.memory taskmanager.memory.total.size taskmanager.memory.network.min pipeline.parallelism " +
			"execution.checkpointing.enabled taskmanager.network.netty.transport state.backend.async myapp.rest.port kafka.topic ...",
	} {
		for _, key := range strings.Fields(typed) {
			assert.Equal(t, want, c.Nearest(key), key)
		}
	}
	assert.Empty(t, (*Catalogue)(nil).Nearest("rest.prot"))
}

func TestOneTypoNeverLeadsToAnotherKey(t *testing.T) {
	c := someOptions()
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom(c.Options).Draw(t, "option").Key
		at := rapid.IntRange(0, len(key)-2).Draw(t, "at")
		typed := key[:at] + rapid.SampledFrom([]string{key[at+1:], "q" + key[at:], key[at+1:at+2] + key[at:at+1] + key[at+2:]}).Draw(t, "rest")
		if nearest := c.Nearest(typed); nearest != "" || len(key) > 16 {
			require.Equal(t, key, nearest, typed)
		}
	})
}

func TestSuccessors(t *testing.T) {
	c := NewCatalogue([]Option{
		{Key: "state.backend.local-recovery", Deprecated: true},
		{Key: "execution.state-recovery.from-local", Old: []string{"state.backend.local-recovery"}},
		{Key: "execution.checkpointing.local-backup.enabled", Old: []string{"state.backend.local-recovery"}, Fallbacks: []string{"execution.state-recovery.from-local"}},
	})
	assert.Equal(t, []string{"execution.checkpointing.local-backup.enabled", "execution.state-recovery.from-local"}, c.Successors("state.backend.local-recovery"))
	assert.Empty(t, c.Successors("execution.state-recovery.from-local"), "another option falls back on it, but it is current")
	assert.Empty(t, c.Successors("no.such.key"))
}

func TestOptionsOfOtherPrograms(t *testing.T) {
	c, err := ParseCatalogue([]byte(`[{"key":"historyserver.web.port"},{"key":"sql-client.verbose"},{"key":"jobmanager.archive.fs.dir"}]`))
	require.NoError(t, err)
	for key, program := range map[string]string{
		"historyserver.web.port": "the history server", "sql-client.verbose": "the SQL client",
		"sql-gateway.endpoint.rest.port": "the SQL gateway", "jobmanager.archive.fs.dir": "", "env.java.home": "",
	} {
		option, known := c.Lookup(key)
		assert.True(t, known && c.Has(key), key)
		assert.Equal(t, program, option.Program, key)
	}
	assert.False(t, c.Has("sql-gateway.endpoint.rest.prot"))
}

func TestRemovedKeys(t *testing.T) {
	// of is a catalogue that is recognised as one of this series.
	of := func(name string, lines ...string) *Catalogue {
		for _, s := range history() {
			lines = append(lines, s.added...)
			if s.name == name {
				break
			}
		}
		return catalogueOf(lines...)
	}
	const transport = "taskmanager.network.netty.transport"
	for _, c := range []struct {
		catalogue              *Catalogue
		key, last, replacement string
	}{
		{of("2.3"), transport, "1.20", ""},
		{of("2.0"), transport, "1.20", ""},
		{of("2.3", transport), transport, "", ""},
		{of("1.19"), "execution.async-state.buffer-size", "", ""}, // it came later, and went with 2.0
		{of("1.19"), "mesos.master", "1.13", ""},
		{of("1.19"), "taskmanager.memory.preallocate", "1.9", ""},
		{of("2.3", "table.exec.rank.topn-cache-size"), "table.exec.topn-cache-size", "1.20", "table.exec.rank.topn-cache-size"},
		{of("1.19"), "metrics.reporter.push.class", "1.16", "metrics.reporter.push.factory.class"},
		{of("1.19"), "metrics.reporter.push.factory.class", "", ""},
		{of("2.3"), "no.such.key", "", ""},
		{nil, transport, "", ""},
	} {
		last, removed := c.catalogue.Removed(c.key)
		assert.Equal(t, []any{c.last, c.last != "", c.replacement}, []any{last, removed, c.catalogue.Replacement(c.key)}, c.key)
	}
}

func TestOnlyWhatAConfigurationCanHoldIsSettable(t *testing.T) {
	for _, c := range []struct {
		key, class string
		settable   bool
	}{
		{"parallelism.default", "configuration.CoreOptions", true},
		{"scheduler-mode", "configuration.JobManagerOptions", true},
		{"metrics.reporters", "configuration.MetricOptions", true},
		{"flink.hadoop.<key>", "yarn.configuration.YarnConfigOptions", true},
		{"$internal.pipeline.job-id", "configuration.PipelineOptionsInternal", false},
		{"factory.class", "configuration.MetricOptions", false},
		{"enabled", "configuration.SecurityOptions", false},
		{"chainEnd", "streaming.api.graph.StreamConfig", false},
		{"max-attempts", "table.api.config.LookupJoinHintOptions", false},
		{"sink.parallelism", "connector.file.table.FileSystemConnectorOptions", false},
	} {
		assert.Equal(t, c.settable, Option{Key: c.key, Class: "org.apache.flink." + c.class}.IsSettable(), c.key)
	}
}
