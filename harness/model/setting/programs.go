package setting

import "strings"

const (
	sqlGateway    = "the SQL gateway"
	historyServer = "the history server"
)

// programs gives the starts of the keys that only one program reads.
var programs = []struct{ prefix, name string }{
	{"sql-gateway.", sqlGateway},
	{"env.java.opts.sql-gateway", sqlGateway},
	{"historyserver.", historyServer},
	{"env.java.opts.historyserver", historyServer},
	{"sql-client.", "the SQL client"},
	{"zookeeper.heap.mb", "Flink's script for ZooKeeper"},
	{"kubernetes.operator.", "the Kubernetes operator"},
	{"job.autoscaler.", "the autoscaler"},
}

// ProgramOf names the program to which a key belongs by its start, whether or not the key is a real option of it.
// It is empty for the keys of Flink's cluster, client and job.
func ProgramOf(key string) string {
	for _, program := range programs {
		if strings.HasPrefix(key, program.prefix) {
			return program.name
		}
	}
	return ""
}

// undeclared holds the options that a scan of the distribution cannot find.
var undeclared = byKey(map[string]Type{
	// The gateway's endpoints declare their keys without the prefix that users write, in jars that are often missing.
	"sql-gateway.endpoint.rest.address":      Text,
	"sql-gateway.endpoint.rest.bind-address": Text,
	"sql-gateway.endpoint.rest.bind-port":    Text,
	"sql-gateway.endpoint.rest.port":         Integer,

	"sql-gateway.endpoint.hiveserver2.catalog.default-database":               Text,
	"sql-gateway.endpoint.hiveserver2.catalog.hive-conf-dir":                  Text,
	"sql-gateway.endpoint.hiveserver2.catalog.name":                           Text,
	"sql-gateway.endpoint.hiveserver2.module.name":                            Text,
	"sql-gateway.endpoint.hiveserver2.thrift.exponential.backoff.slot.length": Duration,
	"sql-gateway.endpoint.hiveserver2.thrift.host":                            Text,
	"sql-gateway.endpoint.hiveserver2.thrift.login.timeout":                   Duration,
	"sql-gateway.endpoint.hiveserver2.thrift.max.message.size":                Integer,
	"sql-gateway.endpoint.hiveserver2.thrift.port":                            Integer,
	"sql-gateway.endpoint.hiveserver2.thrift.worker.keepalive-time":           Duration,
	"sql-gateway.endpoint.hiveserver2.thrift.worker.threads.max":              Integer,
	"sql-gateway.endpoint.hiveserver2.thrift.worker.threads.min":              Integer,

	// Only Flink's shell scripts read these.
	"env.java.home":            Text,
	"taskmanager.compute.numa": Boolean,
	"zookeeper.heap.mb":        Integer,
})

func byKey(types map[string]Type) map[string]Option {
	options := map[string]Option{}
	for key, kind := range types {
		options[key] = Option{Key: key, Type: kind, Program: ProgramOf(key)}
	}
	return options
}

// SizesProcess reports whether a key gives a part of the memory of a process, which is jobmanager or taskmanager.
func SizesProcess(key, process string) bool { return strings.HasPrefix(key, process+".memory.") }
