package learn

import (
	"maps"
	"regexp"
	"slices"

	"flinklab/harness/analysis/harmless"
	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Scene is a test job with some features switched on, so that the objects which hold those features' options exist.
type Scene struct {
	Name     string
	Job      experiment.TestJob
	Exercise experiment.Exercise
	// Fixed is what the file sets for it.
	Fixed map[string]string
	// OnlyInMode is set where what it needs is known to work only in Mode.
	OnlyInMode bool
	// keys matches the options that are learnt in it.
	keys *regexp.Regexp
}

func with(base map[string]string, more map[string]string) map[string]string {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

// roomy leaves space for parts of the memory that markers make up to twice as large.
var roomy = map[string]string{"taskmanager.memory.process.size": "3g", "jobmanager.memory.process.size": "2g"}

var checkpointed = with(roomy, map[string]string{
	"execution.checkpointing.interval": "300ms", "state.checkpoints.dir": "file:///tmp/checkpoints", "restart-strategy.type": "fixed-delay",
})

// Scenes lists every scene. An option is learnt in the first that is meant for it.
var Scenes = []Scene{
	{Name: "table", Job: experiment.SQLJob, Exercise: experiment.Wide, keys: regexp.MustCompile(`^table\.`), Fixed: with(roomy, map[string]string{
		"table.exec.mini-batch.enabled": "true", "table.exec.mini-batch.allow-latency": "1s", "table.exec.mini-batch.size": "100",
	})},
	{
		Name: "bounded", Job: experiment.StreamJob, Exercise: experiment.Bounded,
		keys: regexp.MustCompile(`^(execution\.(batch|sorted-inputs)|slow-task-detector|restart-strategy\.failure-rate|taskmanager\.runtime)`),
		Fixed: with(roomy, map[string]string{
			"execution.runtime-mode": "batch", "restart-strategy.type": "failure-rate", "execution.batch.speculative.enabled": "true",
			"execution.batch.adaptive.auto-parallelism.max-parallelism": "16", "execution.batch.adaptive.auto-parallelism.default-source-parallelism": "1",
		}),
	},
	{
		Name: "adaptive", Job: experiment.StreamJob, Exercise: experiment.Wide,
		keys: regexp.MustCompile(`adaptive-scheduler\.|^restart-strategy\.exponential-delay|^dstl\.|changelog\.|^web\.rescale|^rest\.flamegraph|^cleanup-strategy\.fixed-delay|^taskmanager\.debug\.memory`),
		Fixed: with(checkpointed, map[string]string{
			"jobmanager.scheduler": "Adaptive", "restart-strategy.type": "exponential-delay",
			"state.backend.changelog.enabled": "true", "state.backend.changelog.storage": "filesystem", "dstl.dfs.base-path": "file:///tmp/changelog",
			"rest.flamegraph.enabled": "true", "cleanup-strategy.type": "fixed-delay", "taskmanager.debug.memory.log": "true",
		}),
	},
	{
		Name: "secure", Job: experiment.StreamJob, Exercise: experiment.Wide, OnlyInMode: true,
		keys: regexp.MustCompile(`^high-availability\.zookeeper\.|^security\.ssl\.internal\.|\.file-merging\.|-result-store\.`),
		Fixed: with(checkpointed, map[string]string{
			"state.backend.type": "rocksdb", "execution.checkpointing.file-merging.enabled": "true",
			"high-availability.type": "zookeeper", "high-availability.zookeeper.quorum": standin.ZooKeeper, "high-availability.storageDir": "file:///tmp/ha",
			"security.ssl.internal.enabled": "true", "security.ssl.algorithms": "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
			"security.ssl.internal.keystore": standin.KeyStore, "security.ssl.internal.truststore": standin.KeyStore,
			"security.ssl.internal.keystore-password": standin.KeyPassword, "security.ssl.internal.key-password": standin.KeyPassword,
			"security.ssl.internal.truststore-password": standin.KeyPassword,
		}),
	},
	{Name: "forst", Job: experiment.StreamJob, Exercise: experiment.Wide, keys: regexp.MustCompile(`^state\.backend\.forst`), Fixed: with(checkpointed, map[string]string{"state.backend.type": "forst"})},
	{Name: "rocksdb", Job: experiment.StreamJob, Exercise: experiment.Wide, Fixed: with(checkpointed, map[string]string{"state.backend.type": "rocksdb"})},
}

// sceneFor finds an option's scene. A switch that turns a scene's feature on is learnt in the last, where it is free to be off.
func sceneFor(option setting.Option) *Scene {
	at := slices.IndexFunc(Scenes[:len(Scenes)-1], func(s Scene) bool {
		_, fixed := harmless.ByAnyName(s.Fixed, option)
		return s.keys.MatchString(option.Key) && (!fixed || option.Type != setting.Boolean || s.Job == experiment.SQLJob)
	})
	if at < 0 {
		at = len(Scenes) - 1
	}
	return &Scenes[at]
}

// Setup is the scene in a mode, with these values besides what it needs.
func (s Scene) Setup(mode experiment.Mode, catalogue *setting.Catalogue, values []experiment.Value) experiment.Setup {
	setup := experiment.Setup{Mode: mode, TestJob: s.Job, Exercise: s.Exercise, Trace: true, Values: values}
	for _, key := range slices.Sorted(maps.Keys(s.Fixed)) {
		option, known := catalogue.Lookup(key)
		if known && !slices.ContainsFunc(values, func(v experiment.Value) bool { return v.Key == option.Key }) {
			setup.Values = append(setup.Values, experiment.Value{Layer: setting.File, Key: option.Key, Text: s.Fixed[key], Origin: experiment.ForTheJob})
		}
	}
	return setup
}
