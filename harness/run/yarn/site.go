package yarn

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

// Hadoop's folders in a sandbox.
const (
	HadoopConfDir = sandbox.Work + "/hadoop/client"
	ClientSite    = HadoopConfDir + "/yarn-site.xml"
	serverConfDir = sandbox.Work + "/hadoop/server"
	StagingDir    = cluster.PlatformDir + "/staging"
)

// siteDefaults make one node that grants whatever is asked. The java wrapper decides what really starts.
var siteDefaults = map[string]string{
	"yarn.minicluster.fixed.ports":                                                  "true",
	"yarn.minicluster.yarn.nodemanager.resource.memory-mb":                          "524288",
	"yarn.nodemanager.resource.cpu-vcores":                                          "4096",
	"yarn.scheduler.maximum-allocation-mb":                                          "262144",
	"yarn.scheduler.maximum-allocation-vcores":                                      "1024",
	"yarn.nodemanager.vmem-check-enabled":                                           "false",
	"yarn.nodemanager.pmem-check-enabled":                                           "false",
	"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "99.9",
	"yarn.nodemanager.env-whitelist":                                                "JAVA_HOME,PATH,LANG",
	"yarn.scheduler.capacity.root.queues":                                           "default",
	"yarn.scheduler.capacity.root.default.capacity":                                 "100",
	"yarn.scheduler.capacity.maximum-am-resource-percent":                           "1",
}

// tuning makes mini YARN quick. None of it changes what is granted.
var tuning = map[string]string{
	"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":     "150",
	"yarn.resourcemanager.nodemanagers.heartbeat-interval-min-ms": "150",
	"yarn.resourcemanager.nodemanagers.heartbeat-interval-max-ms": "150",
	"yarn.client.application-client-protocol.poll-interval-ms":    "20",
	"yarn.nodemanager.sleep-delay-before-sigkill.ms":              "1",
	"yarn.nodemanager.container-monitor.enabled":                  "false",
	"yarn.nodemanager.resource-monitor.interval-ms":               "0",
	"yarn.nodemanager.container-metrics.enable":                   "false",
	"yarn.nodemanager.log-container-debug-info.enabled":           "false",
	"flinklab.without-web":                                        "true",
	"io.file.buffer.size":                                         "65536",
	"fs.file.impl":                                                "flinklab.yarn.QuickFileSystem",
	"fs.AbstractFileSystem.file.impl":                             "flinklab.yarn.QuickFs",
}

const logging = `log4j.rootLogger=INFO, err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.Target=System.err
log4j.appender.err.layout=org.apache.log4j.PatternLayout
log4j.appender.err.layout.ConversionPattern=%d{ISO8601} %p %c{1} - %m%n
`

// Files configure mini YARN, with these settings over its own.
func Files(k *kit.Kit, settings map[string]string) []sandbox.File {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	all := maps.Clone(siteDefaults)
	// Without the conf folder, TaskManagers exit with code 31.
	all["yarn.application.classpath"] = strings.Join(slices.Concat(ClientClasspath(k), []string{HadoopConfDir}), ",")
	maps.Copy(all, settings)
	var site struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		site.Properties = append(site.Properties, property{name, all[name]})
	}
	text, _ := xml.MarshalIndent(site, "", "  ") // strings always encode
	return []sandbox.File{
		{Path: serverConfDir + "/yarn-site.xml", Content: text},
		{Path: serverConfDir + "/log4j.properties", Content: []byte(logging)},
		{Path: ClientSite},
	}
}

// Flags are the flags of mini YARN's JVM.
func Flags(k *kit.Kit) []string {
	flags := []string{"-Xmx1g", "-Dtest.build.data=" + sandbox.Work + "/hadoop/data", "-cp", strings.Join(append(serverClasspath(k), serverConfDir), ":")}
	if k.Runtime.JDK().Major > 8 {
		flags = append(flags, "--add-opens=java.base/java.lang=ALL-UNNAMED")
	}
	return flags
}
