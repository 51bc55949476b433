// Package harmless knows which options can be set, many at a time, without breaking a cluster, and to what.
package harmless

import (
	"regexp"
	"strings"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// OwnWord stands in a free text for a word that differs from one layer or run to the next.
const OwnWord = "@LAYER@"

// exclusions are the options that no pool can hold, by a pattern for their key.
var exclusions = []struct {
	keys *regexp.Regexp
	why  string
}{
	{regexp.MustCompile(`[<#]`), "it is a pattern for keys, not a key"},
	{regexp.MustCompile(`(^|\$|kubernetes\.|python\.)internal\.|(^|\.)hidden\.`), "Flink keeps it for its own use"},
	{
		regexp.MustCompile(`^(jobmanager\.rpc\.address|rest\.address|execution\.target|pipeline\.jars|yarn\.(staging-directory|application\.id))$`),
		"the harness needs it to reach the cluster",
	},
	{
		regexp.MustCompile(`^((job|task)manager\.heap\.(mb|size)|taskmanager\.network\.numberOfBuffers|slotmanager\.m..-total-resource\..*)$`),
		"any value of it resizes the cluster",
	},
	{regexp.MustCompile(`\.rpc\.bind-port$`), "any value of it moves a port away from where the other processes look"},
}

var tableOption = regexp.MustCompile(`(ConnectorOptions|FormatOptions|FactoryUtil|LookupOptions)$`)

// values holds values for the options that have no default to spell, and free texts for those whose default has one spelling.
var values = map[string]string{
	"jobmanager.memory.flink.size":                                 "1024m",
	"jobmanager.memory.heap.size":                                  "896m",
	"taskmanager.network.memory.read-buffer.required-per-gate.max": "1000",
	"taskmanager.memory.jvm-overhead.max":                          "192m", // given to taskmanager.sh, it has to equal the derived size
	"yarn.application-attempts":                                    "1",
	"taskmanager.data.bind-port":                                   "0",

	"state.checkpoints.dir":          "file:///tmp/checkpoints-" + OwnWord,
	"state.savepoints.dir":           "file:///tmp/savepoints-" + OwnWord,
	"jobmanager.archive.fs.dir":      "file:///tmp/archive-" + OwnWord,
	"blob.storage.directory":         "/tmp/blobs-" + OwnWord,
	"web.tmpdir":                     "/tmp/web-" + OwnWord,
	"web.upload.dir":                 "/tmp/upload-" + OwnWord,
	"io.tmp.dirs":                    "/tmp/io-" + OwnWord,
	"rest.profiling.dir":             "/tmp/profiles-" + OwnWord,
	"table.resources.download-dir":   "/tmp/resources-" + OwnWord,
	"state.backend.rocksdb.localdir": "/tmp/rocksdb-" + OwnWord,

	"classloader.parent-first-patterns.additional":        OwnWord,
	"plugin.classloader.parent-first-patterns.additional": OwnWord,
	"pipeline.global-job-parameters":                      "survey:" + OwnWord,
	witness.OverridesKey:                                  OwnWord + ":1",
	"table.builtin-catalog-name":                          OwnWord,
	"table.builtin-database-name":                         OwnWord,
	"web.access-control-allow-origin":                     OwnWord,
	"yarn.application.name":                               OwnWord,
	"yarn.application.type":                               OwnWord,
	"yarn.tags":                                           OwnWord,
}

// ByAnyName finds an option in a table that may know it by an old name.
func ByAnyName[T any](table map[string]T, option setting.Option) (entry T, found bool) {
	for _, name := range append([]string{option.Key}, option.Old...) {
		entry, found = table[name]
		if found {
			break
		}
	}
	return entry, found
}

// WhyNot says why no pool is to hold an option, or nothing if one may.
func WhyNot(option setting.Option) string {
	for _, exclusion := range exclusions {
		if exclusion.keys.MatchString(option.Key) {
			return exclusion.why
		}
	}
	if tableOption.MatchString(option.Class) || !strings.Contains(option.Key, ".") {
		return "it is an option of a connector, format or reporter, and not of Flink's configuration"
	}
	return witness.Untraceable(option.Key)
}

// Value is what an option can be set to where its default will not do, or nothing.
func Value(option setting.Option) string {
	if option.Default != nil && strings.HasPrefix(option.Key, "metrics.scope.") && strings.HasPrefix(*option.Default, "<host>") {
		return OwnWord + strings.NewReplacer("<", "", ">", "").Replace(*option.Default)
	}
	value, _ := ByAnyName(values, option)
	return value
}
