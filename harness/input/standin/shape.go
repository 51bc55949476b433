package standin

import (
	"regexp"
	"strings"

	"flinklab/harness/model/setting"
)

const localPath = "a local path"

// stores names the file systems by their schemes.
var stores = map[string]string{
	"hdfs": "HDFS", "viewfs": "HDFS", "webhdfs": "HDFS", "swebhdfs": "HDFS",
	"s3": "S3", "s3a": "S3", "s3n": "S3", "s3p": "S3", "oss": "OSS", "gs": "GCS",
	"wasb": "Azure Storage", "wasbs": "Azure Storage", "abfs": "Azure Storage", "abfss": "Azure Storage",
	"obs": "OBS", "cos": "COS", "cosn": "COS", "alluxio": "Alluxio", "jfs": "JuiceFS", "ofs": "Ozone", "o3fs": "Ozone",
	"file": localPath, "local": localPath,
}

// plugins are the release's own jars in opt, less their version, by the schemes that they take.
var plugins = map[string][]string{
	"s3": {"flink-s3-fs-presto", "flink-s3-fs-hadoop", "flink-s3-fs-native"}, "s3a": {"flink-s3-fs-hadoop", "flink-s3-fs-native"}, "s3p": {"flink-s3-fs-presto"},
	"oss": {"flink-oss-fs-hadoop"}, "gs": {"flink-gs-fs-hadoop"},
	"wasb": {"flink-azure-fs-hadoop"}, "wasbs": {"flink-azure-fs-hadoop"}, "abfs": {"flink-azure-fs-hadoop"}, "abfss": {"flink-azure-fs-hadoop"},
}

// FileSystemOf gives the scheme of a path that Flink opens through a file system of its own, and the release's plugins that take it.
// There is no scheme for a local path, or for a value that is no such path.
func FileSystemOf(key, value string) (scheme string, takenBy []string) {
	scheme = schemeOf(value)
	isPath := pathKey.MatchString(key) && !strings.HasPrefix(key, "yarn.") || key == "fs.default-scheme" // YARN's go to Hadoop itself.
	if _, isOption := setting.Known().Lookup(key); !isPath || stores[scheme] == localPath || !isOption || strings.HasPrefix(key, "historyserver.") {
		return "", nil
	}
	return scheme, plugins[scheme]
}

var (
	scheme     = regexp.MustCompile(`^[\['"\s]*([A-Za-z][\w+.-]*):/`)
	absolute   = regexp.MustCompile(`^[\['"\s]*(?:/|~/|\$\{?\w+\}?/)`)
	pathKey    = regexp.MustCompile(`(?i)(dirs?|directory|path|location)$`)
	hostName   = whole(`(\[[0-9a-fA-F:]+\]|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*|[\w$<{][\w.${}<>-]*)(:\d+)?`)
	loopback   = whole(`localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|::1?|true|false`)
	notInAName = regexp.MustCompile(`[^\w.-]|^\.`)
)

func schemeOf(value string) string {
	if match := scheme.FindStringSubmatch(value); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

func storeOf(value string) string {
	name := schemeOf(value)
	if store, known := stores[name]; known {
		return store
	}
	if name != "" {
		return "a " + name + ":// file system"
	}
	return localPath
}

// folderFor is the folder that stands in for a key's. Each key has its own.
func folderFor(key string) string { return Dir + "/" + notInAName.ReplaceAllString(key, "_") }

// byShape gives a folder for what looks like a path. An option of Flink's also has to be named like one.
func byShape(key, value string) (Standin, bool) {
	_, isStore := stores[schemeOf(value)]
	switch {
	case strings.TrimPrefix(value, "file://") == folderFor(key), !pathKey.MatchString(key) && setting.Known().Has(key):
		return Standin{}, false
	case isStore, schemeOf(value) != "" && pathKey.MatchString(key):
		return Standin{Target: storeOf(value), Value: "file://" + folderFor(key)}, true
	case absolute.MatchString(value):
		return Standin{Target: localPath, Value: folderFor(key)}, true
	default:
		return Standin{}, false
	}
}

// host turns a host into localhost, and keeps its port. What is no host stays, so that Flink's refusal is seen.
func host(_, value string) (Standin, bool) {
	parts := hostName.FindStringSubmatch(strings.TrimSpace(value))
	if parts == nil || loopback.MatchString(parts[1]) {
		return Standin{}, false
	}
	return Standin{Target: "a host", Value: "localhost" + parts[2]}, true
}
