package yarn

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
	"flinklab/jobs"
)

// miniYARN is a running YARN, as its launcher's events describe it. It holds one application at a time.
type miniYARN struct {
	process   *cluster.Process
	classpath []string
	commands  *io.PipeWriter

	mutex sync.Mutex
	state yarnState
}

type yarnState struct {
	logDir      string // set once YARN is ready
	killing     bool
	application string
	appState    string
	restPort    int
	diagnostics string
	containers  map[string]evidence.Container
}

type yarnEvent struct {
	Event       string `json:"event"`
	Logs        string `json:"logs"`
	Application string `json:"application"`
	State       string `json:"state"`
	Port        int    `json:"port"`
	Diagnostics string `json:"diagnostics"`
	evidence.Container
}

// Start implements cluster.Platform.
func (Platform) Start(life context.Context, box sandbox.Sandbox, r *cluster.Recipe) (cluster.Instance, error) {
	args, settings := []string{r.Kit.Runtime.JDK().Home + "/bin/java"}, map[string]string{}
	if !r.Stock {
		maps.Copy(settings, tuning)
		args = slices.Concat(args, r.JVMTuning(), cluster.GarbageCollector)
		if file := r.Kit.Archives[archive]; file != "" {
			args = append(args, "-XX:SharedArchiveFile="+file)
		}
	}
	maps.Copy(settings, r.Setup.Platform.Site)
	if err := box.Write(life, Files(r.Kit, settings)...); err != nil {
		return nil, err
	}
	stdin, commands := io.Pipe()
	events, stdout := io.Pipe()
	y := &miniYARN{commands: commands, classpath: ClientClasspath(r.Kit)}
	y.process = cluster.StartProcess(life, box, "YARN", "logs/yarn.log", sandbox.Command{
		Args:  slices.Concat(args, Flags(r.Kit), []string{jobs.MiniYARNClass, ClientSite}),
		Env:   []string{"JAVA_HOME=" + cluster.JavaHome},
		Stdin: stdin, Stdout: stdout,
	})
	go y.follow(events, func(logDir string) { sandbox.TrimLogs(life, box, evidence.LogEnd, logDir) })
	go func() {
		<-y.process.Ended
		_, _ = stdin.Close(), stdout.Close()
	}()
	return y, nil
}

func (y *miniYARN) follow(events io.Reader, trimLogs func(dir string)) {
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var event yarnEvent
		if json.Unmarshal(line, &event) == nil { // the JVM may print warnings here too
			y.apply(event)
		}
		if event.Event == "ready" {
			go trimLogs(event.Logs)
		}
	}
}

func (y *miniYARN) apply(event yarnEvent) {
	y.mutex.Lock()
	defer y.mutex.Unlock()
	s := &y.state
	switch event.Event {
	case "ready":
		s.logDir = event.Logs
	case "idle":
		*s = yarnState{logDir: s.logDir}
	case "application":
		if event.State == "KILLED" && s.application != event.Application {
			return // a late word on one that was cleared away
		}
		s.application, s.appState, s.restPort, s.diagnostics = event.Application, event.State, event.Port, event.Diagnostics
	case "container":
		if event.Application == s.application {
			s.containers = maps.Clone(s.containers) // readers keep the old map
			if s.containers == nil {
				s.containers = map[string]evidence.Container{}
			}
			s.containers[event.ID] = event.Container
		}
	}
}

func (y *miniYARN) now() yarnState {
	y.mutex.Lock()
	defer y.mutex.Unlock()
	return y.state
}

func (y *miniYARN) Ready() error {
	switch state := y.now(); {
	case state.logDir == "":
		return errors.New("it is not ready")
	case state.killing:
		return errors.New("some containers still run")
	}
	return nil
}

func (y *miniYARN) Complete(step cluster.Step) cluster.Step {
	step.Env = append([]string{"HADOOP_CONF_DIR=" + HadoopConfDir, "HADOOP_CLASSPATH=" + strings.Join(y.classpath, ":")}, step.Env...)
	return step
}

// SessionID is well-formed before there is a session too, since the session's own script may read a file that holds it.
func (y *miniYARN) SessionID() string { return cmp.Or(y.now().application, "application_0_0000") }

func (y *miniYARN) Deployed() bool { return y.now().application != "" }

func (y *miniYARN) RESTPorts(*cluster.Recipe) []int {
	return slices.DeleteFunc([]int{y.now().restPort}, func(port int) bool { return port <= 0 })
}

func (y *miniYARN) Failure() *evidence.Failure {
	if failure := y.process.Failure(); failure != nil {
		failure.Refusal = false // YARN is the harness's, not Flink's
		return failure
	}
	return y.now().failure()
}

func (y *miniYARN) Collect(ctx context.Context, to cluster.Collector) error {
	to.SaveOutput(y.process)
	y.process.Output.Reset()
	to.SaveFolder(ctx, serverConfDir, func(name string) string { return map[string]string{"yarn-site.xml": "yarn/" + name}[name] })
	state := y.now()
	if state.application == "" {
		return nil
	}
	grants := state.grants()
	to.SaveJSON(evidence.Containers, grants)
	to.SaveFolder(ctx, path.Join(state.logDir, state.application), func(name string) string {
		container, file := path.Split(name)
		if rest, isTaskManager := strings.CutPrefix(file, "taskmanager"); isTaskManager {
			n := slices.IndexFunc(grants, func(grant evidence.Container) bool { return grant.ID+"/" == container })
			return fmt.Sprintf("logs/taskmanager-%d%s", n, rest)
		} else if strings.HasPrefix(file, "jobmanager") {
			return "logs/" + file
		}
		return ""
	})
	return nil
}

// Reset starts to end every application. YARN is ready again once no container runs.
func (y *miniYARN) Reset() error {
	y.mutex.Lock()
	y.state.killing = true
	y.mutex.Unlock()
	_, err := io.WriteString(y.commands, "kill\n")
	return err
}

func (s yarnState) grants() []evidence.Container {
	return slices.SortedFunc(maps.Values(s.containers), func(a, b evidence.Container) int { return strings.Compare(a.ID, b.ID) })
}

var masterExit = regexp.MustCompile(`exitCode: (\d+)`)

// failure says whether the application, or one of its containers, has ended.
func (s yarnState) failure() *evidence.Failure {
	if s.killing {
		return nil
	}
	masterLogs := []string{evidence.JobManagerLog, "logs/jobmanager.err", evidence.ClientOutput}
	if match := masterExit.FindStringSubmatch(s.diagnostics); match != nil {
		code, _ := strconv.Atoi(match[1])
		return cluster.Exited("the JobManager's container", code, masterLogs...)
	}
	if slices.Contains([]string{"FINISHED", "FAILED", "KILLED"}, s.appState) {
		return &evidence.Failure{What: "the YARN application ended as " + s.appState, Refusal: s.appState != "KILLED", Logs: masterLogs}
	}
	for n, container := range s.grants() {
		switch {
		case container.Exit == nil || *container.Exit < 0: // YARN's own codes, as for a container that Flink gave back
		case container.Master:
			return cluster.Exited("the JobManager's container", *container.Exit, masterLogs...)
		case *container.Exit != 0:
			log := fmt.Sprintf("logs/taskmanager-%d", n)
			return cluster.Exited("a TaskManager's container", *container.Exit, log+".log", log+".err")
		}
	}
	return nil
}
