package learn

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// pretended stands in for a Flink whose fields the test chooses, so that it can hold the traps that learning has to get past.
type pretended struct {
	options []setting.Option
	// list gives the lines of a run, in which value tells each option's canonical value.
	list func(value func(key string) string) string
	fail func(value func(key string) string) Result
	runs int
	// carried is what was learnt of another build.
	carried map[string]evidence.Learnt
}

func (p *pretended) add(key string, kind setting.Type, byDefault string, choices ...string) {
	p.options = append(p.options, setting.Option{Key: key, Type: kind, Default: &byDefault, Choices: choices})
}

func (p *pretended) learn(t *testing.T) (map[string]evidence.Learnt, error) {
	t.Helper()
	catalogue, learnt := setting.NewCatalogue(p.options), map[string]evidence.Learnt{}
	var trials []Trial
	for _, option := range catalogue.Options {
		trial, canLearn := NewTrial(option)
		require.True(t, canLearn, option.Key)
		trial.Carried = p.carried[option.Key].Witnesses
		trials = append(trials, trial)
	}
	run := func(_ context.Context, setups []experiment.Setup) (results []Result, _ error) {
		for _, setup := range setups {
			p.runs++
			require.Less(t, p.runs, 200, "learning does not end")
			value := func(key string) string {
				option, _ := catalogue.Lookup(key)
				if at := slices.IndexFunc(setup.Values, func(v experiment.Value) bool { return v.Key == key }); at >= 0 {
					return option.Canonical(setup.Values[at].Text)
				}
				return option.Canonical(*option.Default)
			}
			result := Result{}
			if p.fail != nil {
				result = p.fail(value)
			}
			if result.Failure == "" {
				result.Lines = ParseListing(p.list(value))
			}
			results = append(results, result)
		}
		return results, nil
	}
	err := Learner{Catalogue: catalogue, Run: run, Learnt: func(key string, one evidence.Learnt) { learnt[key] = one }}.Learn(t.Context(), trials)
	return learnt, err
}

func line(field, value string) string { return "jobmanager-1\tflink." + field + "\t" + value + "\n" }

func fields(learnt evidence.Learnt) (names []string) {
	for _, w := range learnt.Witnesses {
		names = append(names, w.Field+" "+w.Factor)
	}
	return names
}

func TestANumberIsFoundInAnyUnit(t *testing.T) {
	p := &pretended{}
	p.add("beat.timeout", setting.Duration, "50 s")
	p.add("native.threads", setting.Integer, "2")
	p.add("frame.size", setting.Text, "10485760b")
	p.list = func(value func(string) string) string {
		millis, _ := strconv.Atoi(value("beat.timeout"))
		bytes, _ := setting.Bytes(value("frame.size"))
		return line("Monitor.timeoutMs", fmt.Sprint("n", millis)) + line("Timer.timeout", fmt.Sprint("n", -millis*1e6)) +
			line("Monitor.timeoutSeconds", fmt.Sprint("n", millis/1000)) + line("Frame.size", fmt.Sprint("n", bytes)) +
			// These have the value, but beside another one, or under a name that has nothing to do with it.
			line("Any.timeout", fmt.Sprint("n", millis)) + line("Any.timeout", "n7") + line("Task.period", fmt.Sprint("n", millis))
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	assert.Equal(t, []string{"flink.Monitor.timeoutMs 1", "flink.Monitor.timeoutSeconds 1/1000", "flink.Timer.timeout -1000000"}, fields(learnt["beat.timeout"]))
	assert.Equal(t, []string{"flink.Frame.size 1"}, fields(learnt["frame.size"]))
	assert.Equal(t, setting.Memory, learnt["frame.size"].Type)
	assert.Contains(t, learnt, "native.threads")
	assert.Empty(t, learnt["native.threads"].Witnesses)
	assert.Equal(t, 2, p.runs)
}

func TestWhatALowerBoundHasRaisedIsNoWitness(t *testing.T) {
	p := &pretended{}
	p.add("pool.size-min", setting.Integer, "1")
	p.list = func(value func(string) string) string {
		return line("Pool.size", "n"+value("pool.size-min")) + line("Settings.minSize", "n"+value("pool.size-min"))
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	assert.Equal(t, []string{"flink.Settings.minSize 1"}, fields(learnt["pool.size-min"]))
}

func TestASmallNumberThatMatchesByChanceIsNoWitness(t *testing.T) {
	for key, field := range map[string]string{"fetch.retries": "Cache.segmentShift", "request.max-interval": "Summary.bytes/max~", "slots.max": "Summary.bytes/max~"} {
		p := &pretended{}
		p.add(key, setting.Integer, "5")
		p.list = func(value func(string) string) string {
			if p.runs > 2 {
				return line(field, "n31")
			}
			return line(field, "n"+value(key))
		}
		learnt, err := p.learn(t)
		require.NoError(t, err)
		assert.Empty(t, learnt[key].Witnesses, key)
	}
}

func TestEachOfManySwitchesGetsItsOwnField(t *testing.T) {
	const count = 60
	name := func(i int) string { return fmt.Sprintf("%c%cflag", 'a'+i%26, 'a'+i/26) }
	p, noise := &pretended{}, rand.New(rand.NewPCG(1, 2))
	for i := range count {
		p.add("feature."+name(i), setting.Boolean, "false")
	}
	p.list = func(value func(string) string) (text string) {
		for i := range count {
			isOn := func(n int) bool { return value("feature."+name(n%count)) == "true" }
			if i%2 == 0 {
				text += line("Holder.no"+strings.ToUpper(name(i)), fmt.Sprint("b", !isOn(i)))
			}
			// One is made of two other switches, and one is noise.
			text += line("Both."+name(i), fmt.Sprint("b", isOn(i+1) && isOn(i+2))) + line("Noise."+name(i)+"~", fmt.Sprint("b", noise.IntN(2) == 0))
		}
		return text
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	for i := range count {
		var want []evidence.Witness
		if i%2 == 0 {
			want = []evidence.Witness{{Role: "jobmanager", Field: "flink.Holder.no" + strings.ToUpper(name(i)), Means: map[string]string{"true": "false", "false": "true"}}}
		}
		assert.ElementsMatch(t, want, learnt["feature."+name(i)].Witnesses, name(i))
	}
	assert.Less(t, p.runs, 24)
}

func TestWhatOnlyResultsFromASwitchIsNoWitness(t *testing.T) {
	p := &pretended{}
	p.add("some.auto-scaling.enabled", setting.Boolean, "true")
	p.list = func(value func(string) string) string {
		on := "b" + value("some.auto-scaling.enabled")
		return line("Graph.autoScalingEnabled", on) + line("Vertex.scalingDone", on) + line("Vertex.dynamic", on)
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	assert.Equal(t, []string{"flink.Graph.autoScalingEnabled "}, fields(learnt["some.auto-scaling.enabled"]))
}

func TestASwitchIsFoundAsAMemberOfASet(t *testing.T) {
	p := &pretended{}
	p.add("metrics.bytes-read", setting.Boolean, "false")
	p.list = func(value func(string) string) string {
		return line("Metrics.tickers", map[string]string{"true": "sBYTES_READ STALLS", "false": "sSTALLS"}[value("metrics.bytes-read")])
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	require.Len(t, learnt["metrics.bytes-read"].Witnesses, 1)
	snapshot := Keep(ParseListing(line("Metrics.tickers", "sBYTES_READ made0up")), learnt, nil)
	assert.Equal(t, []evidence.FieldValue{{Key: "metrics.bytes-read", Field: "Metrics.tickers", Process: "jobmanager-1", Kind: evidence.Switch, Value: "true"}}, snapshot.Values)
}

func TestAConstantNeedsAValueForEachChoice(t *testing.T) {
	p := &pretended{}
	p.add("cleanup.retention", setting.Enum, "NONE", "NONE", "KEEP", "DELETE")
	p.list = func(value func(string) string) string {
		choice := value("cleanup.retention")
		return line("Same.name", "c"+choice) + line("Other.retention", "cPOLICY_"+choice) + line("Coarse.retention", fmt.Sprint("b", choice == "KEEP")) +
			line("Same.retention", "c"+choice)
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	assert.Equal(t, []evidence.Witness{
		{Role: "jobmanager", Field: "flink.Other.retention", Means: map[string]string{"POLICY_NONE": "NONE", "POLICY_KEEP": "KEEP", "POLICY_DELETE": "DELETE"}},
		{Role: "jobmanager", Field: "flink.Same.retention"},
	}, learnt["cleanup.retention"].Witnesses)
}

func TestAnOptionThatBreaksTheJobIsSetAside(t *testing.T) {
	for name, failure := range map[string]Result{
		"named":   {Failure: "pool.size3 is too large", Refused: true},
		"unnamed": {Failure: "out of range", Refused: true},
		"hanging": {Failure: "waited 30s"},
	} {
		t.Run(name, func(t *testing.T) {
			p := &pretended{}
			for i := range 8 {
				p.add(fmt.Sprint("pool.size", i), setting.Integer, "1000")
			}
			p.list = func(value func(string) string) string { return line("Pool.size", "n"+value("pool.size5")) }
			p.fail = func(value func(string) string) Result {
				if value("pool.size3") == "1000" {
					return Result{}
				}
				return failure
			}
			learnt, err := p.learn(t)
			require.NoError(t, err)
			require.Len(t, learnt, 8)
			for key, one := range learnt {
				assert.Equal(t, key == "pool.size3", one.Broke != "", key)
				assert.Equal(t, key == "pool.size5", len(one.Witnesses) > 0, key)
			}
		})
	}
}

func TestNoOptionIsBlamedForAJobThatNeverRuns(t *testing.T) {
	p := &pretended{fail: func(func(string) string) Result { return Result{Failure: "no class"} }}
	p.add("beat.timeout", setting.Duration, "50 s")
	learnt, err := p.learn(t)
	require.ErrorContains(t, err, "does not run: no class")
	assert.Empty(t, learnt)
}

func TestMarkersFitTheirOptions(t *testing.T) {
	data, err := os.ReadFile("../../../testdata/explanations/usage/catalogue/1.19.3.json")
	require.NoError(t, err)
	catalogue, err := setting.ParseCatalogue(data)
	require.NoError(t, err)
	tried := 0
	for _, option := range catalogue.Options {
		if trial, canLearn := NewTrial(option); canLearn {
			tried++
			assert.NotEqual(t, trial.Value(0), trial.Value(1), option.Key)
			assert.True(t, option.Takes(trial.Value(0)) && option.Takes(trial.Value(9)), "%s: %s", option.Key, trial.Value(0))
		}
	}
	assert.Greater(t, tried, 400)
}

func TestATextThatNoLayerGaveStaysInTheSandbox(t *testing.T) {
	learnt := map[string]evidence.Learnt{"some.dir": {Type: setting.Text, Witnesses: []evidence.Witness{{Role: "jobmanager", Field: "flink.Store.dir"}}}}
	listing := line("Store.dir", "tfile:/given") + line("Store.dir", "ts3://key:made0up@bucket") + line("Store.other", "tmade0up") + "taskmanager-1\tflink.Store.dir\ttfile:/given\n"
	snapshot := Keep(ParseListing(listing), learnt, func(string) []string { return []string{"file:///given"} })
	assert.Equal(t, []evidence.FieldValue{
		{Key: "some.dir", Field: "Store.dir", Process: "jobmanager-1", Kind: evidence.Text, Value: "file:///given"},
		{Key: "some.dir", Field: "Store.dir", Process: "jobmanager-1", Kind: evidence.Text},
	}, snapshot.Values)
}

func TestAPlanIsListedWithoutItsConfiguration(t *testing.T) {
	lines := PlanLines(`{"nodes": [{"type": "join", "state": [{"ttl": "5 ms"}, {"ttl": "5 ms"}], "configuration": {"size": "7"}}]}`)
	assert.Equal(t, []Line{
		{Process: "plan", Field: "join/type", Kind: evidence.Text, Value: "join"},
		{Process: "plan", Field: "join/state/ttl", Kind: evidence.Number, Value: "5"},
	}, lines)
}

func TestTheSwitchOfAFeatureThatAnOptionTurnsOffIsNoWitness(t *testing.T) {
	inverted := map[string]string{"FALSE": "true", "TRUE": "false"}
	assert.Empty(t, prune("a.batch-backend.enabled", []evidence.Witness{{Field: "x.Settings.changelogBackendEnabled", Means: inverted}}))
	assert.Len(t, prune("a.batch-backend.enabled", []evidence.Witness{{Field: "x.Settings.batchBackendDisabled", Means: inverted}}), 1)
}

func TestAClassOrTheClientIsAWitnessOnlyWhereNoValueInTheClusterIs(t *testing.T) {
	p := &pretended{}
	for _, key := range []string{"some.merging.enabled", "some.compression.enabled", "some.join-reorder-enabled"} {
		p.add(key, setting.Boolean, "false")
	}
	p.add("ask.timeout", setting.Duration, "10 s")
	p.add("retry.delay", setting.Duration, "3 s")
	p.list = func(value func(string) string) string {
		class := func(key, on string) string { return map[string]string{"true": "c" + on, "false": "cPlain"}[value(key)] }
		return line("Task.storage/(type)", class("some.merging.enabled", "MergingStorage")) +
			line("Task.codec/(type)", class("some.compression.enabled", "Compressor")) + line("Task.compression", "b"+value("some.compression.enabled")) +
			line("Task.joinCollector~/emitted~", "b"+value("some.join-reorder-enabled")) + line("Rpc.timeout", "n"+value("ask.timeout")) +
			"client-1\tflink.Rest.timeout\tn" + value("ask.timeout") + "\nclient-1\tflink.Rest.delay\tn" + value("retry.delay") + "\n"
	}
	learnt, err := p.learn(t)
	require.NoError(t, err)
	assert.Equal(t, []string{"flink.Task.storage/(type) "}, fields(learnt["some.merging.enabled"]))
	assert.Equal(t, []string{"flink.Task.compression "}, fields(learnt["some.compression.enabled"]))
	assert.Empty(t, learnt["some.join-reorder-enabled"].Witnesses)
	assert.Equal(t, []string{"flink.Rpc.timeout 1"}, fields(learnt["ask.timeout"]))
	assert.Equal(t, []string{"flink.Rest.delay 1"}, fields(learnt["retry.delay"]))
}
