package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/run/lab"
)

// bothModes run one after the other on one control plane. The first leaves objects in a namespace of its own.
const bothModes = `name: application
mode: kubernetes-application
layers:
  deploy: {kubernetes.namespace: first, kubernetes.taskmanager.cpu.limit-factor: 3}
  cli: {taskmanager.memory.process.size: 1300m, high-availability.type: kubernetes, high-availability.storageDir: "file:///tmp/ha"}
  code: {parallelism.default: 3}
  pod-template: {taskmanager.memory.process.size: 7Gi, kubernetes.service-account: mine}
expect:
  parallelism.default: code
  taskmanager.memory.process.size@granted: cli
  kubernetes.taskmanager.cpu.limit-factor: deploy
  kubernetes.service-account: pod-template
  high-availability.type: cli
---
name: session
mode: kubernetes-session
layers:
  session: {taskmanager.numberOfTaskSlots: 5}
  cli: {taskmanager.numberOfTaskSlots: 6}
expect: {taskmanager.numberOfTaskSlots: session, kubernetes.service-account: default}
`

func TestKubernetes(t *testing.T) {
	sandboxtest.NeedKubernetes(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir := t.TempDir()
		write(t, dir, "s.yaml", bothModes)
		t.Setenv("KUBECONFIG", write(t, dir, "kubeconfig", "not: [a kubeconfig"))
		runs := flinklab(t, dir, "run", "s.yaml", "--runtime", runtime, "--jobs", "1", "--out", "out", "--format", "json").exits(t, 0).report(t).Runs
		require.Len(t, runs, 2)
		for i, namespace := range []string{"first", "default"} {
			assert.Equal(t, verdict.Pass, runs[i].Outcome)
			for _, kind := range []string{"pods", "deployments", "services", "configmaps"} {
				objects, err := os.ReadFile(filepath.Join(dir, "out", runs[i].Folder, "kubernetes", kind+".json"))
				require.NoError(t, err)
				all := gjson.GetBytes(objects, "#.metadata.namespace").Array()
				assert.NotEmpty(t, all, kind)
				for _, found := range all {
					assert.Equal(t, namespace, found.Str, "%s of another case", kind)
				}
			}
		}
		var second evidence.Record
		require.NoError(t, evidence.Folder(filepath.Join(dir, "out", runs[1].Folder)).ReadJSON(evidence.RecordFile, &second))
		assert.NotContains(t, phaseNames(second), "sandbox", "the control plane was not kept")
	})
}

func phaseNames(record evidence.Record) (names []string) {
	for _, phase := range record.Phases {
		names = append(names, phase.Name)
	}
	return names
}

const podOfManyParts = `name: parts
mode: kubernetes-application
files:
  - layer: pod-template
    text: |
      kind: Pod
      spec:
        initContainers:
          - name: first
            image: busybox
            env:
              - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
              - {name: WORD, value: "in-$(POD)-$$(POD)"}
            command: [sh, -c, 'echo "$WORD" >/scratch/word']
            volumeMounts: [{name: shared, mountPath: /scratch}]
          - name: second
            image: busybox
            command: [sh, -c, 'cat /opt/flink/usrlib/word; touch /opt/flink/conf/new 2>/dev/null || echo refused']
            volumeMounts: [{name: shared, mountPath: /opt/flink/usrlib}, {name: flink-config-volume, mountPath: /opt/flink/conf}]
        containers:
          - name: flink-main-container
            env: [{name: FLINK_PROPERTIES, value: "taskmanager.numberOfTaskSlots: 9"}, {name: REGION, value: north}]
            volumeMounts: [{name: state, mountPath: /flink-state}]
          - {name: logger, image: fluent-bit}
        volumes:
          - {name: shared, emptyDir: {}}
          - {name: state, persistentVolumeClaim: {claimName: state}}
layers:
  deploy: {containerized.taskmanager.env.REGION: south}
expect: {containerized.taskmanager.env.REGION: deploy}
`

func TestTheNodeRunsWhatThePodSays(t *testing.T) {
	slow(t)
	sandboxtest.NeedKubernetes(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir := t.TempDir()
		write(t, dir, "s.yaml", podOfManyParts)
		run := flinklab(t, dir, "run", "s.yaml", "--runtime", runtime, "--out", "out", "--format", "json").exits(t, 0).report(t).Runs[0]
		saved := func(name string) string {
			text, err := os.ReadFile(filepath.Join(dir, "out", run.Folder, name))
			require.NoError(t, err)
			return string(text)
		}
		assert.Equal(t, "in-default-$(POD)\nrefused\n", saved("logs/jobmanager-second.log"))
		assert.JSONEq(t, `["north", "south"]`,
			gjson.Get(saved(evidence.Pods), `#(metadata.labels.component=="taskmanager").spec.containers.#(name=="flink-main-container").env.#(name=="REGION")#.value`).Raw)
		for _, untested := range []string{"the sidecar logger", "the volume state", "FLINK_PROPERTIES"} {
			assert.Contains(t, strings.Join(run.Notes, "\n"), "not tested: "+untested)
		}
	})
}

func TestKubernetesRefusesBadInputAtOnce(t *testing.T) {
	slow(t)
	sandboxtest.NeedKubernetes(t)
	for words, given := range map[string]string{
		"a lowercase RFC 1123":                    `layers: {deploy: {kubernetes.cluster-id: My_Cluster}}`,
		"quantities must match":                   `layers: {pod-template: {jobmanager.pod.requests.ephemeral-storage: lots}}`,
		"must be less than or equal to ephemeral": `layers: {pod-template: {taskmanager.pod.requests.ephemeral-storage: 2Gi, taskmanager.pod.limits.ephemeral-storage: 1Gi}}`,
		"exited with code 7":                      `files: [{layer: pod-template, text: "spec: {initContainers: [{name: a, image: b, command: [sh, -c, exit 7]}]}"}]`,
	} {
		t.Run(words, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, "s.yaml", "name: bad\nmode: kubernetes-application\nexpect: {parallelism.default: default}\n"+given)
			run := flinklab(t, dir, "run", "s.yaml", "--format", "json").exits(t, 3).report(t).Runs[0]
			assert.Contains(t, run.Reason, words)
			assert.Less(t, run.Seconds, lab.DefaultTimeout.Seconds()/2)
		})
	}
}

func TestNothingOfKubernetesOutlivesAKill(t *testing.T) {
	slow(t)
	sandboxtest.NeedKubernetes(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		dir, left := t.TempDir(), watchLeftovers(t)
		write(t, dir, "s.yaml", bothModes)
		command := start(t, dir, "run", "s.yaml", "--runtime", runtime, "--jobs", "1", "--out", "out")
		require.Eventually(t, func() bool {
			records, _ := filepath.Glob(dir + "/out/*/" + evidence.RecordFile)
			return len(records) > 0
		}, 5*time.Minute, tick)
		require.NotEmpty(t, left())
		require.NoError(t, command.Process.Signal(syscall.SIGKILL))
		finish(t, command)
		assert.Eventually(t, func() bool { return len(left()) == 0 }, time.Minute, tick)
	})
}

func TestWithoutKubernetes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "s.yaml", bothModes)
	assert.Contains(t, flinklab(t, dir, "run", "s.yaml", "--kubernetes", dir).exits(t, 2).stderr, "it has no etcd")

	_, home, _ := strings.Cut(strings.TrimSpace(flinklab(t, dir, "fetch", "--runtime", "local", "--mode", "standalone").exits(t, 0).stdout), " ")
	t.Setenv("FLINKLAB_CACHE", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	assert.Contains(t, flinklab(t, dir, "run", "s.yaml", "--runtime", "local", "--flink", home).exits(t, 3).stderr, "install micromamba")
	assert.Regexp(t, `-- +Kubernetes .*--kubernetes`, flinklab(t, dir, "doctor", "--runtime", "local").stdout)
}
