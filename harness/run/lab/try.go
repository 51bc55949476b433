package lab

import (
	"context"
	"errors"
	"os"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/sandbox"
	"flinklab/scenarios"
)

// Try runs a scenario of one case on the lab's first Flink, and keeps no evidence of it.
func (l *Lab) Try(ctx context.Context, name string, scenario []byte) (verdict.Run, error) {
	parsed, err := scenarios.Parse(name, scenario)
	if err != nil {
		return verdict.Run{}, err
	}
	cases, err := scenarios.Expand(parsed, Target(l.kits[0]))
	if err != nil {
		return verdict.Run{}, err
	}
	scratch := &Lab{options: l.options, workshop: l.workshop, kits: l.kits[:1], secrets: secret.New(), manifest: evidence.Manifest{Format: evidence.Format}}
	scratch.secrets.AddOptions(l.kits[0].Catalogue)
	scratch.options.Out, err = os.MkdirTemp(sandbox.ScratchParent(), "flinklab-try-")
	if err != nil {
		return verdict.Run{}, err
	}
	defer func() { _ = os.RemoveAll(scratch.options.Out) }()
	if err := errors.Join(scratch.Run(ctx, cases), ctx.Err()); err != nil {
		return verdict.Run{}, err
	}
	results, err := scratch.Results()
	if err != nil {
		return verdict.Run{}, err
	}
	return results.Runs[0], nil
}
