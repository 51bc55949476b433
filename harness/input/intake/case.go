package intake

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
	"flinklab/harness/run/ask"
)

// Flink is what a case needs to know of the release that it will run on.
type Flink struct {
	Label     string
	Release   release.Release
	Catalogue *setting.Catalogue
	Stock     []conffile.Entry
	Classes   *ask.Classes
	// HasPyFlink means that the distribution brings its own, which Flink prefers to the interpreter's.
	HasPyFlink bool
	// TryPython says why an interpreter does not work in a sandbox.
	TryPython func(experiment.Python) error
}

// Case is the submission as the sandbox will get it, and the brief that explains its evidence.
// It is called once. Every error but an ask.Error is the user's to fix.
func (s *Submission) Case(flink Flink) (experiment.Case, explain.Brief, error) {
	if err := s.askFlink(flink); err != nil {
		return experiment.Case{}, explain.Brief{}, err
	}
	b := &builder{Submission: s, flink: flink, setup: experiment.Setup{
		Mode: s.Mode, Trace: true, Platform: experiment.PlatformOptions{NoTarget: true, Site: s.site, Leftover: s.leftover},
		User: &experiment.UserJob{Jar: s.jar, Libs: s.libs},
	}}
	if s.Flink == "" {
		b.assume("No installation of yours was found, so Flink %s is used; --flink names another.", flink.Label)
	}
	b.brief.Assumptions = append(b.brief.Assumptions, s.assumptions...)
	if err := run(b.steps()...); err != nil {
		return experiment.Case{}, explain.Brief{}, err
	}
	if s.runsTestJob() {
		b.addTestJob()
	}
	const name = "explain"
	return experiment.Case{
		ID: name + "/" + flink.Label + "/" + string(s.Mode), Scenario: name, Flink: flink.Label, Setup: b.setup, Watches: b.watches(),
	}, b.brief, nil
}

// steps list the inputs, in the order in which findings are shown.
func (b *builder) steps() []func() error {
	surely := func(step func()) func() error { return func() error { step(); return nil } }
	b.variables = map[[3]string]string{}
	switch d := b.deployment; {
	case d == nil:
		b.setup.Deployment.FromImage = b.podsHaveImage && b.Mode.Spec().Platform.HasPods
		return []func() error{
			b.addFiles, surely(b.addEnvironment), surely(b.addContainers), surely(b.addClusterCommands), b.addJobCommand, b.addPods, surely(b.addStrayArguments), surely(b.doubtFiles),
		}
	case d.tool == experiment.KubernetesOperator:
		return []func() error{b.addDeployment, b.addJobCommand, b.finishDeployment}
	}
	return []func() error{b.addDeployment, surely(b.addClusterCommands), b.addJobCommand, surely(b.addStrayArguments), surely(b.doubtFiles), b.finishDeployment}
}

// addTestJob lets one of flinklab's jobs stand in for the user's, with --code for its code.
func (b *builder) addTestJob() {
	for _, assignment := range b.request.Code {
		key, value, _ := strings.Cut(assignment, "=")
		input := explain.Input{Value: experiment.Value{Layer: setting.Code, Key: key, Text: value, Origin: "--code"}}
		listed := len(b.setup.Values)
		value, keep := b.admit(input)
		// The test job has yet to set it, so it is not inline.
		b.setup.Values = b.setup.Values[:listed]
		if keep {
			input.Text = value
			b.setup.Values = append(b.setup.Values, input.Value)
		}
	}
	job := "a test job"
	b.setup.TestJob = experiment.StreamJob
	if b.suitsSQLJob() {
		b.setup.TestJob, job = experiment.SQLJob, "an SQL job of flinklab's, chosen for your table.* keys,"
	}
	missing := "No jar is named"
	switch {
	case b.jarIsMistaken():
		return // Flink refuses the command, so no job runs.
	case b.whyNoPython != "":
		b.brief.JobNotRun = b.whyNoPython + "."
		return
	case b.missingJar != "":
		missing = b.missingJar + " is not at hand"
	case b.job.Jar.Arg >= 0:
		missing = b.job.Jar.Text + " is not at hand"
	}
	b.brief.JobNotRun = fmt.Sprintf("%s, so %s stands in: --jar gives the jar, or --code KEY=VALUE what its code sets.", missing, job)
}

// suitsSQLJob reports whether only the SQL job can show some key. That job has no end, so it cannot run as a batch.
func (b *builder) suitsSQLJob() bool {
	return slices.ContainsFunc(b.setup.Values, func(v experiment.Value) bool {
		return strings.HasPrefix(v.Key, "table.") && b.flink.Catalogue.Has(v.Key)
	}) && !slices.ContainsFunc(b.setup.Values, func(v experiment.Value) bool {
		return v.Key == "execution.runtime-mode" && !strings.EqualFold(v.Text, "streaming")
	})
}

// watches has one for each setting that the user gave or meant to give. The target only names the mode.
func (b *builder) watches() []experiment.Watch {
	var watches []experiment.Watch
	seen := map[string]bool{cmdline.KeyTarget: true}
	for _, input := range b.brief.Inputs {
		meant := input.Kind != verdict.NotTested && b.flink.Catalogue.Has(input.Key)
		if name := witness.Resolve(input.Key, b.flink.Catalogue, b.Mode).Name; !seen[name] && (input.Kind == "" || meant) {
			watches, seen[name] = append(watches, experiment.Watch{Key: input.Key}), true
		}
	}
	return watches
}
