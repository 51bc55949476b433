// Package inspector saves what a running cluster's REST endpoint answers as evidence. It needs no Flink, JDK or sandbox.
package inspector

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/analysis/inspect"
	"flinklab/harness/badinput"
	"flinklab/harness/input/intake"
	"flinklab/harness/input/secret"
	"flinklab/harness/interrupt"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/given"
	"flinklab/harness/model/release"
	"flinklab/harness/run/rest"
)

// Options say what to inspect, and what to compare it with.
type Options struct {
	Endpoint rest.Options
	Inputs   intake.Request
	Expect   []string // KEY=VALUE
	Job      string   // a name or an id; every job that has not ended, if empty
	Out      string   // a new folder when empty
	Tool     string   // flinklab's version
	Command  []string // as recorded in the evidence
}

// Run checks the options, asks the cluster, and returns the folder of the evidence.
func Run(ctx context.Context, options Options) (evidence.Folder, error) {
	manifest := evidence.Manifest{Format: evidence.Format, Tool: options.Tool, Started: time.Now()}
	client, err := rest.New(options.Endpoint)
	if err != nil {
		return "", err
	}
	brief := inspect.Brief{Format: evidence.Format, Address: client.Address(), Job: options.Job}
	submission, err := readInputs(options, &brief)
	if err != nil {
		return "", badinput.Wrap(errors.New(secret.InMessage(err.Error(), os.Args)))
	}
	if err := evidence.CheckFree(options.Out); err != nil {
		return "", err
	}
	answers, err := collect(ctx, client, options.Job)
	if err != nil {
		return "", fmt.Errorf("cannot inspect %s: %w", brief.Address, err)
	}
	version, err := semver.NewVersion(answers.version)
	if err != nil || (release.Release{Version: version}).In("<1.18") {
		version = semver.MustParse("1.18")
		answers.remarks = append(answers.remarks, given.UnknownVersion.Of())
	}
	brief.UserInputs, brief.Unread, err = submission.Skim(release.Release{Version: version})
	if err != nil {
		return "", badinput.Wrap(err)
	}
	brief.Gaps, brief.Assumptions = answers.gaps, append(answers.remarks, brief.Assumptions...)

	defer interrupt.Delay()()
	dir, err := evidence.Create(options.Out)
	if err != nil {
		return "", err
	}
	manifest.Command = slices.Clone(options.Command)
	if at := slices.Index(manifest.Command, options.Endpoint.URL); at >= 0 {
		manifest.Command[at] = brief.Address
	}
	return evidence.Folder(dir), answers.save(evidence.Folder(dir), brief, submission.FreeText(), manifest)
}

func readInputs(options Options, brief *inspect.Brief) (submission *intake.Submission, err error) {
	brief.Expected, err = inspect.ParseExpected(options.Expect)
	if err != nil {
		return nil, err
	}
	options.Inputs.Environment = os.Environ()
	return intake.ReadForSkim(options.Inputs)
}
