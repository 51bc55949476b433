package rules

import "regexp"

// The keys that rules must know by name.
var (
	// securityKeys are about encryption or authentication.
	securityKeys = regexp.MustCompile(`^security\.|\b(ssl|tls|kerberos|sasl|acl)\b`)
	// lifetimeKeys take a duration for which milliseconds are seldom meant.
	lifetimeKeys = regexp.MustCompile(`ttl|retention`)
	// jvmKeys hold options of a JVM, and daemonJVMKeys those of a JVM whose memory Flink works out.
	jvmKeys       = regexp.MustCompile(`^env\.java\.`)
	daemonJVMKeys = regexp.MustCompile(`^env\.java\.opts(\.(all|jobmanager|taskmanager))?$`)
	// factoryKeys took the place of keys that named the class which the factory makes.
	factoryKeys = regexp.MustCompile(`\.factory\.class$`)
	// rewrittenKeys get another value as a JobManager starts.
	rewrittenKeys = regexp.MustCompile(`^(jobmanager\.rpc\.|rest\.address|rest\.port|blob\.server\.port|web\.tmpdir|execution\.target)`)
	// internalKeys are those under which Flink's processes tell each other something.
	internalKeys = regexp.MustCompile(`^\$internal\.`)

	// fixedRocksDBKeys give RocksDB a memory of its own, in place of the managed one.
	fixedRocksDBKeys = regexp.MustCompile(`^state\.backend\.rocksdb\.memory\.fixed-per-`)
	// entrypointKeys are no options, and the official image writes them into its file all the same.
	entrypointKeys = []string{"query.server.port"}
	// restoreFlags gives the flag of bin/flink that its restore settings are taken from, by the end of their keys.
	restoreFlags = map[string]string{"unclaimed-state": "-n", "restore-mode": "-restoreMode", "claim-mode": "-claimMode"}

	// grantedKeys are the settings that YARN answers with a container.
	grantedKeys = []struct {
		key               string
		ofMaster, isCores bool
	}{
		{key: "jobmanager.memory.process.size", ofMaster: true},
		{key: "taskmanager.memory.process.size"},
		{key: "taskmanager.cpu.cores", isCores: true},
	}
)

const ttlKey = "table.exec.state.ttl"

// IsOfSecurity reports whether a key is about encryption or authentication.
func IsOfSecurity(key string) bool { return securityKeys.MatchString(key) }
