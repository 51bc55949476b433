package intake

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/script"
	"flinklab/harness/input/standin"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
)

// process is a container in which one of Flink's processes runs.
type process struct {
	workload.Container
	role experiment.Role
	// call is the call of Flink's script that the container comes to.
	call command
	// prefix is how many words of the entrypoint and the command stand before the call's arguments.
	// It is -1 where the call lies inside a shell command, or is not seen at all.
	prefix int
	// bypasses means that the image's own entrypoint does not run before the call.
	bypasses bool
	// isReplaced means that the call is run by itself, without the rest of the container's command.
	isReplaced bool
}

func (d *deployment) roles() []experiment.Role {
	return slices.DeleteFunc([]experiment.Role{experiment.JobManager, experiment.TaskManager, experiment.Client}, func(role experiment.Role) bool {
		return d.processes[role] == nil
	})
}

var rolesOfPrograms = map[cmdline.Program]experiment.Role{
	cmdline.JobManager: experiment.JobManager, cmdline.StandaloneJob: experiment.JobManager, cmdline.StartCluster: experiment.JobManager,
	cmdline.TaskManager: experiment.TaskManager, cmdline.Flink: experiment.Client, cmdline.SQLClient: experiment.Client,
}

const foreground = "start-foreground"

// recognise finds the process of Flink's that a container starts. It is nil if there is none.
func (s *Submission) recognise(c workload.Container) *process {
	p := &process{Container: c, prefix: -1}
	words := slices.Concat(c.Entrypoint, c.Command)
	first := 0
	if len(words) > 0 && path.Base(words[0].Value()) == path.Base(standin.Entrypoint) {
		first = 1
	} else if len(c.Entrypoint) > 0 && len(c.Command) > 0 && cmdline.ImageCommands[c.Command[0].Value()] != "" {
		first = len(c.Entrypoint) // It is an entrypoint of the user's own, which takes the same words.
	}
	p.bypasses = c.Entrypoint != nil && first == 0
	if first < len(words) {
		s.takeCall(p, words, first)
	}
	if p.call.Program == "" && !s.findCallInShell(p, words) {
		p.guessByName()
	}
	p.role, p.call.origin, p.call.container = rolesOfPrograms[p.call.Program], c.Origin, &p.Container
	if p.role == "" || p.call.skim() != nil || p.call.Action == "gateway" {
		return nil
	}
	return p
}

// takeCall is for a command that is itself a call of one of Flink's scripts, or a word that the entrypoint takes for one.
func (s *Submission) takeCall(p *process, words []workload.Text, first int) {
	program, isScript := cmdline.ProgramOf(words[first].Value())
	if daemon := cmdline.ImageCommands[words[first].Value()]; daemon != "" {
		program, p.prefix, p.call.words = daemon, first+1, []word{{text: foreground, origin: p.Origin}}
	} else if !isScript {
		return
	}
	p.call.Program = program
	for _, text := range words[first+1:] {
		p.call.words = append(p.call.words, s.wordOf(text))
	}
	switch {
	case !isScript:
	case rolesOfPrograms[program] == experiment.Client:
		p.prefix = first
	case len(p.call.words) > 0 && p.call.words[0].text == foreground:
		p.prefix = first + 2
	}
}

func (s *Submission) wordOf(text workload.Text) word {
	if found, isScripts := s.scriptWords[text.Node]; isScripts {
		return scriptWord(found)
	}
	return word{text: text.Value(), origin: text.Origin(), unknown: text.Unknown}
}

var throughEntrypoint = regexp.MustCompile(`(?:\S*/)?docker-entrypoint\.sh\s+((?:jobmanager|taskmanager|standalone-job)\b)?`)

// findCallInShell reads the command as a script. A daemon counts before a client.
func (s *Submission) findCallInShell(p *process, words []workload.Text) bool {
	if len(words) == 0 {
		return false
	}
	text, source := words[0], shellescape.QuoteCommand(workload.Values(words))
	isForShell := func(w workload.Text) bool { return shellOption.MatchString(w.Value()) }
	if at := slices.IndexFunc(words, isForShell); at > 0 && at+1 < len(words) {
		text, source = words[at+1], words[at+1].Value()
	}
	p.bypasses = p.bypasses && !throughEntrypoint.MatchString(source)
	source = throughEntrypoint.ReplaceAllStringFunc(source, func(call string) string {
		if daemon := throughEntrypoint.FindStringSubmatch(call)[1]; daemon != "" {
			return string(cmdline.ImageCommands[daemon]) + " " + foreground
		}
		return ""
	})
	vars := map[string]string{"FLINK_HOME": kit.FlinkHome}
	for _, variable := range p.Env {
		if variable.Unknown == "" {
			vars[variable.Name] = variable.Value()
		}
	}
	found, _ := script.Parse(p.Name, []byte(source), vars) // A text that is no script calls nothing.
	for _, each := range found.Commands {
		c, err := s.scriptCommand(each)
		if err != nil || p.call.Program != "" && rolesOfPrograms[c.Program] == experiment.Client {
			continue
		}
		c.env, c.dir, c.conditional, c.leftOut = nil, "", false, nil
		for i, arg := range each.Args {
			name, _, _ := strings.Cut(c.words[i].text, "=")
			c.words[i].origin = text.OriginOf(max(arg.Used.Line-1, 0), name)
		}
		p.call = c
	}
	return p.call.Program != ""
}

var (
	shellOption = regexp.MustCompile(`^-[a-z]*c$`)
	daemonName  = regexp.MustCompile(`(?i)(job|task)[-_]?manager`)
)

// guessByName is for a container whose command is its image's own, or a script that is not at hand.
func (p *process) guessByName() {
	name := daemonName.FindStringSubmatch(p.Name + " " + strings.Join(p.Hosts, " "))
	mentionsFlink := strings.Contains(strings.ToLower(p.Image.Value()+p.BuiltFrom), "flink") || p.Variable(setting.PropertiesVariable) != ""
	if name != nil && mentionsFlink {
		p.call = command{Command: cmdline.Command{Program: cmdline.ImageCommands[strings.ToLower(name[1])+"manager"]}, words: []word{{text: foreground, origin: p.Origin}}}
	}
}

// submitsNothing is true of an SQL client that only waits for someone to type.
func (p *process) submitsNothing() bool {
	return p.call.Program == cmdline.SQLClient && len(p.call.Values("f")) == 0
}

// takeContainers chooses one container for each role, and makes their calls the submission's commands.
func (s *Submission) takeContainers(tool experiment.Tool, containers []workload.Container, origin string) error {
	d := &deployment{tool: tool, processes: map[experiment.Role]*process{}}
	s.deployment = d
	var clients []*process
	for _, c := range containers {
		d.hosts = append(d.hosts, c.Hosts...)
		switch p := s.recognise(c); {
		case p == nil:
			d.passOver(c.Name, c.Origin, "is not started, since it is not seen to start a JobManager or a TaskManager, or to submit a job")
		case p.role == experiment.Client:
			clients = append(clients, p)
		case d.processes[p.role] != nil:
			d.passOver(c.Name, c.Origin, "is not started, so none of its settings is tested: the sandbox has one process of each kind")
		default:
			d.processes[p.role] = p
		}
	}
	if len(d.processes) == 0 {
		return fmt.Errorf("%s: nothing here starts a JobManager or a TaskManager; flinklab looks for a command such as jobmanager, standalone-job or taskmanager", origin)
	}
	s.addMissingDaemon()
	if err := s.chooseClient(clients); err != nil {
		return err
	}
	s.cluster = nil
	for _, role := range d.roles() {
		p := d.processes[role]
		if p.Problem != nil {
			return p.Problem
		}
		if role != experiment.Client && !p.call.submitsJob() {
			s.cluster = append(s.cluster, p.call)
		}
	}
	s.request.Mode, s.request.Leftover = experiment.ModeWith(tool, s.job.Program != cmdline.StandaloneJob), ""
	return nil
}

// addMissingDaemon gives a cluster the process that it lacks, from the image of the other.
func (s *Submission) addMissingDaemon() {
	d := s.deployment
	for role, other := range map[experiment.Role]experiment.Role{experiment.JobManager: experiment.TaskManager, experiment.TaskManager: experiment.JobManager} {
		if d.processes[role] != nil {
			continue
		}
		model := d.processes[other]
		c := workload.Container{Name: string(role), Origin: model.Origin, Image: model.Image, BuiltFrom: model.BuiltFrom}
		if model.call.Program == cmdline.StartCluster {
			c = model.Container
			model.call.Program, model.call.words = cmdline.JobManager, []word{{text: foreground, origin: model.Origin}}
			model.isReplaced = true
			_ = model.call.skim() // It has its action.
		} else {
			s.assume("No container starts %s, so one is started from the same image, with nothing set.", role.Title())
		}
		c.Entrypoint, c.Command = nil, []workload.Text{workload.TextAt(model.Image.File, 1, string(role))}
		d.processes[role] = s.recognise(c)
	}
}

// chooseClient finds the command that submits the job, and the container that it runs in.
func (s *Submission) chooseClient(clients []*process) (err error) {
	d := s.deployment
	jobManager := d.processes[experiment.JobManager]
	submitting := slices.DeleteFunc(slices.Clone(clients), (*process).submitsNothing)
	var chosen *process
	switch hasOwnCommand := len(s.request.Args) > 0 || s.job.Program != "" && !s.job.assumed; {
	case jobManager.call.submitsJob() && hasOwnCommand:
		return fmt.Errorf("%s: this container runs a job of its own, so no other command goes with it; --jar gives its jar", jobManager.Origin)
	case jobManager.call.submitsJob():
		s.job = jobManager.call
	case len(s.request.Args) > 0:
		s.job, err = s.typedCommand(s.request.Args)
		s.assume("Your command is run in the JobManager's container, as with docker exec or kubectl exec, so it has that container's configuration.")
	case hasOwnCommand:
	case len(submitting) > 0:
		calls := make([]command, len(submitting))
		for i, p := range submitting {
			calls[i] = p.call
		}
		var at int
		if at, err = s.chooseCommand(calls); err == nil {
			chosen, s.job = submitting[at], calls[at]
		}
	default:
		s.job = command{Command: cmdline.Command{Program: cmdline.Flink, Jar: cmdline.Value{Arg: -1}}, assumed: true}
		where := jobManager
		if len(clients) > 0 {
			chosen, where = clients[0], clients[0]
		}
		s.assume("Nothing submits a job, so one is submitted with no options from the container %s (%s), and has its configuration.", where.Name, where.Origin)
	}
	if chosen != nil {
		d.processes[experiment.Client] = chosen
	}
	for _, p := range clients {
		if p != chosen {
			d.passOver(p.Name, p.Origin, "is not started, so none of its settings is tested: another command submits the job")
		}
	}
	return err
}
