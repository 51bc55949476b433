package repro

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"flinklab/harness/codec/sqlfile"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/sandbox"
)

const (
	// outDir is all that run.sh writes to. It takes the place of the sandbox's scratch space.
	outDir = "out"
	// javaHome stands in a setup for the folder of java.sh, whose path only run.sh knows.
	javaHome = "@JAVA_HOME@"
)

// place is a path of the sandbox, and the same for the reader: a variable of run.sh, and what follows it.
type place struct{ inside, variable, below string }

// places has the longer of two nested paths first.
var places = []place{
	{kit.JobJar, outDir, "/job.jar"},
	{kit.GatewayDir, "PWD", "/gateway"},
	{kit.FlinkHome, "FLINK_HOME", ""},
	{cluster.StageDirs[0], outDir, ""},
	{cluster.StageDirs[1], outDir, ""},
	{sandbox.Work, outDir, ""},
}

var (
	shellPaths    = replacer(func(p place) string { return `"$` + p.variable + `"` + p.below })
	relativePaths = replacer(func(p place) string { return p.variable + p.below })
	// ownPaths changes only the lines of the job's files that the harness wrote, since a user's value may hold a path too.
	ownPaths = strings.NewReplacer(
		"\njar="+kit.JobJar+"\n", "\njar="+relativePaths.Replace(kit.JobJar)+"\n",
		"PLAN "+sqlfile.Quote(cluster.StageDirs[1]+"/"+evidence.Plan), "PLAN "+sqlfile.Quote(outDir+"/"+evidence.Plan),
		`"programArgsList":["`+cluster.StageDirs[1], `"programArgsList":["`+outDir,
	)
	placeholders = map[string]string{cluster.SessionID: `"$(application)"`, javaHome: `"$JAVA_HOME"`, cluster.RESTPort: `"$(address | sed 's/.*://')"`}
)

func replacer(spell func(place) string) *strings.Replacer {
	var pairs []string
	for _, p := range places {
		pairs = append(pairs, p.inside, spell(p))
	}
	return strings.NewReplacer(pairs...)
}

// quote makes any text one word on one line.
func quote(text string) (string, error) { return syntax.Quote(text, syntax.LangBash) }

// word spells one argument. Only a path that makes up a whole word, a class path, the log's name or the jar's address is moved.
func word(text string) (string, error) {
	if first, isClasspath := strings.CutSuffix(text, ":"+kit.JobJar); isClasspath {
		first, err := word(first)
		return first + ":" + shellPaths.Replace(kit.JobJar), err
	}
	for _, prefix := range []string{"-Dlog.file=", cluster.InImage} {
		if file, namesFile := strings.CutPrefix(text, prefix); namesFile {
			file, err := word(file)
			return prefix + file, err
		}
	}
	for _, p := range places {
		rest, found := strings.CutPrefix(text, p.inside)
		if found && rest == "" {
			return shellPaths.Replace(p.inside), nil
		} else if found && rest[0] == '/' {
			rest, err := quote(rest)
			return shellPaths.Replace(p.inside) + rest, err
		}
	}
	for placeholder, expansion := range placeholders {
		if start, found := strings.CutSuffix(text, placeholder); found {
			start, err := quote(start)
			return start + expansion, err
		}
	}
	return quote(text)
}

// Command spells a step, with its output in the folder of logs. One that stays up goes into the background.
func (p page) Command(step cluster.Step) (string, error) {
	var variables, args []string
	for _, variable := range step.Env {
		name, value, _ := strings.Cut(variable, "=")
		value, err := word(value)
		if err != nil {
			return "", err
		}
		variables = append(variables, name+"="+value)
	}
	for _, arg := range step.Args {
		arg, err := word(arg)
		if err != nil {
			return "", err
		}
		args = append(args, arg)
	}
	output := `>"$out"/logs/` + string(step.Role) + ".out 2>&1"
	if step.Role == experiment.JobManager || step.Role == experiment.TaskManager || p.Case.Setup.Environment == "local" {
		output += " &\nrunning+=($!)"
	}
	return strings.Join([]string{strings.Join(variables, " "), strings.Join(args, " "), output}, " \\\n  "), nil
}

// Links are the recipe's commands for folders of links. No text of a user's is in them.
func (p page) Links() []string {
	var commands []string
	for _, command := range p.Recipe.Links() {
		commands = append(commands, strings.Split(shellPaths.Replace(command), " && ")...)
	}
	return commands
}

// NeedsPort reports whether the job has to be told the cluster's REST port.
func (p page) NeedsPort() bool {
	return slices.ContainsFunc(p.Recipe.Job.Files, func(f sandbox.File) bool {
		return strings.Contains(string(f.Content), "rest-port="+cluster.RESTPort)
	})
}

// NeedsGateway reports whether the SQL client is used, and the distribution lacked its gateway jar.
func (p page) NeedsGateway() bool {
	return strings.Contains(strings.Join(p.Recipe.Links(), "\n"), kit.GatewayDir)
}
