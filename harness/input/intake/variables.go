package intake

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// sandboxVariables name the software and the folders of a machine, so the sandbox has its own.
var sandboxVariables = regexp.MustCompile(`^(PATH|CLASSPATH|HOME|KUBECONFIG|TMPDIR|BASH_ENV|LD_LIBRARY_PATH|LD_PRELOAD|JAVA_HOME|VIRTUAL_ENV|PYTHONHOME|PYFLINK_\w+|` +
	`FLINK_(HOME|(BIN|CONF|LIB|LOG|OPT|PLUGINS)_DIR)|(HADOOP|YARN|HBASE)_(CONF_DIR|HOME|CLASSPATH))$`)

// addEnvironment gives the job's command its variables and its folder.
func (b *builder) addEnvironment() {
	b.setup.User.Dir, b.setup.User.Env = b.job.workingDir(), b.environmentOf(b.job)
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(b.job.env)), func(name string) bool { return !sandboxVariables.MatchString(name) })
	if len(own) > 0 {
		b.assume(given.SandboxVariables, strings.Join(own, ", "))
	}
}

// environmentOf passes on Flink's own variables, and whatever else the script exports to the command.
func (b *builder) environmentOf(c command) (env []string) {
	names := slices.Concat(slices.Collect(maps.Keys(setting.Variables)), slices.Collect(maps.Keys(c.env)), []string{"JVM_ARGS"})
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		w, exported := c.env[name]
		if !exported {
			w = b.variableOf(c, name)
		}
		if w.text == "" || sandboxVariables.MatchString(name) {
			continue
		}
		// Several commands mostly get the same variable, which is listed once.
		identity := [3]string{name, w.text, w.span.String()}
		value, seen := b.variables[identity]
		if !seen {
			value = b.admitVariable(c, name, w)
			b.variables[identity] = value
		}
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// admitVariable gives the value for the sandbox, which is empty if the variable is left out.
func (b *builder) admitVariable(c command, name string, w word) (value string) {
	key, isSetting := setting.Variables[name]
	input := given.Value{Layer: setting.Env, Key: key, Text: w.text, Span: w.span, Spelling: name}
	keep := true
	switch {
	case isSetting && w.unknown != "":
		value, keep = b.admitUnknown(c, input, w)
	case isSetting:
		value, keep = b.admitFrom(c, input)
	case w.unknown != "":
		value = standin.HarmlessOptions(name, w.withPlaceholders(w.text))
		b.assume(given.VariablePlaceholder, w.span, name, w.unknown, w.supply())
	case name == "PYTHONPATH":
		folders := strings.Split(w.text, ":")
		for i := range folders {
			folders[i] = b.copyMentioned(c, folders[i])
		}
		value = strings.Join(folders, ":")
	default:
		if host, found := c.locate(w.text); found && !strings.HasSuffix(host, "/") {
			return b.copyMentioned(c, w.text)
		}
		value = w.text
	}
	if !keep {
		return ""
	}
	return value
}
