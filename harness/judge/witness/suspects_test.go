package witness

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/model/experiment"
)

func TestSuspectsComeFromTheMessageOrTheStack(t *testing.T) {
	values := []experiment.Value{
		{Key: "parallelism.default", Text: "4"}, {Key: "taskmanager.numberOfTaskSlots", Text: "4"}, {Key: "pipeline.name", Text: "orders"},
		{Key: "state.backend", Text: "rocksdb"}, {Key: "state.backend.incremental", Text: "true"}, {Key: "env.java.opts.all", Text: `-Xss1m -Dname="a b"`},
	}
	trace := &Trace{lookups: map[string][]Event{
		"pipeline.name":             {{Kind: "read", Key: "pipeline.name", By: "flink.Client.run"}},
		"state.backend.incremental": {{Kind: "read", Key: "state.backend.incremental", By: "flink.Backend.configure"}},
	}}
	for want, cause := range map[string]Cause{
		"parallelism.default":       {Root: "The parallelism (4) is too high", frames: []string{"flink.Client.run(Client.java:1)"}},
		"state.backend.incremental": {Root: "It failed after 4 tries", frames: []string{"flink.Backend.check(Backend.java:1)", "flink.Client.run(Client.java:1)"}},
		"pipeline.name":             {Root: "No reorders", frames: []string{"flink.Other.check(Other.java:1)", "flink.Client.run(Client.java:1)"}},
		"env.java.opts.all":         {Root: "ClassNotFoundException: b"},
		"state.backend":             {Messages: "ClassCastException"},
	} {
		assert.Equal(t, []string{want}, cause.Suspects(values, trace, nil), cause.Root)
	}
	assert.Empty(t, Cause{Root: "It failed", frames: []string{"flink.Other.check(Other.java:1)"}}.Suspects(values, trace, nil))
}

func TestWhoRefused(t *testing.T) {
	assert.Equal(t, "the API server", Cause{Root: "the API server refused FlinkDeployment/a: no"}.By())
	assert.Equal(t, "Flink", Cause{Root: "IOException: the operator refused it"}.By())
}
