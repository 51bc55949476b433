package experiment

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/model/setting"
)

// Mode names a way to deploy Flink. Its Spec holds all that other code may know of it.
type Mode string

// Platform is what the modes on one kind of infrastructure have in common.
type Platform struct {
	Name string
	// Scheduled means that a resource manager grants containers, by its own rules, as Flink asks for them.
	Scheduled bool
	// HasPods means that each process runs in a pod, which starts from an image and may have a template.
	HasPods bool
	// HasSite means that the platform's own settings can be given, as Hadoop's are.
	HasSite bool
	// Optional platforms need programs that a machine may lack. Their cases in the built-in suites are then skipped.
	Optional bool
	// MostTaskManagers is how many can run side by side in a sandbox.
	MostTaskManagers int
	// KeyPrefixes start the keys that the layer deploy takes. The first starts the keys that only this platform reads.
	KeyPrefixes []string
	// ExportedKeys matches the keys whose values the platform has a shell export in double quotes.
	ExportedKeys *regexp.Regexp
	// Mentions matches an argument or a setting that only a client with the platform's libraries understands.
	Mentions *regexp.Regexp
	// SessionKey is the key by which a client names a running session.
	SessionKey string
	// UserNamesSessions means that the command which starts a session gives it that name. Otherwise the platform does.
	UserNamesSessions bool
	// SessionFile is the start of the name of the file in which a session tells later clients of itself.
	SessionFile string
	// StartSeconds is roughly what one core needs to start a cluster.
	StartSeconds int
}

// The platforms.
var (
	Standalone = &Platform{Name: "Standalone", MostTaskManagers: 1, StartSeconds: 4}
	YARN       = &Platform{
		Name: "YARN", Scheduled: true, HasSite: true, MostTaskManagers: 4, StartSeconds: 6,
		KeyPrefixes:  []string{"yarn.", "containerized.", "flink.yarn.", "flink.hadoop.", "external-resource."},
		ExportedKeys: regexp.MustCompile(`^containerized\..*\.env\.`),
		Mentions:     regexp.MustCompile(`^-y([a-z]{1,2}(=|$)|D)|^--yarn|yarn-(cluster|session|per-job|application)|yarn\.application\.id`),
		SessionKey:   "yarn.application.id",
		SessionFile:  "/tmp/.yarn-properties-",
	}
	Kubernetes = &Platform{
		Name: "Kubernetes", Scheduled: true, HasPods: true, Optional: true, MostTaskManagers: 1, StartSeconds: 6,
		KeyPrefixes: []string{"kubernetes.", "containerized.", "external-resource."},
		SessionKey:  "kubernetes.cluster-id", UserNamesSessions: true,
	}
)

// Platforms lists every platform.
var Platforms = []*Platform{Standalone, YARN, Kubernetes}

// SessionMode is the platform's mode whose cluster is started apart from its jobs.
func (p *Platform) SessionMode() ModeSpec {
	return ModesWhere(func(spec ModeSpec) bool { return spec.Platform == p && spec.Session })[0].Spec()
}

// IsMentioned reports whether a text is one that only a client with the platform's libraries understands.
func (p *Platform) IsMentioned(text string) bool {
	return p.Mentions != nil && p.Mentions.MatchString(text)
}

// PlatformWithSessionFile is the platform whose sessions leave a file for later clients.
func PlatformWithSessionFile() *Platform { return YARN }

// Delivery is how a layer's values reach Flink.
type Delivery int

// The deliveries.
const (
	Absent           Delivery = iota
	ToJobCommand              // -D to the command that submits the job
	ToClusterCommand          // -D to the commands that start the cluster
	AsFlag                    // the option's own flag
	InJobCode                 // the job sets it
	InSQLClient               // SET in the SQL client
	AsVariable                // one of Flink's environment variables
	InFile                    // a configuration file
	InPodTemplate             // a field of the pod template
	InProperties              // a line of the variable FLINK_PROPERTIES
	InManifest                // a field of a FlinkDeployment
	InRequest                 // a request to the REST API of the cluster, or of the SQL gateway
)

// ModeSpec describes a mode.
type ModeSpec struct {
	Mode     Mode
	Platform *Platform
	// Session means that the cluster is started apart from its jobs.
	Session bool
	// MainIn is the process that runs the job's main method.
	MainIn Role
	// JobScript submits the job, and ClusterScripts start a cluster for it. All are in Flink's bin folder.
	JobScript      string
	ClusterScripts []string
	// Target is the value of execution.target under which the job runs.
	Target string
	// Releases is the range of versions that have the mode, if not all do. Removed says so in a sentence.
	Releases, Removed string
	// Layers lists what the mode delivers. Any other layer is absent.
	Layers map[setting.Layer]Delivery
	// Shipped layers are written by Flink's client into the configuration file that it sends to the platform.
	Shipped []setting.Layer
	// Surveyed modes are those that a survey takes when none is named.
	Surveyed bool
}

var standaloneScripts = []string{"jobmanager.sh", "taskmanager.sh", "start-cluster.sh"}

var modes = []ModeSpec{
	{
		Mode: "standalone", Platform: Standalone, Session: true, MainIn: Client, Target: "remote", Surveyed: true,
		JobScript: "flink", ClusterScripts: standaloneScripts,
		Layers: sessionLayersAnd(deliveries{
			setting.Flag: AsFlag, setting.Set: InSQLClient, setting.Session: ToClusterCommand, setting.ClientFile: InFile, setting.ClusterFile: InFile,
		}),
	},
	{
		Mode: "standalone-application", Platform: Standalone, MainIn: JobManager, Target: "embedded",
		JobScript: "standalone-job.sh", ClusterScripts: []string{"taskmanager.sh"},
		Layers: commonLayersAnd(deliveries{setting.Session: ToClusterCommand, setting.ClusterFile: InFile}),
	},
	{
		Mode: "yarn-application", Platform: YARN, MainIn: JobManager, Target: "yarn-application", Surveyed: true,
		JobScript: "flink",
		Layers:    commonLayersAnd(deliveries{setting.Flag: AsFlag, setting.Deploy: ToJobCommand, setting.ClientFile: InFile}),
		Shipped:   []setting.Layer{setting.CLI, setting.Flag, setting.Deploy},
	},
	{
		Mode: "yarn-session", Platform: YARN, Session: true, MainIn: Client, Target: "yarn-session",
		JobScript: "flink", ClusterScripts: []string{"yarn-session.sh"},
		Layers: sessionLayersAnd(deliveries{
			setting.Flag: AsFlag, setting.Set: InSQLClient, setting.Session: ToClusterCommand, setting.Deploy: ToClusterCommand,
			setting.ClientFile: InFile, setting.ClusterFile: InFile,
		}),
		Shipped: []setting.Layer{setting.Session, setting.Deploy},
	},
	{
		Mode: "yarn-per-job", Platform: YARN, MainIn: Client, Target: "yarn-per-job", Releases: "<2", Removed: "Flink 2 has no per-job mode",
		JobScript: "flink",
		Layers:    commonLayersAnd(deliveries{setting.Flag: AsFlag, setting.Set: InSQLClient, setting.Deploy: ToJobCommand, setting.ClientFile: InFile}),
		Shipped:   setting.Layers,
	},
	{
		Mode: "kubernetes-application", Platform: Kubernetes, MainIn: JobManager, Target: "kubernetes-application",
		JobScript: "flink",
		Layers: commonLayersAnd(deliveries{
			setting.Flag: AsFlag, setting.Deploy: ToJobCommand, setting.PodTemplate: InPodTemplate, setting.ClientFile: InFile,
		}),
		Shipped: []setting.Layer{setting.CLI, setting.Flag, setting.Deploy},
	},
	{
		Mode: "kubernetes-session", Platform: Kubernetes, Session: true, MainIn: Client, Target: "kubernetes-session",
		JobScript: "flink", ClusterScripts: []string{"kubernetes-session.sh"},
		Layers: sessionLayersAnd(deliveries{
			setting.Flag: AsFlag, setting.Set: InSQLClient, setting.Session: ToClusterCommand, setting.Deploy: ToClusterCommand,
			setting.PodTemplate: InPodTemplate, setting.ClientFile: InFile, setting.ClusterFile: InFile,
		}),
		Shipped: []setting.Layer{setting.Session, setting.Deploy},
	},
}

type deliveries = map[setting.Layer]Delivery

// sessionLayersAnd adds the layers of the submitters that need a running cluster.
func sessionLayersAnd(layers deliveries) deliveries {
	for _, layer := range slices.Concat(REST.Own, Gateway.Own) {
		layers[layer] = InRequest
	}
	return commonLayersAnd(layers)
}

func commonLayersAnd(layers deliveries) deliveries {
	maps.Copy(layers, deliveries{
		setting.CLI: ToJobCommand, setting.Env: AsVariable, setting.File: InFile,
		setting.Code: InJobCode, setting.Setter: InJobCode, setting.Operator: InJobCode, setting.Table: InJobCode, setting.Hint: InJobCode,
	})
	return layers
}

// Modes lists every mode.
var Modes = ModesWhere(func(ModeSpec) bool { return true })

// ModesWhere lists the modes that fit a condition, in the table's order.
func ModesWhere(fits func(ModeSpec) bool) []Mode {
	var found []Mode
	for _, spec := range modes {
		if fits(spec) {
			found = append(found, spec.Mode)
		}
	}
	return found
}

// Spec describes the mode. One that is unknown has no layers, and a platform with no name.
func (m Mode) Spec() ModeSpec {
	if at := slices.IndexFunc(modes, func(spec ModeSpec) bool { return spec.Mode == m }); at >= 0 {
		return modes[at]
	}
	return ModeSpec{Mode: m, Platform: &Platform{}}
}

// HasClient reports whether the job is submitted through bin/flink.
func (s ModeSpec) HasClient() bool { return s.JobScript == "flink" }

// MainRunsInImage reports whether the job's jar has to be in the cluster's image.
func (s ModeSpec) MainRunsInImage() bool { return s.Platform.HasPods && s.MainIn == JobManager }

// IsForeign reports whether only another platform reads the key.
func (s ModeSpec) IsForeign(key string) bool {
	return slices.ContainsFunc(modes, func(other ModeSpec) bool {
		return other.Platform != s.Platform && len(other.Platform.KeyPrefixes) > 0 && strings.HasPrefix(key, other.Platform.KeyPrefixes[0])
	})
}

// Role is the part that a process plays.
type Role string

// The roles. A JobManager and a TaskManager stay up; the others end.
const (
	JobManager  Role = "jobmanager"
	TaskManager Role = "taskmanager"
	Session     Role = "session" // the script that deploys a session
	Client      Role = "client"
	Launcher    Role = "launcher" // the JVM that Flink's scripts ask for sizes
)

// Title names the role in a sentence.
func (r Role) Title() string {
	return map[Role]string{
		JobManager: "the JobManager", TaskManager: "the TaskManager", Session: "the session's script", Client: "the client", Launcher: "Flink's start script",
	}[r]
}

// LeavesSessionFile reports whether one of Flink's scripts starts a session that writes a file for later clients.
func LeavesSessionFile(script string) bool {
	return slices.ContainsFunc(modes, func(spec ModeSpec) bool {
		return spec.Platform.SessionFile != "" && slices.Contains(spec.ClusterScripts, script)
	})
}
