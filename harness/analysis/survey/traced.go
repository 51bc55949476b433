package survey

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/harmless"
	"flinklab/harness/model/setting"
)

var neededByPods = regexp.MustCompile(`^kubernetes\.(cluster-id|namespace|context|config\.file|entry\.path|flink\.conf\.dir|pod-template-file.*)$`)

// anyCase lists the texts that Flink treats as an enum.
var anyCase = []string{
	"classloader.resolve-order", "cleanup-strategy.type", "high-availability.type", "jobmanager.execution.failover-strategy",
	"metrics.latency.granularity", "table.sql-dialect", "taskmanager.network.blocking-shuffle.type",
}

// withoutDefault is a modest value of each type that has one.
var withoutDefault = map[setting.Type]string{setting.Integer: "4", setting.Duration: "1h", setting.Memory: "64m"}

// harmlessValues gives each layer a text of its own that leaves Flink's behaviour as it is, or nil if none are known.
// usual is what the release's file or the harness sets.
func harmlessValues(option setting.Option, usual string, layers []setting.Layer) []string {
	value := cmp.Or(harmless.Value(option), usual)
	if value == "" && option.Default != nil {
		value = *option.Default
	}
	kind := option.Type
	switch {
	case strings.Contains(value, harmless.OwnWord):
		return freeTexts(value, layers)
	case slices.Contains(anyCase, option.Key):
		kind = setting.Enum
	}
	return spellings(cmp.Or(value, withoutDefault[kind]), kind, len(layers))
}

// boldValues are for an option that was asked for by name, and may break its cluster.
func boldValues(option setting.Option, layers []setting.Layer) []string {
	switch {
	case len(option.Choices) > 0:
		return letterCases(option.Choices[0], len(layers))
	case option.Type == setting.Boolean:
		return letterCases("false", len(layers))
	case option.Type == setting.Float:
		return spellings("1.0", option.Type, len(layers))
	case option.Type == setting.Map:
		return freeTexts("survey:"+harmless.OwnWord, layers)
	}
	return freeTexts(harmless.OwnWord, layers)
}

// variantsFor lists the variants in which a traced option is tried, until one of them reads it.
func variantsFor(option setting.Option) []string {
	for _, v := range tracedVariants {
		if _, fixed := harmless.ByAnyName(v.fixed, option); fixed {
			return []string{plain}
		}
	}
	if strings.HasPrefix(option.Key, "table.") {
		return []string{sql, joins}
	}
	return []string{checkpoints, sql, batch, recovery}
}
