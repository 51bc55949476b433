package main

import (
	"context"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/sandboxtest"
)

const oneCase = `name: one
mode: [yarn-application, kubernetes-application]
layers: {cli: {parallelism.default: 5, taskmanager.memory.process.size: 2048m}, code: {parallelism.default: 3}}
expect: {parallelism.default: code, taskmanager.memory.process.size: cli}
`

// kubernetes times one case there and on YARN, each with its platform's start.
func (b *bench) kubernetes() error {
	const work = "A case on Kubernetes, against one on YARN"
	if err := sandboxtest.LacksKubernetes(); err != nil {
		b.row(work, "", "not measured: %v", err)
		return nil
	}
	args := []string{b.write(map[string]string{"one.yaml": oneCase}), "--runtime", "local", "--mode"}
	// The memory is seen in a run of its own, since looking at it takes time.
	ctx, stop := context.WithCancel(b.ctx)
	peak := make(chan float64)
	go func() { peak <- peakOfControlPlane(ctx) }()
	inPods := string(experiment.ModeWith(experiment.KubernetesOperator, false))
	b.run("run", append(args, inPods)...)
	stop()
	b.row("The control plane's memory", "500 MB", "%.0f MB", <-peak)
	own, onYARN := b.warm("run", append(args, inPods)...), b.warm("run", append(args, "yarn-application")...)
	b.row(work, "1.25 times", "%.1f s against %.1f s, %.2f times", own, onYARN, own/onYARN)
	return nil
}

// peakOfControlPlane is the most resident memory, in MB, that its programs have together until ctx ends.
func peakOfControlPlane(ctx context.Context) (peak float64) {
	for ctx.Err() == nil {
		var total float64
		all, _ := process.ProcessesWithContext(ctx) // A process that ends meanwhile takes no memory.
		for _, p := range all {
			command, _ := p.CmdlineWithContext(ctx)
			if memory, err := p.MemoryInfoWithContext(ctx); err == nil && strings.HasPrefix(command, "/opt/kubernetes/") {
				total += float64(memory.RSS) / 1e6
			}
		}
		peak = max(peak, total)
		time.Sleep(100 * time.Millisecond)
	}
	return peak
}
