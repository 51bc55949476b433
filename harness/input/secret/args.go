package secret

import (
	"regexp"
	"strings"

	"flinklab/harness/model/setting"
)

var (
	flag       = regexp.MustCompile(`^(?:--[\w.-]*|-[A-Za-z][A-Za-z._-]*)$`)
	assignment = regexp.MustCompile(`(?s)^(-y?D|--?)?([\pL_$][\pL\d_.$-]*)=([^=].*)$`)
	// Flink's options that take a class, a file or a cluster, and flinklab's own.
	namingFlag = regexp.MustCompile(`^--?(c|class|j|jars?|jarfile|job-classname|C|classpath|[ifl]|init|file|library|py\w*|[tem]|target|` +
		`conf|kubernetes-operator|cluster-conf|script|request|hadoop-conf|yarn-properties|lib|include|flink|sha512|mode|save|out|format|runtime|image|to|against|base|(write-)?baseline|java-home|cache|kubernetes|ca)$`)
	namingWord = regexp.MustCompile(`\.(jar|py|sql|sh)$|(^|/)(flink|flinklab)$|^(run|run-application|start|start-foreground|embedded|gateway)$`)
	ownCommand = regexp.MustCompile(`^(bisect|check|clean|diff|doctor|explain|fetch|init|inspect|lint|list|plan|report|schema|survey|upgrade|validate)$`)
	gluedValue = regexp.MustCompile(`^-(p|s|y?[jt]m|y[sp])=?\d{1,6}[mg]?$`)
	shellWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

// args decides what is shown of a command line. The arguments of the job, which follow its jar, are free text.
func (r *Redactor) args(args []string, ofJob bool) []string {
	shown := make([]string, len(args))
	before := "job.jar"
	for i, arg := range args {
		shown[i] = r.argument(before, arg, ofJob)
		ofJob = ofJob || strings.HasSuffix(arg, ".jar") && !namingFlag.MatchString(before)
		before = arg
	}
	return shown
}

func (r *Redactor) argument(before, arg string, ofJob bool) string {
	_, afterOption := r.option(lastWord(before))
	isName := !strings.Contains(before, "=") && (strings.HasPrefix(before, "-") || strings.Contains(before, "."))
	pair := assignment.FindStringSubmatch(arg)
	switch {
	case !ofJob && before == "--var":
		name, value, _ := strings.Cut(arg, "=")
		if value == "" {
			return r.hide(before, arg)
		}
		if r.isClosed(name, value) {
			return r.permitted(arg)
		}
		return name + "=" + r.hide(name, value)
	case !ofJob && before == "--code":
		return r.argument("-D", arg, true)
	case !ofJob && before == "--session":
		words := shellWord.FindAllString(arg, -1)
		for i := range words {
			words[i] = strings.NewReplacer(`"`, "", "'", "").Replace(words[i])
		}
		return strings.Join(r.args(words, false), " ")
	case flag.MatchString(arg) && !looksRandom(arg) && (strings.HasPrefix(arg, "--") || len(arg) <= 3 || !isName || !r.isSecretName(before)):
		return r.text(arg, false)
	case (before == "-D" || before == "-yD") && keyShape.MatchString(arg):
		return r.key(arg, false)
	case isName && afterOption:
		return r.value(lastWord(before), arg)
	case isName && r.isSecretName(before) && !namingWord.MatchString(before):
		return r.free(before, arg)
	case !ofJob && strings.HasPrefix(arg, "--") && pair != nil:
		return pair[1] + pair[2] + "=" + r.argument(pair[1]+pair[2], pair[3], false)
	case pair != nil && (!looksRandom(pair[2]) || strings.Contains(pair[2], ".")):
		return pair[1] + pair[2] + "=" + r.value(pair[2], pair[3])
	case !ofJob && (namingFlag.MatchString(before) || namingWord.MatchString(arg) || ownCommand.MatchString(arg) || r.isShown(arg, true) || gluedValue.MatchString(arg)):
		return r.permitted(arg)
	case strings.HasPrefix(arg, "-D") && r.byPermission:
		return "-D" + r.hide(before, arg[len("-D"):])
	case isName && strings.HasPrefix(before, "-"):
		return r.free(before, arg)
	}
	return r.following(before, arg, r.free("", arg))
}

// following notes what stood before a value that was hidden, which helps to find its echoes. It returns what is shown.
func (r *Redactor) following(before, value, shown string) string {
	if h := r.hidden[value]; h != nil && h.token == shown {
		h.after[lastWord(before)] = true
	}
	return shown
}

// variable decides what is shown of NAME=VALUE.
func (r *Redactor) variable(pair string) string {
	name, value, _ := strings.Cut(pair, "=")
	if key, isSetting := setting.Variables[name]; isSetting {
		return name + "=" + r.value(key, value)
	}
	return name + "=" + r.containerVariable(name, value)
}
