package kit

import (
	"archive/zip"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/sandbox"
	"flinklab/jobs"
)

// flinkClasses are those that the rehearsals do not reach, but real clusters load.
var flinkClasses = regexp.MustCompile(`^org\.apache\.flink\.(client|container|configuration|core\.(fs|plugin)|` +
	`runtime\.(entrypoint|taskexecutor|dispatcher|resourcemanager|security|clusterframework|util|rest|highavailability|io\.network\.netty))\.`)

const rehearsalDir = sandbox.Work + "/rehearsal"

func (k *Kit) rehearsalConf() []sandbox.File {
	conf := "jobmanager.memory.process.size: 1600m\ntaskmanager.memory.process.size: 1728m\ntaskmanager.memory.managed.size: 128m\n" +
		"jobmanager.rpc.address: localhost\nrest.address: localhost\nrest.port: 8081\nexecution.checkpointing.interval: 100ms\n"
	var spec jobs.Spec
	spec.SetSQL("")
	return []sandbox.File{
		{Path: rehearsalDir + "/conf/" + k.Release.ConfFile(), Content: []byte(conf)},
		{Path: rehearsalDir + "/conf/log4j.properties", Content: k.Logging["log4j-console.properties"]},
		{Path: rehearsalDir + "/" + jobs.SpecFile, Content: []byte(spec.String())},
	}
}

func (k *Kit) launcherClasspath() []string {
	return append([]string{FlinkHome + "/bin/bash-java-utils.jar"}, k.Jars("lib", "flink-dist")...)
}

func (k *Kit) classpathOf(use Use) []string {
	return append(k.FlinkClasspath(), k.Addons[use.Platform].Classpath...)
}

func (k *Kit) rehearseLauncher(b Bench, dump string) error {
	if err := b.Write(k.rehearsalConf()...); err != nil {
		return err
	}
	return b.Java(dump, "-cp", strings.Join(k.launcherClasspath(), ":"), "org.apache.flink.runtime.util.bash.BashJavaUtils",
		"GET_TM_RESOURCE_PARAMS", "--configDir", rehearsalDir+"/conf")
}

func (k *Kit) rehearseFlink(use Use) func(Bench, string) error {
	return func(b Bench, dump string) error {
		classpath := k.classpathOf(use)
		list, err := k.ClassList(classpath, flinkClasses, k.Addons[use.Platform].Classes)
		if err != nil {
			return err
		}
		source, err := b.writeSources("warmup")
		if err != nil {
			return err
		}
		if err := b.Write(append(k.rehearsalConf(), list)...); err != nil {
			return err
		}
		main, job := source[0], JobJar
		if use.InImage { // An image has no compiler, and sees only the sandbox's scratch folders.
			main, job = jobs.WarmupClass, rehearsalDir+"/job.jar"
			if err := errors.Join(b.Compile(classpath, "warmup"), b.run("cp", JobJar, job)); err != nil {
				return err
			}
			classpath = append(classpath, classesDir)
		}
		class := jobs.StreamClass
		if use.SQL {
			class = jobs.SQLClass
		}
		return b.Java(slices.Concat(k.ModuleFlags(), []string{
			dump, "-Dlog.file=" + rehearsalDir + "/log", "-Dlog4j.configurationFile=" + rehearsalDir + "/conf/log4j.properties",
			"-cp", strings.Join(classpath, ":"), main, list.Path, rehearsalDir + "/conf",
			"run|-c|" + class + "|" + job + "|" + rehearsalDir, "list",
		})...)
	}
}

// ClassList names the classes on a sandbox's class path that match a pattern.
func (k *Kit) ClassList(classpath []string, patterns ...*regexp.Regexp) (sandbox.File, error) {
	list := sandbox.File{Path: rehearsalDir + "/classes.txt"}
	for _, jar := range classpath {
		archive, err := zip.OpenReader(k.HostPath(jar))
		if err != nil {
			return list, err
		}
		for _, entry := range archive.File {
			name, isClass := strings.CutSuffix(strings.ReplaceAll(entry.Name, "/", "."), ".class")
			if isClass && slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern != nil && pattern.MatchString(name) }) {
				list.Content = append(list.Content, name+"\n"...)
			}
		}
		_ = archive.Close() // it was only read
	}
	return list, nil
}

// HostPath is where a file of the kit lies outside the sandbox.
func (k *Kit) HostPath(inside string) string {
	for _, mount := range k.Mounts {
		if below, found := strings.CutPrefix(inside, mount.Path+"/"); found {
			return filepath.Join(mount.Host, below)
		}
	}
	return ""
}
