package main

import (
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
	dir := b.write(containerInputs)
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
			b.row(pair.work, pair.target, "not measured: %s", pair.lacks)
			continue
		}
		strict := []string{"--strict", "--runtime", "docker"} // A refusal would be quick too.
		own, against := b.warm("explain", append(strict, pair.args...)...), b.warm("explain", append(strict, pair.against...)...)
		b.row(pair.work, pair.target, "%.1f s against %.1f s, %.2f times", own, against, own/against)
	}
	return nil
}

func unset(variable string) string {
	if os.Getenv(variable) != "" {
		return ""
	}
	return variable + " is not set"
}
