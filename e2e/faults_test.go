package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/run/lab"
	"flinklab/harness/sandbox"
	"flinklab/scenarios"
)

// twoJobs share a cluster where the mode allows it, and never a submission.
const twoJobs = `name: first
mode: %[1]s
layers: {cli: {parallelism.default: 2, restart-strategy.type: fixed-delay, restart-strategy.fixed-delay.attempts: 5}}
expect: {parallelism.default: cli, restart-strategy.fixed-delay.attempts: cli}
---
name: second
mode: %[1]s
layers: {cli: {parallelism.default: 3, restart-strategy.type: fixed-delay, restart-strategy.fixed-delay.attempts: 5}}
expect: {parallelism.default: cli}
`

// A moment is a word of a command, or of a request to REST.
const (
	atStart      = "-Dtest.build.data|/jobmanager.sh|--etcd-servers"
	atSubmission = "/bin/flink"
	atCollection = "/jobmanager/config"
	betweenJobs  = "mode=cancel"
)

// patience is the deadline where a test has to sit it out. A healthy phase needs less, also on a busy machine.
const patience = 40 * time.Second

// fault strikes the first sandbox that reaches its moment.
type fault struct {
	moment string
	strike func(ctx context.Context, box sandbox.Sandbox)
	// answer replaces REST's answers in the sandbox that was struck.
	answer func(string) string
	// lose drops the files with this ending from the sandbox that was struck.
	lose string

	once   sync.Once
	struck *faultySandbox
}

type faultySandbox struct {
	sandbox.Sandbox
	*fault
	mutex sync.Mutex
}

func (f *faultySandbox) reach(ctx context.Context, text string) {
	if slices.ContainsFunc(strings.Split(f.moment, "|"), func(word string) bool { return strings.Contains(text, word) }) {
		f.once.Do(func() {
			f.mutex.Lock()
			f.struck = f
			f.mutex.Unlock()
			if f.strike != nil {
				f.strike(ctx, f.Sandbox)
			}
		})
	}
}

func (f *faultySandbox) isStruck() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.struck == f
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func (f *faultySandbox) Exec(ctx context.Context, command sandbox.Command) (int, error) {
	if !slices.Contains(command.Args, "relay") {
		f.reach(ctx, strings.Join(command.Args, " "))
		return f.Sandbox.Exec(ctx, command)
	}
	command.Stdin = io.TeeReader(command.Stdin, writerFunc(func(request []byte) (int, error) {
		f.reach(ctx, string(request))
		return len(request), nil
	}))
	var pending []byte
	answers := command.Stdout
	command.Stdout = writerFunc(func(part []byte) (int, error) {
		pending = append(pending, part...)
		answer, whole := bytes.CutSuffix(pending, []byte{0})
		if !whole {
			return len(part), nil
		}
		pending = nil
		if f.answer != nil && f.isStruck() && bytes.HasPrefix(answer, []byte("HTTP")) {
			answer = []byte(f.answer(string(answer)))
		}
		_, err := answers.Write(append(answer, 0))
		return len(part), err
	})
	return f.Sandbox.Exec(ctx, command)
}

func (f *faultySandbox) Read(ctx context.Context, dir string, each func(string, io.Reader) error) error {
	return f.Sandbox.Read(ctx, dir, func(name string, content io.Reader) error {
		if f.lose != "" && f.isStruck() && strings.HasSuffix(name, f.lose) {
			f.lose = ""
			return nil
		}
		return each(name, content)
	})
}

// signal sends a signal to the sandbox's JVM with this main class, or to its program of this name. If there is none yet, it waits for it in the background.
func signal(name, class string) func(context.Context, sandbox.Sandbox) {
	const script = `while :; do
  for process in /proc/[0-9]*; do
    if [[ $(<"$process/comm") == "$1" ]] || { [[ $(<"$process/comm") == java ]] && grep -qzE "^[a-z.]+$1$" "$process/cmdline"; }; then
      kill -s "$0" "${process#/proc/}"
      exit
    fi
  done
  echo
  sleep 0.1
done`
	return func(ctx context.Context, box sandbox.Sandbox) {
		goOn := make(chan struct{})
		release := sync.OnceFunc(func() { close(goOn) })
		go func() {
			defer release()
			waiting := writerFunc(func(p []byte) (int, error) { release(); return len(p), nil })
			_, _ = box.Exec(ctx, sandbox.Command{Args: []string{"bash", "-c", script, name, class}, Stdout: waiting})
		}()
		<-goOn
	}
}

// suffer runs scenarios in this process, one at a time, with a fault.
func suffer(t *testing.T, options lab.Options, text string, f *fault) (runs []verdict.Run, dir string) {
	t.Helper()
	left := watchLeftovers(t)
	options.Out, options.Jobs = t.TempDir(), 1
	armed := false // not while the kit is made
	options.Intercept = func(box sandbox.Sandbox) sandbox.Sandbox {
		if !armed {
			return box
		}
		return &faultySandbox{Sandbox: box, fault: f}
	}
	l, err := lab.New(t.Context(), options)
	require.NoError(t, err)
	k, err := l.Open(t.Context(), "1.19.3")
	require.NoError(t, err)
	all, err := scenarios.Parse("faults.yaml", []byte(text))
	require.NoError(t, err)
	require.NoError(t, l.Fetch(t.Context(), k, all[0].Modes...))
	cases, err := scenarios.Expand(all, lab.Target(k))
	require.NoError(t, err)

	armed = true
	require.NoError(t, l.Run(t.Context(), cases))
	assert.Empty(t, left())
	results, err := l.Results()
	require.NoError(t, err)
	require.NotNil(t, f.struck, "the fault's moment never came: %s", results.Runs[0].Reason)
	return results.Runs, options.Out
}

func on(runtime string) lab.Options { return lab.Options{Sandbox: sandbox.Options{Runtime: runtime}} }

func TestKills(t *testing.T) {
	vanish := func(_ context.Context, box sandbox.Sandbox) { _ = box.Close() }
	jobManager, taskManager := signal("KILL", `\w+Entry[pP]oint`), signal("KILL", `\w+Runner`)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		for _, victim := range []struct {
			name, mode, cause string
			strike            func(context.Context, sandbox.Sandbox)
		}{
			{"JobManager", "standalone", "the JobManager was killed by signal 9", jobManager},
			{"TaskManager", "standalone", "the TaskManager was killed by signal 9", taskManager},
			{"sandbox", "standalone", "sandbox", vanish},
			{"YARN", "yarn-application", "YARN was killed by signal 9", signal("KILL", "MiniYarn")},
			{"JobManager on YARN", "yarn-application", "the JobManager's container was killed by signal 9", jobManager},
			{"TaskManager on YARN", "yarn-application", "a TaskManager's container was killed by signal 9", taskManager},
			{"API server", "kubernetes-application", "the API server was killed by signal 9", signal("KILL", "kube-apiserver")},
			{"JobManager on Kubernetes", "kubernetes-application", "the JobManager's pod was killed by signal 9", jobManager},
			{"TaskManager on Kubernetes", "kubernetes-application", "the TaskManager's pod was killed by signal 9", taskManager},
		} {
			for name, moment := range map[string]string{"start": atStart, "submission": atSubmission, "collection": atCollection} {
				if name == "start" && strings.Contains(victim.name, " on ") {
					continue // there they start with the submission
				}
				t.Run(victim.name+" at "+name, func(t *testing.T) {
					if victim.name != "JobManager" || moment != atSubmission {
						slow(t)
					}
					if experiment.Mode(victim.mode).Spec().Platform.HasPods {
						sandboxtest.NeedKubernetes(t)
					}
					runs, dir := suffer(t, on(runtime), fmt.Sprintf(twoJobs, victim.mode), &fault{moment: moment, strike: victim.strike})
					assert.Equal(t, verdict.Error, runs[0].Outcome)
					assert.Contains(t, runs[0].Reason, victim.cause)
					assert.Less(t, runs[0].Seconds, lab.DefaultTimeout.Seconds(), "it waited for the deadline")
					logs, err := os.ReadDir(filepath.Join(dir, runs[0].Folder, "logs"))
					require.NoError(t, err)
					assert.NotEmpty(t, logs)
					assert.Equal(t, verdict.Pass, runs[1].Outcome, runs[1].Reason)
				})
			}
		}
	})
}

func TestASharedClusterThatDiesBetweenJobsIsReplaced(t *testing.T) {
	slow(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		runs, _ := suffer(t, on(runtime), fmt.Sprintf(twoJobs, "standalone"), &fault{moment: betweenJobs, strike: signal("KILL", `\w+Entrypoint`)})
		assert.Equal(t, []verdict.Outcome{verdict.Pass, verdict.Pass}, []verdict.Outcome{runs[0].Outcome, runs[1].Outcome}, runs[1].Reason)
	})
}

func TestRESTMisbehaves(t *testing.T) {
	slow(t)
	body := func(json string) func(string) string {
		return func(string) string {
			return fmt.Sprintf("HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s", len(json), json)
		}
	}
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		for cause, f := range map[string]*fault{
			"no answer":     {moment: atCollection, strike: signal("STOP", `\w+Entrypoint`)},
			"cut off":       {moment: atCollection, answer: func(answer string) string { return answer[:len(answer)-2] }},
			"unknown shape": {moment: atSubmission, answer: body(`{"jobs":"many"}`)},
			"not JSON":      {moment: atCollection, answer: body(`<html>`)},
		} {
			t.Run(cause, func(t *testing.T) {
				options := on(runtime)
				options.Timeout = patience
				runs, _ := suffer(t, options, fmt.Sprintf(twoJobs, "standalone"), f)
				assert.Equal(t, verdict.Error, runs[0].Outcome)
				assert.Contains(t, runs[0].Reason, cause)
				assert.Equal(t, verdict.Pass, runs[1].Outcome, runs[1].Reason)
			})
		}
	})
}

func TestALogIsMissing(t *testing.T) {
	slow(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		runs, dir := suffer(t, on(runtime), fmt.Sprintf(twoJobs, "yarn-application"), &fault{moment: atCollection, lose: "/jobmanager.log"})
		assert.Equal(t, map[string]string{
			"first/1.19.3/yarn-application parallelism.default":                   "pass cli 2",
			"first/1.19.3/yarn-application restart-strategy.fixed-delay.attempts": "inconclusive  ",
			"second/1.19.3/yarn-application parallelism.default":                  "pass cli 3",
		}, verdicts(runs))
		assert.Equal(t, "logs/jobmanager.log is missing", runs[0].Settings[1].Reason)
		assert.FileExists(t, filepath.Join(dir, runs[0].Folder, "logs/taskmanager-1.log"))
	})
}

func TestSlotsNeverCome(t *testing.T) {
	slow(t)
	sandboxtest.EachRuntime(t, func(t *testing.T, runtime string) {
		t.Run("no TaskManager", func(t *testing.T) {
			options := on(runtime)
			options.Timeout = patience
			runs, _ := suffer(t, options, fmt.Sprintf(twoJobs, "standalone"), &fault{moment: atStart, strike: signal("STOP", `\w+Runner`)})
			assert.Equal(t, verdict.Error, runs[0].Outcome)
			assert.Contains(t, runs[0].Reason, "no TaskManager has registered")
			assert.Equal(t, verdict.Pass, runs[1].Outcome, runs[1].Reason)
		})
		t.Run("too few", func(t *testing.T) {
			runs, _ := suffer(t, on(runtime), `name: starved
mode: standalone
layers: {cli: {parallelism.default: 9}, file: {taskmanager.numberOfTaskSlots: 2, task.cancellation.timers.timeout: 1234}}
expect: {parallelism.default: cli, task.cancellation.timers.timeout: file}
`, &fault{moment: atStart})
			assert.Equal(t, []string{"its tasks did not run: the job needs 9 slots and the cluster here has 2"}, runs[0].Notes)
			assert.Equal(t, verdict.Pass, runs[0].Settings[0].Outcome, "the job's graph shows it")
			assert.Equal(t, verdict.Inconclusive, runs[0].Settings[1].Outcome, "only a task would read it")
		})
	})
}

func TestRetriesAreForErrorsOnly(t *testing.T) {
	slow(t)
	options := on(sandbox.Local)
	options.Retries = 2
	mistaken := strings.Replace(fmt.Sprintf(twoJobs, "standalone"), "expect: {parallelism.default: cli}", "expect: {parallelism.default: default}", 1)
	runs, _ := suffer(t, options, mistaken, &fault{moment: atSubmission, strike: signal("KILL", `\w+Entrypoint`)})
	assert.Equal(t, []any{verdict.Pass, 1, verdict.Fail, 0}, []any{runs[0].Outcome, runs[0].Retries, runs[1].Outcome, runs[1].Retries})
}

func TestTheEngineGoesAway(t *testing.T) {
	slow(t)
	sandboxtest.NeedDocker(t)
	left := watchLeftovers(t)
	host, cut := sandboxtest.Proxy(t)
	dir := t.TempDir()
	t.Run("cut", func(t *testing.T) {
		t.Setenv("DOCKER_HOST", host)
		command := startTwoJobs(t, dir, sandbox.Docker)
		cut()
		runs := finish(t, command).exits(t, 3).report(t).Runs
		assert.Equal(t, []verdict.Outcome{verdict.Pass, verdict.Error}, []verdict.Outcome{runs[0].Outcome, runs[1].Outcome}, runs[0].Reason)
		assert.Regexp(t, "(?i)engine|docker", runs[1].Reason)
	})
	assert.Eventually(t, func() bool { return len(left()) == 0 }, time.Minute, tick)
}

func TestADeadlineNamesItsFlag(t *testing.T) {
	assert.Contains(t, flinklab(t, t.TempDir(), "run", "--mode", "standalone", "--timeout", "300ms").exits(t, 3).stdout, "--timeout allows more time")
}
