package main

import (
	"cmp"
	"os"
	"path/filepath"

	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/sandboxtest"
)

// The same three settings, in each way of giving them.
var containerInputs = map[string]string{
	"config.yaml": "jobmanager.memory.process.size: 1600m\ntaskmanager.memory.process.size: 2g\ntaskmanager.numberOfTaskSlots: 4\n",
	"compose.yaml": `x-flink: &flink
  image: flink
  environment:
    FLINK_PROPERTIES: |
      jobmanager.memory.process.size: 1600m
      taskmanager.memory.process.size: 2g
      taskmanager.numberOfTaskSlots: 4
services:
  jobmanager: {<<: *flink, command: jobmanager}
  taskmanager: {<<: *flink, command: taskmanager}
`,
	"deployment.yaml": `apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: orders}
spec:
  flinkVersion: v1_19
  serviceAccount: flink
  flinkConfiguration: {taskmanager.numberOfTaskSlots: "4"}
  jobManager: {resource: {memory: 1600m}}
  taskManager: {resource: {memory: 2g}}
  job: {jarURI: "local:///job.jar", parallelism: 1}
`,
}

// containers times a Compose file against a Standalone explain, and a FlinkDeployment against one with Flink's own client.
func (b *bench) containers() error {
	dir := b.newFolder("containers")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, text := range containerInputs {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	image, operator := os.Getenv(sandboxtest.ImageVariable), os.Getenv(sandboxtest.OperatorVariable)
	conf, compose := []string{"--conf", filepath.Join(dir, "config.yaml"), "--flink", flink}, filepath.Join(dir, "compose.yaml")
	for _, pair := range []struct {
		work, target, lacks string
		args, against       []string
	}{
		{"A Compose file without its image, against a Standalone `explain`", "1.5 times", "", []string{"-f", compose, "--flink", flink}, conf},
		{"A Compose file with an image, against the same", "1.5 times", unset(sandboxtest.ImageVariable), []string{"-f", compose, "--flink", "image:" + image}, conf},
		{
			"A FlinkDeployment, against a `kubernetes-application` one", "2.5 times", unset(sandboxtest.OperatorVariable),
			[]string{"-f", filepath.Join(dir, "deployment.yaml"), "--flink", flink, "--kubernetes-operator", operator},
			append([]string{"--mode", string(experiment.ModeWith(experiment.KubernetesOperator, false))}, append(conf, "--", "run-application", "-Dkubernetes.cluster-id=orders", "local:///job.jar")...),
		},
	} {
		if pair.lacks != "" {
			row(pair.work, pair.target, "not measured: %s", pair.lacks)
			continue
		}
		own, err := b.warmExplain(pair.args)
		against, otherErr := b.warmExplain(pair.against)
		if err := cmp.Or(err, otherErr); err != nil {
			return err
		}
		row(pair.work, pair.target, "%.1f s against %.1f s, %.2f times", own.seconds, against.seconds, own.seconds/against.seconds)
	}
	return nil
}

func unset(variable string) string {
	if os.Getenv(variable) != "" {
		return ""
	}
	return variable + " is not set"
}

// warmExplain is strict, since a refusal would be quick too.
func (b *bench) warmExplain(args []string) (cost, error) {
	run := func() (cost, error) {
		return b.flinklab(append([]string{"explain", "--strict", "--runtime", "docker", "--out", b.newFolder("explain")}, args...)...)
	}
	if _, err := run(); err != nil { // warms the cache
		return cost{}, err
	}
	return median(run)
}
