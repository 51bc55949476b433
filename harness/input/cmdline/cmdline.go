// Package cmdline tells which arguments of Flink's scripts stand for settings, and where they are.
// How a user's line is split is Flink's own answer, a Reading. Where no Flink is at hand, a line is only skimmed.
package cmdline

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Program is one of the scripts in Flink's bin folder.
type Program string

// The programs that start a cluster or submit a job.
const (
	Flink             Program = "flink"
	YARNSession       Program = "yarn-session.sh"
	KubernetesSession Program = "kubernetes-session.sh"
	SQLClient         Program = "sql-client.sh"
	StandaloneJob     Program = "standalone-job.sh"
	StartCluster      Program = "start-cluster.sh"
	JobManager        Program = "jobmanager.sh"
	TaskManager       Program = "taskmanager.sh"
	SQLGateway        Program = "sql-gateway.sh"
	// Request is a call of curl that runs a jar.
	Request Program = "curl"
)

var grammars = map[Program]grammar{
	Flink: flinkOptions, YARNSession: yarnSessionOptions, SQLClient: sqlClientOptions, StandaloneJob: standaloneJobOptions,
	SQLGateway: {dynamicProperty}, KubernetesSession: {dynamicProperty}, StartCluster: {dynamicProperty}, JobManager: jobManagerOptions, TaskManager: taskManagerOptions,
}

// otherNames are those under which vendors install the programs.
var otherNames = map[string]Program{"flink-yarn-session": YARNSession, "flink-sql-client": SQLClient} // Amazon EMR

// ProgramOf tells the program from a command's name or path.
func ProgramOf(command string) (Program, bool) {
	name := path.Base(command)
	if _, known := grammars[Program(name)]; known {
		return Program(name), true
	}
	program, known := otherNames[name]
	return program, known
}

// Command is one command line. Every index is into its arguments, without the program's path.
type Command struct {
	Program Program
	Action  string // "run", "run-application", "start", "start-foreground", "embedded", "gateway", or empty

	Options    []Option  // all that Flink takes for options, in order
	Settings   []Setting // those of them that stand for a key
	LookAlikes []Setting // the arguments left over that look like settings

	Jar         Value // Arg is -1 if there is none. An option that Flink does not know becomes the jar
	Class       string
	ProgramArgs []Value // the arguments left over. Only a program that runs a job has a use for them
	// Misplaced holds the options that jobmanager.sh takes for a host or a port.
	Misplaced []Value
	// Target is the execution.target that Flink chooses. It is empty if nothing names one.
	Target string
}

// Option is one option as it was given.
type Option struct {
	Name     string  // its short name, without the dash, however it was spelt
	Spelling string  // "-p" or "--parallelism"
	Values   []Value // for -D, the key and the value
	First    int     // the index of its first argument
	Last     int     // and of its last
	// Unused means that bin/flink accepts the option, but chose a kind of command line that has no use for it.
	Unused bool
}

// Value is a piece of an argument.
type Value struct {
	Text   string
	Arg    int // the index of the argument
	Offset int // where Text starts in it
}

var (
	daemonActions = []string{"start", "start-foreground"}
	actions       = map[Program][]string{
		Flink: {"run", "run-application"}, SQLClient: {"embedded", "gateway"},
		StandaloneJob: daemonActions, JobManager: daemonActions, TaskManager: daemonActions, SQLGateway: daemonActions,
	}
)

// Start is the program's name, with the action by which it starts a daemon if it needs one.
func (p Program) Start() string {
	if slices.Equal(actions[p], daemonActions) {
		return string(p) + " " + daemonActions[0]
	}
	return string(p)
}

// actionOf refuses a command that neither starts a cluster nor submits a job, such as "flink list".
func actionOf(program Program, args []string) (string, error) {
	known := actions[program]
	switch {
	case len(args) > 0 && slices.Contains(known, args[0]):
		return args[0], nil
	case known == nil, program == SQLClient:
		return "", nil
	}
	return "", fmt.Errorf("this call of %s starts no cluster and submits no job; its first argument must be %s", program, strings.Join(known, " or "))
}

// FirstOption is the index at which the options can start.
func (c Command) FirstOption() int { return min(len(c.Action), 1) }

// takeJob finds the jar and the class. With jarLeads, the first of the program's arguments is the jar.
func (c *Command) takeJob(jarLeads bool) {
	switch c.Program {
	case StandaloneJob:
		c.Class = c.Value("j")
		if jars := c.Values("jars"); len(jars) > 0 {
			c.Jar = jars[0]
		}
	case Flink:
		c.Class = c.Value("c")
		if c.Has("a") {
			c.ProgramArgs = c.Values("a")
		}
		if jars := c.Values("j"); len(jars) > 0 {
			c.Jar = jars[0]
		} else if jarLeads && len(c.ProgramArgs) > 0 {
			c.Jar, c.ProgramArgs = c.ProgramArgs[0], c.ProgramArgs[1:]
		}
	}
}

// Has reports whether the option with this short name, such as "d", was given in any spelling.
func (c Command) Has(name string) bool {
	return slices.ContainsFunc(c.Options, func(o Option) bool { return o.Name == name })
}

// Values gives the values of the option with this short name, such as "f" for the file of sql-client.sh.
func (c Command) Values(name string) []Value {
	var values []Value
	for _, o := range c.Options {
		if o.Name == name {
			values = append(values, o.Values...)
		}
	}
	return values
}

// Value is the option's first value, or empty.
func (c Command) Value(name string) string {
	if values := c.Values(name); len(values) > 0 {
		return values[0].Text
	}
	return ""
}

// Sets reports whether some option stands for the key.
func (c Command) Sets(key string) bool {
	return slices.ContainsFunc(c.Settings, func(s Setting) bool { return s.Key == key })
}

// NeedsAction reports whether the program's first argument has to be an action, such as run or start.
func (p Program) NeedsAction() bool { return actions[p] != nil && p != SQLClient }

// ImageCommands gives the script that each word of the entrypoint of Flink's image stands for.
var ImageCommands = map[string]Program{"jobmanager": JobManager, "taskmanager": TaskManager, "standalone-job": StandaloneJob}
