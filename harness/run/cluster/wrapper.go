package cluster

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/input/standin"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/sandbox"
)

//go:embed java.sh
var javaWrapper []byte

// anyJVMTuning is the part of the tuning that the Java of any image takes.
var anyJVMTuning = []string{"-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dlog4j2.disableJmx=true"}

// JVMTuning suits JVMs that live for seconds. A user's own flags come later on the command line, and so win.
func (r *Recipe) JVMTuning() []string {
	flags := slices.Clone(anyJVMTuning)
	if r.Kit.Runtime.JDK().Major >= 17 {
		flags = append(flags, "-XX:CompileThresholdScaling=3", "-XX:C1MaxInlineSize=6", "-XX:C1MaxInlineLevel=2",
			"-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0")
	}
	return flags
}

// GarbageCollector needs no threads of its own, and its small young generation touches little fresh memory.
// It is left out for a JVM that is given another.
var GarbageCollector = []string{"-XX:+UseSerialGC", "-XX:MaxNewSize=64m"}

const noPluginsDir = sandbox.Work + "/no-plugins"

// withoutPlugins saves shipping and loading the metrics reporters, where no key could switch one on.
func (r *Recipe) withoutPlugins() bool {
	return !r.Stock && !r.sweeping && !r.Setup.Trace && !r.Setup.Deployment.IsUsed()
}

// mostTaskManagers is how many TaskManagers may really start. Further ones are granted, and held at their launch.
func (r *Recipe) mostTaskManagers() int {
	if r.Setup.Trace && r.job.Composed { // the tracer needs every task to run
		return r.Setup.Mode.Spec().Platform.MostTaskManagers
	}
	return 1
}

// wrapperFiles are java.sh and its settings for this recipe, and the like for a Python job.
func (r *Recipe) wrapperFiles(mostMemory int64) []sandbox.File {
	var settings strings.Builder
	set := func(name, value string) { fmt.Fprintf(&settings, "%s=%s\n", name, shellescape.Quote(value)) }
	setList := func(name string, values []string) {
		fmt.Fprintf(&settings, "%s=(%s)\n", name, shellescape.QuoteCommand(values))
	}
	set("real", r.Kit.Runtime.JDK().Home+"/bin/java")
	set("most_taskmanagers", fmt.Sprint(r.mostTaskManagers()))
	set("most_memory", fmt.Sprint(mostMemory))
	setList("flags", slices.Concat(r.ModuleFlags(), r.JVMFlags))
	if r.Setup.Trace {
		set("tracer", kit.TracerJar)
	}
	if r.job.Python != nil {
		set("python_bin", standin.PythonHome+"/bin")
	}
	if !r.job.Composed {
		set("held_back", standin.HeldBackOptions)
		set("writes_to", standin.OutputOptions)
	}
	if !r.job.Composed && !r.job.HasOpenModules {
		setList("stock_modules", r.Kit.ModuleFlags())
	}
	if r.Setup.Deployment.IsUsed() {
		set("keeps_conf", evidence.ContainerDir)
	}
	if r.hasUsersContainers() {
		set("logging", clusterConf+"/log4j-console.properties")
		setList("harness", r.harnessArgs())
	}
	if !r.Stock {
		setList("any_jvm_tuning", anyJVMTuning)
		setList("tuning", r.JVMTuning())
		setList("collector", GarbageCollector)
		inImage := r.archives(true)
		for _, role := range slices.Sorted(maps.Keys(inImage)) {
			set("archives[image-"+string(role)+"]", ImageArchiveDir+inImage[role])
		}
		inSandbox := r.archives(false)
		for _, role := range slices.Sorted(maps.Keys(inSandbox)) {
			set("archives["+string(role)+"]", inSandbox[role])
		}
		// A user's jar may hold other versions of Flink's classes, and then the order of the class path counts.
		if r.job.Scripted && !r.needsOwnLib() {
			set("archived_classpath", strings.Join(slices.Concat(r.Kit.FlinkClasspath(), r.Kit.Addons[r.Setup.Mode.Spec().Platform.Name].Classpath), ":"))
		}
	}
	return append(pythonFiles(r.job.Python),
		sandbox.File{Path: JavaHome + "/bin/java", Content: javaWrapper, Mode: 0o755},
		sandbox.File{Path: JavaHome + "/settings", Content: []byte(settings.String())},
	)
}

// archives are the class-data archives that were made, by the role that java.sh gives a JVM. Only the process that runs the job's main method plans SQL.
func (r *Recipe) archives(inImage bool) map[experiment.Role]string {
	spec := r.Setup.Mode.Spec()
	found := map[experiment.Role]string{"launcher": r.Kit.LauncherArchive(kit.Use{InImage: inImage})}
	for _, role := range []experiment.Role{experiment.Client, experiment.Session, experiment.JobManager, experiment.TaskManager} {
		found[role] = r.Kit.Archive(kit.Use{Platform: spec.Platform.Name, SQL: r.Setup.TestJob == experiment.SQLJob && role == r.Setup.MainIn(), InImage: inImage})
	}
	maps.DeleteFunc(found, func(_ experiment.Role, file string) bool { return file == "" })
	return found
}

// ImageArchiveDir takes copies of ImageArchives, each below its own path.
const ImageArchiveDir = sandbox.Work + "/archives"

// ImageArchives are the class-data archives that containers from Flink's image may need, as the sandbox sees them.
func (r *Recipe) ImageArchives() []string {
	platform := r.Setup.Mode.Spec().Platform.Name
	files := []string{r.Kit.LauncherArchive(kit.Use{InImage: true})}
	for _, sql := range []bool{false, true} { // A later submission may share the sandbox.
		files = append(files, r.Kit.Archive(kit.Use{Platform: platform, SQL: sql, InImage: true}))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// tuning lists, for the record, what the harness changed outside Flink's configuration.
func (r *Recipe) tuning() []string {
	var changes []string
	if len(r.ModuleFlags()) > 0 {
		changes = append(changes, "JVM: the --add-opens and --add-exports of the release's file")
	}
	if r.hasUsersContainers() {
		changes = append(changes, "Flink: the release's own logging configuration, and the layer harness by -D")
	}
	if r.Stock {
		return changes
	}
	changes = append(changes, "JVM: "+strings.Join(r.JVMTuning(), " "), "JVM, unless a collector is named: "+strings.Join(GarbageCollector, " "))
	changes = append(changes, "scripts: the launcher prints a configuration file once")
	if r.withoutPlugins() {
		changes = append(changes, "Flink: no plugins")
	}
	if r.archives(r.Setup.Deployment.FromImage)[experiment.JobManager] != "" {
		changes = append(changes, "JVM: class-data archives")
	}
	return append(changes, r.Tuning...)
}
