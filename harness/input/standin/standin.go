// Package standin says what must be replaced before a production configuration can run in a sandbox that has
// loopback only: the settings that point outside.
package standin

import (
	"regexp"
	"strconv"
	"strings"

	"flinklab/harness/input/podtemplate"
)

// Places in the sandbox that stand-ins name.
const (
	Dir = "/work/standin"
	// JavaHome holds the wrapper that every Flink process takes for java.
	JavaHome = "/work/java"
	// PythonHome is the virtual environment in which a Python job runs.
	PythonHome = "/work/python"
	// ZooKeeperPort is where the release's own ZooKeeper listens, if a submission names ZooKeeper.
	ZooKeeperPort = "21810"
	ZooKeeper     = "127.0.0.1:" + ZooKeeperPort
	// KeyStore has a made-up key for SSL, and trusts it. It is there if a submission names it.
	KeyStore    = "/opt/flinklab/keys/store"
	KeyPassword = "made-up"
)

// Standin is what becomes of a setting that points outside.
type Standin struct {
	Target string // what the setting points at, for people: "ZooKeeper", "HDFS", "a host"
	// Value is what Flink gets. It is the user's own where nothing in the sandbox will follow it.
	Value string
	// Omit is set for the few options that have no value which says "none".
	Omit bool
	// Partial means that the run tests the rest of the value.
	Partial bool
	// ByShape means that only the look of the value suggests that it points outside.
	ByShape bool
}

// For reports whether a setting points outside, so that the run cannot test it, and gives its stand-in.
// The key decides where its kind is known, and else the shape of the value.
func For(key, value string) (Standin, bool) {
	if strings.TrimSpace(value) == "" {
		return Standin{}, false
	}
	if list, namesFiles := FileListOf(key); namesFiles {
		replaced, missing := list.Replace(key, value, func(string) (string, bool) { return "", false })
		return Standin{Target: storeOf(strings.Join(missing, "")), Value: replaced}, true
	}
	for _, kind := range kinds {
		if kind.keys.MatchString(key) {
			return kind.standIn(key, value)
		}
	}
	standIn, outside := byShape(key, strings.TrimSpace(value))
	standIn.ByShape = outside
	return standIn, outside
}

// NeedsUsersSandbox reports whether a value, as Flink got it, works only with the copies and the java wrapper of a user's own submission.
func NeedsUsersSandbox(key, value string) bool {
	_, namesFiles := FileListOf(key)
	standIn, _ := For(key, value)
	return namesFiles || strings.HasPrefix(key, podtemplate.FileKey) || standIn.Partial || strings.Contains(value, CopyDir) || strings.Contains(value, PythonHome)
}

// HasRule reports whether the key alone tells what a setting may point at.
func HasRule(key string) bool {
	for _, kind := range kinds {
		if kind.keys.MatchString(key) {
			return true
		}
	}
	return false
}

type rule func(key, value string) (Standin, bool)

// emptyList is a list without items in both syntaxes of Flink's file.
const emptyList = ";"

type kind struct {
	keys    *regexp.Regexp
	standIn rule
}

// kinds is tried in order.
var kinds = []kind{
	{whole(`pipeline\.global-job-parameters\..*|rest\.path`), stays},
	{jvmOptionKeys, jvmOptions},
	// A reporter that reaches nobody, or finds its port taken by another process, only logs that.
	{whole(`metrics\.reporter\..*\.port`), unused("a port on each of several hosts, or of a collector")},
	{whole(`(metrics|traces|events)\.reporter(s|\..*)`), stays},

	{whole(`high-availability(\.type)?|recovery\.mode`), highAvailability},
	{whole(`(high-availability|recovery)\.zookeeper\.quorum`), replaced("ZooKeeper", ZooKeeper)},
	{whole(`high-availability\.zookeeper\.client\.acl`), replaced("ZooKeeper's accounts", "open")},
	{whole(`zookeeper\.sasl\..*`), unused("Kerberos")},
	{whole(`high-availability\.zookeeper\.(client|path)\..*`), stays},
	{whole(`high-availability\.kubernetes\..*`), unused("Kubernetes")},
	{whole(`kubernetes\..*`), stays},

	{whole(`(flink\.hadoop\.)?(fs\.|presto\.|hive\.)?s3[anp]?\..*`), unused("S3")},
	{whole(`(flink\.hadoop\.)?(fs\.)?oss\..*`), unused("OSS")},
	{whole(`(flink\.hadoop\.)?(fs\.)?gs\..*`), unused("GCS")},
	{whole(`(flink\.hadoop\.)?fs\.(azure|abfs|wasb)\..*`), unused("Azure Storage")},
	{whole(`(flink\.hadoop\.)?fs\.(obs|cosn?|bos|tos)\..*`), unused("an object store")},
	{whole(`fs\.default-scheme|flink\.hadoop\.fs\.default(FS|\.name)`), defaultScheme},
	{whole(`fs\.hdfs\..*|flink\.hadoop\.dfs\..*`), unused("HDFS")},
	{whole(`env\.(hadoop|yarn|hbase)\.conf\.dir`), unused("a Hadoop installation")},

	{whole(`security\.(kerberos\.login\.)?keytab|security\.kerberos\.krb5-conf\.path`), emptyFileFor("Kerberos")},
	{whole(`flink\.hadoop\.hadoop\.security\.authentication`), replaced("Kerberos", "simple")},
	{whole(`(yarn\.)?security\.kerberos\..*|java\.security\.(krb5|auth)\..*|flink\.hadoop\.hadoop\.security\..*`), unused("Kerberos")},
	{whole(`security\.ssl\.((internal|rest)\.)?enabled`), switchedOff("SSL key stores")},
	{whole(`security\.ssl\..*`), unused("SSL key stores")},

	{whole(`flink\.(hadoop\.)?yarn\.(resourcemanager\.ha|timeline-service)\.enabled`), switchedOff("a YARN cluster")},
	{whole(`flink\.(hadoop\.)?yarn\.resourcemanager\.address`), replaced("a YARN cluster", "localhost:8032")},
	{whole(`flink\.(hadoop\.)?yarn\.resourcemanager\.scheduler\.address`), replaced("a YARN cluster", "localhost:8030")},
	{whole(`yarn\.(application\.)?queue`), replaced("a YARN queue", "default")},
	{whole(`yarn\..*node-label`), omitted("a YARN node label")},
	{whole(`yarn\.application\.id`), unused("a running YARN session")},
	// Flink takes only a distributed file system for these two. Without them it ships its own lib folder.
	{whole(`yarn\.provided\.lib\.dirs`), replaced("a distributed file system", emptyList)},
	{whole(`yarn\.provided\.usrlib\.dir`), omitted("a distributed file system")},
	{whole(`yarn\.flink-dist-jar`), replaced("a Flink installation", DistJar)},

	{whole(`historyserver\..*`), unused("the history server")},
	{whole(`external-resources`), replaced("an external resource, such as a GPU", emptyList)},
	{whole(`external-resource\..*`), unused("an external resource, such as a GPU")},
	{whole(`execution\.job-(status-changed-)?listeners|table\.catalog-modification\.listeners`), replaced("a listener of your cluster's", emptyList)},
	{whole(`execution\.(savepoint|state-recovery)\.path`), replaced("a savepoint", "file://"+savepointDir)},
	// The sandbox has no package index to install from.
	{whole(`python\.requirements`), emptyFileFor("a package index")},
	{whole(`python\.(client\.)?executable`), replaced("a Python installation", PythonHome+"/bin/python")},
	{whole(`python\.pythonpath`), unused("a Python installation")},
	{whole(`env\.java\.home|containerized\..*\.env\.JAVA_HOME`), replaced("a Java installation", JavaHome)},
	{whole(`containerized\..*\.env\.PATH`), replaced(localPath, "/usr/local/bin:/usr/bin:/bin")},
	{whole(`containerized\..*\.env\..*`), stays},
	// The harness names the log folder by a variable, which Flink's scripts prefer to the key.
	{whole(`env\.log\.dir|(web|taskmanager|jobmanager\.web)\.log\.path`), unused(localPath)},

	{whole(`metrics\.internal\.query-service\.port`), sharedPort},
	{whole(`.*[.-]ports?`), port},
	{whole(`.*[.-](address|host|hostname)`), host},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

func stays(_, _ string) (Standin, bool) { return Standin{}, false }

// unused passes a value on as it is, since what would use it has a stand-in or is not there.
func unused(target string) rule {
	return func(_, value string) (Standin, bool) { return Standin{Target: target, Value: value}, true }
}

func omitted(target string) rule {
	return func(_, _ string) (Standin, bool) { return Standin{Target: target, Omit: true}, true }
}

func replaced(target, standIn string) rule {
	return func(_, value string) (Standin, bool) {
		if strings.EqualFold(strings.TrimSpace(value), standIn) {
			return Standin{}, false
		}
		return Standin{Target: target, Value: standIn}, true
	}
}

// switchedOff leaves alone what is no truth value, so that Flink's refusal is seen.
func switchedOff(target string) rule {
	return func(key, value string) (Standin, bool) {
		if !strings.EqualFold(strings.TrimSpace(value), "true") {
			return Standin{}, false
		}
		return replaced(target, "false")(key, value)
	}
}

func emptyFileFor(target string) rule {
	return func(key, value string) (Standin, bool) {
		return replaced(target, emptyFile(key, 1, ".txt"))(key, value)
	}
}

// highAvailability leaves alone ZooKeeper, which runs, and a word that names no service, so that Flink's refusal is seen.
func highAvailability(key, value string) (Standin, bool) {
	if strings.EqualFold(strings.TrimSpace(value), "kubernetes") || strings.Contains(value, "KubernetesHa") {
		return replaced("Kubernetes", "none")(key, value)
	}
	if !strings.Contains(value, ".") {
		return Standin{}, false
	}
	return replaced("a high-availability service", "none")(key, value)
}

func defaultScheme(key, value string) (Standin, bool) {
	if name := schemeOf(value); name == "file" || name == "" {
		return Standin{}, false
	}
	return replaced(storeOf(value), "file:///")(key, value)
}

// port replaces only a port that takes root's rights to open.
func port(key, value string) (Standin, bool) {
	const firstUnprivileged = 1024
	if number, err := strconv.Atoi(strings.TrimSpace(value)); err != nil || number <= 0 || number >= firstUnprivileged {
		return Standin{}, false
	}
	standIn := "0"
	if strings.Contains(key, "rest.") || strings.Contains(key, "web.") {
		standIn = "8081"
	}
	return replaced("a privileged port", standIn)(key, value)
}

// sharedPort is for a port that every process opens. In the sandbox they all have one host.
func sharedPort(key, value string) (Standin, bool) {
	if _, err := strconv.Atoi(strings.TrimSpace(value)); err != nil {
		return Standin{}, false
	}
	return replaced("a port on each of several hosts", "0")(key, value)
}
