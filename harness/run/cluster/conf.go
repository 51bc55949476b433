package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/sandbox"
)

// flinkTuning shortens waits that only a harness minds.
var flinkTuning = map[string]string{
	"web.refresh-interval":                 "50",
	"metrics.fetcher.update-interval":      "300",
	"cluster.registration.error-delay":     "50",
	"cluster.registration.initial-timeout": "2000",
}

// witnessLogger keeps the line that names a job's restart strategy, whatever env.log.level says.
const witnessLogger = "\nlogger.flinklab.name = org.apache.flink.runtime.jobmaster.JobMaster\nlogger.flinklab.level = INFO\n"

// roomySlots lets one TaskManager run a whole test job.
const roomySlots = "16"

// addStockAndHarness works out what the file holds beside the scenario's own values. Both give way to any key that it names.
func (r *Recipe) addStockAndHarness() {
	harness := r.Harness
	if !r.Stock {
		maps.Copy(harness, flinkTuning)
	}
	maps.Copy(harness, r.job.Needs)
	if spec := r.Setup.Mode.Spec(); spec.Session && spec.Platform.Scheduled {
		harness["resourcemanager.taskmanager-timeout"] = "3600000" // the one TaskManager has to last from job to job
	}
	if r.job.Composed && !r.named["taskmanager.cpu.cores"] { // cores default to slots
		harness["taskmanager.numberOfTaskSlots"] = roomySlots
	}
	for _, entry := range r.Kit.Stock {
		if _, replaced := harness[entry.Key]; r.job.Composed && !replaced && !r.named[entry.Key] {
			r.Added = append(r.Added, experiment.Value{Layer: setting.Stock, Key: entry.Key, Text: entry.Value, Origin: "the release's file"})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(harness)) {
		if !r.named[key] {
			r.Added = append(r.Added, experiment.Value{Layer: setting.Harness, Key: key, Text: harness[key], Origin: "flinklab"})
		}
	}
}

// addConfs gives a conf folder to each side that has a step.
func (r *Recipe) addConfs() error {
	steps := slices.Concat(r.Cluster.Steps, r.Job.Steps)
	// A client in a container has that container's files.
	if r.Setup.Deployment.Tool == "" && slices.ContainsFunc(steps, func(step Step) bool { return step.Role == experiment.Client && !step.IsHarness }) {
		if err := r.addConf(setting.ClientFile, &r.Job, clientConf); err != nil {
			return err
		}
	}
	if r.Setup.Deployment.Tool != "" || slices.ContainsFunc(steps, func(step Step) bool { return step.Role != experiment.Client }) {
		return r.addConf(setting.ClusterFile, &r.Cluster, clusterConf)
	}
	return nil
}

// addConf writes one side's conf folder: literal text first, so that its lines keep their numbers, then the layers' values.
func (r *Recipe) addConf(side setting.Layer, stage *Stage, dir string) error {
	texts := map[string]string{}
	for _, file := range r.Setup.Files {
		if file.Layer == setting.File || file.Layer == side {
			texts[file.Name] = file.Text
		}
	}
	readable := slices.ContainsFunc(r.Kit.Release.ConfFiles(), func(name string) bool { _, given := texts[name]; return given })
	if !readable && r.job.Composed { // what Flink makes of a user's folder is there to be observed
		texts[r.Kit.Release.ConfFile()] = ""
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		var entries []conffile.Entry
		for _, value := range slices.Concat(r.Setup.ToGive(setting.File, side), r.Added) {
			if _, err := conffile.Render(value.Key, value.Text, conffile.SyntaxOf(name)); err != nil {
				return fmt.Errorf("%s: %w", value.Origin, err)
			}
			entries = append(entries, conffile.Entry{Key: value.Key, Value: value.Text})
		}
		content, err := conffile.Append([]byte(texts[name]), conffile.SyntaxOf(name), entries)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		stage.Files = append(stage.Files, sandbox.File{Path: dir + "/" + name, Content: content})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Kit.Logging)) {
		stage.Files = append(stage.Files, sandbox.File{Path: dir + "/" + name, Content: slices.Concat(r.Kit.Logging[name], []byte(witnessLogger))})
	}
	return nil
}

// checkValues refuses what Flink itself would change, or run, on the way to its layer.
func (r *Recipe) checkValues() error {
	if !r.job.Composed {
		return nil // what Flink does to a user's own input is there to be observed
	}
	legacy := r.Kit.Release.ConfFile() == conffile.LegacyName ||
		slices.ContainsFunc(r.Setup.Files, func(f experiment.File) bool {
			return f.Name == conffile.LegacyName && slices.Contains(r.Kit.Release.ConfFiles(), f.Name)
		})
	spec := r.Setup.Mode.Spec()
	var problems []error
	for _, value := range r.Setup.Values {
		if character, found := spec.Platform.ShellActsOn(value.Key, value.Text); found {
			problems = append(problems, fmt.Errorf("%s: Flink hands %s to a shell, so it cannot carry %q", value.Origin, value.Key, character))
		}
		if legacy && slices.Contains(spec.Shipped, value.Layer) {
			if _, err := conffile.Render(value.Key, value.Text, conffile.Legacy); err != nil {
				problems = append(problems, fmt.Errorf("%s: on %s this value travels in %s: %w", value.Origin, spec.Platform.Name, conffile.LegacyName, err))
			}
		}
	}
	return errors.Join(problems...)
}
