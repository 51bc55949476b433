package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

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
		row(work, "", "not measured: %v", err)
		return nil
	}
	scenario := filepath.Join(b.dir, "one.yaml")
	if err := os.WriteFile(scenario, []byte(oneCase), 0o644); err != nil {
		return err
	}
	var seconds []float64
	var peak float64
	for _, mode := range strings.Fields("yarn-application kubernetes-application") {
		run := func() (cost, error) {
			return b.flinklab("run", scenario, "--mode", mode, "--runtime", "local", "--out", b.newFolder(mode))
		}
		// The first run warms the cache. It also shows the memory, since looking at that takes time.
		ctx, stop := context.WithCancel(b.ctx)
		seen := make(chan float64)
		go func() { seen <- peakOfControlPlane(ctx) }()
		_, err := run()
		stop()
		peak = max(peak, <-seen)
		if err != nil {
			return err
		}
		warm, err := median(run)
		if err != nil {
			return err
		}
		seconds = append(seconds, warm.seconds)
	}
	row(work, "1.25 times", "%.1f s against %.1f s, %.2f times", seconds[1], seconds[0], seconds[1]/seconds[0])
	row("The control plane's memory", "500 MB", "%.0f MB", peak)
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
