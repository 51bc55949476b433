package secret

import (
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

var (
	// holdsSecret tells a key such as db.password from one such as password.file, whose value the job may act on.
	holdsSecret = regexp.MustCompile(secretName + `$|^fs\.azure\.account\.key`)
	// opaque is a value that neither Flink, a shell nor a client takes apart.
	opaque = regexp.MustCompile(`^[\w+/=.~@%^-]+$`)
)

// Replace gives the setup as the sandbox gets it, with tokens for the configuration values that Flink calls sensitive.
// A value stays wherever a token could change what happens. It gets the same token when the evidence is saved.
func (r *Redactor) Replace(setup experiment.Setup) experiment.Setup {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	replaced := func(key, value string) string {
		if SensitiveKey.MatchString(key) && holdsSecret.MatchString(key) && opaque.MatchString(value) && !plain.MatchString(value) {
			return r.value(key, value)
		}
		return value
	}
	inArgs := func(args []string) []string {
		args = slices.Clone(args)
		for i, arg := range args {
			if pair := assignment.FindStringSubmatch(arg); pair != nil && (strings.HasSuffix(pair[1], "D") || i > 0 && strings.HasSuffix(args[i-1], "D")) {
				args[i] = pair[1] + pair[2] + "=" + replaced(pair[2], pair[3])
			}
		}
		return args
	}
	user := setup.Job().UserJob
	user.ClusterArgs = map[experiment.Role][]string{}
	for role, args := range setup.User.ClusterArgs {
		user.ClusterArgs[role] = inArgs(args)
	}
	setup.User, setup.Args, setup.Values, setup.Files = &user, inArgs(setup.Args), slices.Clone(setup.Values), slices.Clone(setup.Files)
	for i, value := range setup.Values {
		token := replaced(value.Key, value.Text)
		if setup.Values[i].Text = token; token != value.Text {
			// In a nested file, only the last word of the key stands before the value.
			given := regexp.MustCompile(`(` + regexp.QuoteMeta(value.Key[strings.LastIndex(value.Key, ".")+1:]) + `[\\"']*\s*[:=][\s\\"']*)` + regexp.QuoteMeta(value.Text) + `([\s\\"']|$)`)
			setup.Deployment = setup.Deployment.Edited(func(text string) string { return given.ReplaceAllString(text, "${1}"+token+"${2}") })
		}
	}
	for i, file := range setup.Files {
		edited, err := conffile.Edit([]byte(file.Text), conffile.SyntaxOf(file.Name), func(entry conffile.Entry) (string, bool) {
			return replaced(entry.Key, entry.Value), true
		})
		if err == nil && file.Layer != setting.PodTemplate {
			setup.Files[i].Text = string(edited)
		}
	}
	return setup
}
