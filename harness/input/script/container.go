package script

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/model/given"
)

// Container is a call of Docker, Podman, Compose or kubectl that runs Flink, or may do so.
type Container struct {
	Place     Place
	Call      string // such as "docker run"
	Variables []Variable
	Options   []Option
	Image     Word   // or, for exec, the container
	Command   []Word // for the image's entrypoint, such as "taskmanager -Dkey=value"; or, for up, the services
	Dir       Word   // the script's working folder
	Exported  map[string]Word
	Unread    []Word // files of variables that cannot be read here, and unknown words that stand for options
	Compose   bool
}

// Option is one of the tool's own. A switch has no value.
type Option struct {
	Name  string
	Value Word
}

// StartsProject reports whether the call starts the services of Compose files.
func (c Container) StartsProject() bool { return c.Compose && strings.HasSuffix(c.Call, " up") }

// StartsImage reports whether the call makes a container from an image, on this machine.
func (c Container) StartsImage() bool {
	return !c.Compose && !strings.HasPrefix(c.Call, "kubectl") && !strings.HasSuffix(c.Call, " exec")
}

// Variable is an environment variable that a container is given.
type Variable struct {
	Name  string
	Value Word // it is used at the option, or at a line of a file of variables
}

var (
	containerTools = []string{"docker-compose", "podman-compose", "compose", "docker", "podman", "nerdctl", "kubectl"}

	// These options of the container tools take no value. All others take one.
	shortSwitches = "ditTPqD"
	longSwitches  = strings.Fields(`--rm --detach --interactive --tty --no-TTY --no-tty --stdin --privileged --init --read-only --publish-all
		--quiet --replace --no-healthcheck --oom-kill-disable --sig-proxy --no-deps --service-ports --use-aliases --build --remove-orphans
		--quiet-pull --wait --force-recreate --no-recreate --no-build --no-color --abort-on-container-exit --renew-anon-volumes --watch
		--compatibility --debug --tls --tlsverify --verbose --remote --command --env-host --insecure-skip-tls-verify`)

	variableLine = regexp.MustCompile(`^(?:[A-Za-z_][\w.-]*=|[A-Z_][A-Z0-9_]*$)`)
)

// containerTool names the tool that a command's first word calls. An unknown word is judged by its name, as $DOCKER.
func containerTool(word Word) (string, bool) {
	for _, tool := range containerTools {
		if path.Base(word.Text()) == tool || word.whollyUnknown() && strings.Contains(strings.ToLower(word.Text()), tool) {
			return tool, true
		}
	}
	return "", false
}

// containerCall reads the arguments of a container tool.
func (r *reader) containerCall(tool string, args []Word, place Place) {
	c := &Container{Place: place, Call: tool, Dir: r.state.dir, Compose: strings.HasSuffix(tool, "compose")}
	verb := ""
	for verb == "" || verb == "compose" || verb == "container" {
		args = r.containerOptions(c, args)
		if len(args) == 0 {
			return
		}
		verb, args = args[0].Text(), args[1:]
		c.Call, c.Compose = c.Call+" "+verb, c.Compose || verb == "compose"
	}
	switch {
	case c.Compose && verb == "up":
		c.Exported, c.Command = r.exported(place), r.containerOptions(c, args)
		r.listContainer(c)
		return
	case verb != "run" && verb != "exec" && (verb != "create" || tool == "kubectl"):
		return
	}
	args = r.containerOptions(c, args)
	if len(args) == 0 {
		return
	}
	image, command := args[0], args[1:]
	if tool == "kubectl" {
		command = r.containerOptions(c, command)
	}
	c.Image, c.Command = image, command
	var entrypoint []Word
	for _, option := range c.Options {
		if option.Name == "--entrypoint" && option.Value.Text() != "" {
			entrypoint = []Word{option.Value}
		}
	}
	runsFlink := r.readInside(c, append(entrypoint, command...))
	if !runsFlink && image.whollyUnknown() && len(command) > 1 {
		runsFlink = r.readInside(c, command[1:]) // The unknown word may have been options.
	}
	switch {
	case runsFlink, slices.ContainsFunc(c.Variables, func(v Variable) bool { return namesFlink(v.Name) }):
		r.listContainer(c)
	case verb == "exec":
	case !image.Known() || namesFlink(join(args, " ").Text()):
		r.listContainer(c)
	default:
		r.assume(given.UnknownContainer, place)
	}
}

// namesFlink reports whether a text mentions Flink or one of its processes.
func namesFlink(text string) bool {
	text = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(text))
	return slices.ContainsFunc([]string{"flink", "jobmanager", "taskmanager", "standalonejob"}, func(name string) bool {
		return strings.Contains(text, name)
	})
}

// containerOptions reads the options at the start of args into c, and returns the words after them.
func (r *reader) containerOptions(c *Container, args []Word) []Word {
	for len(args) > 0 {
		arg, text := args[0], args[0].Text()
		if arg.whollyUnknown() && len(args) > 1 && strings.HasPrefix(args[1].Text(), "-") && !strings.HasPrefix(c.Call, "kubectl") {
			c.Unread, args = append(c.Unread, arg), args[1:]
			continue
		}
		if !strings.HasPrefix(text, "-") {
			break
		}
		args = args[1:]
		if text == "--" {
			break
		}
		name, value, hasValue := containerOption(arg)
		if !hasValue && name != "" && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		if name != "" || strings.HasPrefix(text, "--") {
			c.Options = append(c.Options, Option{Name: cmp.Or(name, strings.SplitN(text, "=", 2)[0]), Value: value})
		}
		switch name {
		case "-e", "--env":
			r.addVariable(c, value, value.Used)
		case "--env-file":
			r.addVariableFile(c, value)
		}
	}
	return args
}

// containerOption splits --name=value and -xvalue. The name is empty if the word holds only switches, as -it does.
func containerOption(arg Word) (name string, value Word, hasValue bool) {
	text := arg.Text()
	if strings.HasPrefix(text, "--") {
		name, _, hasValue = strings.Cut(text, "=")
		if slices.Contains(longSwitches, name) {
			return "", Word{}, false
		}
		_, value = arg.cut(len(name) + 1)
		return name, value, hasValue
	}
	rest := strings.TrimLeft(text[1:], shortSwitches)
	if rest == "" {
		return "", Word{}, false
	}
	_, value = arg.cut(len(text) - len(strings.TrimPrefix(rest[1:], "=")))
	return "-" + rest[:1], value, len(rest) > 1
}

// addVariable takes NAME=VALUE, or NAME alone for the value that the script exports.
func (r *reader) addVariable(c *Container, word Word, place Place) {
	name, _, hasValue := strings.Cut(word.Text(), "=")
	before, _ := word.cut(len(name))
	_, value := word.cut(len(name) + 1)
	switch v := r.lookup(name, place); {
	case !before.Known():
		c.Unread = append(c.Unread, before)
		return
	case hasValue:
	case v.exported == yes:
		value = r.valueOf(name, place)
	default:
		value = Word{Parts: []Part{r.unknown("$"+name, name, "the script does not export it", place)}}
	}
	value.Used = place
	c.Variables = append(c.Variables, Variable{name, value})
}

func (r *reader) addVariableFile(c *Container, name Word) {
	file := r.absolute(name, name.Used)
	content, err := readFile(file.Text())
	if err != nil || !file.Known() || len(content) > MaxSize || !r.spend(len(content)) {
		c.Unread = append(c.Unread, name)
		return
	}
	source := given.File(file.Text(), content)
	for i, line := range strings.Split(strings.TrimPrefix(string(content), "\uFEFF"), "\n") {
		line = strings.TrimLeft(strings.TrimSuffix(line, "\r"), whiteSpace)
		// A line that starts with no name may be the rest of a secret.
		if variableLine.MatchString(line) {
			place := source.Line(i + 1)
			r.addVariable(c, wordOf(line, place), place)
		}
	}
}

// readInside reads a command that runs in the container, and reports whether it calls one of Flink's scripts.
func (r *reader) readInside(c *Container, command []Word) bool {
	outer, before := r.container, r.flinkCalls
	r.container = c
	r.subshell(func() {
		r.changeMachine(c.Place)
		for _, v := range c.Variables {
			r.state.variables[v.Name] = variable{items: []Word{v.Value}, exported: yes}
		}
		r.runProgram(command, c.Place)
	})
	r.container = outer
	return r.flinkCalls > before
}

func (c *Container) sets(name string) bool {
	return c != nil && slices.ContainsFunc(c.Variables, func(v Variable) bool { return v.Name == name })
}

func (r *reader) listContainer(c *Container) {
	identity := fmt.Sprint(*c)
	if !r.seen[identity] && r.spend(len(identity)) {
		r.seen[identity] = true
		r.found.Containers = append(r.found.Containers, *c)
	}
}
