package cluster

import (
	"context"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/dist"
	"flinklab/harness/provision/kit"
	"flinklab/harness/sandbox"
)

// Platform is the infrastructure that a cluster runs on. The package platforms finds the one for a mode.
type Platform interface {
	// Preflight names what is missing for Equip, before any work starts.
	Preflight(store dist.Store) error
	// Equip adds the platform's own software to a kit.
	Equip(ctx context.Context, workshop kit.Workshop, k *kit.Kit) error
	// Compose adds the mode's steps to a recipe, and the settings that the harness needs there.
	Compose(r *Recipe) error
	// Start starts the platform in a new sandbox. Its processes end with ctx.
	Start(ctx context.Context, box sandbox.Sandbox, r *Recipe) (Instance, error)
	// Repro adapts a setup to the platform of whoever runs the repro folder. With javaHome, its JVMs are started from there.
	Repro(setup experiment.Setup, outDir, javaHome string) (Repro, error)
}

// Instance is a platform that runs in a sandbox. It holds one cluster at a time.
type Instance interface {
	// Ready says what the platform still waits for, after Start or Reset.
	Ready() error
	// Complete fills in the parts of a step that are known only now.
	Complete(step Step) Step
	// SessionID is the name by which a client finds the running session.
	SessionID() string
	// Deployed reports whether a cluster has been handed to the platform.
	Deployed() bool
	// RESTPorts lists where the cluster's REST API may listen.
	RESTPorts(r *Recipe) []int
	// Failure reports that the platform, or a process that it started, has ended.
	Failure() *evidence.Failure
	// Reset starts to end the cluster. After an error the sandbox is not used again.
	Reset() error
	// Collect saves the platform's own evidence, and the logs of the processes that it started.
	// An error means that the platform did not answer.
	Collect(ctx context.Context, to Collector) error
}

// Collector saves evidence. It goes on past whatever is missing.
type Collector interface {
	SaveOutput(p *Process)
	SaveJSON(name string, data any)
	SaveText(name, text string)
	// Note tells the reader of something that the platform could not do.
	Note(text string)
	// SaveFolder copies a folder of the sandbox. Rename gives each file's name in the evidence, or nothing to leave it out.
	SaveFolder(ctx context.Context, dir string, rename func(string) string)
}

// Repro is what a repro folder needs to know of the platform.
type Repro struct {
	Setup experiment.Setup
	// Needs tells the reader, in Markdown, what to prepare. Preamble is the shell code that checks it.
	Needs, Preamble string
	// Script is shell code that runs before the cluster is started. It may replace functions of lib.sh.
	Script string
}
