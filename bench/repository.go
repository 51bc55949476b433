package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// writeJobs makes a repository of jobs that share a configuration, each with a script of its own.
func (b *bench) writeJobs(count int) string {
	files := map[string]string{"conf/config.yaml": cleanConf, "common.sh": "export FLINK_CONF_DIR=../../conf\n"}
	for i := range count {
		files[fmt.Sprintf("jobs/job%d/submit.sh", i)] = fmt.Sprintf(". ../../common.sh\nflink run -p %d -Dpipeline.name=job%d -Dpipeline.max-parallelism=%d job.jar\n", 1+i%4, i, 128+i)
	}
	return b.write(files)
}

func (b *bench) repository() error {
	check := func(count int) float64 { return b.warm("check", "--runtime", "local", b.writeJobs(count)) }
	one, fifty, many := check(1), check(50), check(500)
	b.row("`check` of 1, 50 and 500 jobs", "4 times one; 12 times 50", "%.2f s, %.2f s and %.1f s", one, fifty, many)
	return nil
}

func (b *bench) plan() error {
	dir := b.writeJobs(10)
	commit := exec.CommandContext(b.ctx, "sh", "-c", "git init -q && git add . && git -c user.name=bench -c user.email=bench@example.com commit -qm jobs")
	commit.Dir = dir
	b.must(commit.Run())
	b.workingDir = dir
	defer func() { b.workingDir = "" }()
	planAfter := func(file, text string) float64 {
		b.must(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
		b.run("plan", "--runtime", "local")
		return b.run("plan", "--runtime", "local").seconds
	}
	one := planAfter("jobs/job0/submit.sh", ". ../../common.sh\nflink run -p 2 job.jar\n")
	b.row("`plan` of one job, with its base cached", "1.25 times `explain`", "%.1f s, against %.1f s", one, b.run("explain", "--runtime", "local", "job0").seconds)
	b.row("`plan` of a file that ten jobs share", "4 times one", "%.1f s", planAfter("conf/config.yaml", cleanConf+"restart-strategy.type: none\n"))
	return nil
}
