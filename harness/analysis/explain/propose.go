package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/patch"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/suggest"
)

// cause is the input behind a finding, and its remedies in the order in which they are worth a try.
type cause struct {
	input    Input
	remedies []Remedy
}

// proposeFixes gives each problem its likeliest remedy. Only a run with that can tell whether it works.
func (sub *submission) proposeFixes() {
	// A refusal comes last, since another problem may be its cause.
	for _, refusals := range []bool{false, true} {
		for i, f := range sub.findings {
			c := &sub.causes[i]
			if f.Severity != verdict.Problem || (f.Kind == verdict.Refused) != refusals {
				continue
			}
			if c.remedies == nil {
				c.remedies = sub.remediesFor(f, c.input)
			}
			sub.findings[i].Fix = &verdict.Fix{Text: c.remedies[0].Text}
		}
	}
}

func (sub *submission) remediesFor(f verdict.Finding, input Input) []Remedy {
	switch f.Kind {
	case verdict.Refused:
		return sub.remediesForRefusal(f, input)
	case verdict.LocalCluster:
		return described("call getExecutionEnvironment in place of createLocalEnvironment")
	case verdict.JobFailed:
		return described(cmp.Or(f.Advice, "give the job the arguments and files that its message asks for"))
	case UnknownKey:
		return sub.remediesForUnknown(input)
	case Removed:
		return sub.remediesForRemoved(input)
	case BadValue:
		return sub.remediesForValue(input)
	case IgnoredLine:
		return remediesForLine(input)
	case IgnoredFile:
		return sub.remediesForFile(input)
	case Overridden:
		return sub.remediesForLoser(input)
	case AfterJar:
		return sub.remediesAfterJar(input)
	}
	if target, found := strings.CutPrefix(input.Advice, "name the target with -t "); found && input.Key == "" {
		return []Remedy{{Text: input.Advice, Edits: []patch.Edit{{Op: patch.Add, Words: []string{"-t", target}}}}}
	}
	if !sub.catalogue.Has(input.Key) {
		if input.Key == "" || input.Advice != "" {
			return described(cmp.Or(input.Advice, "delete this argument"))
		}
		return []Remedy{removal(input)}
	}
	return append(sub.otherPlaces(f, input), removal(input))
}

func (sub *submission) remediesForUnknown(input Input) []Remedy {
	nearest := sub.catalogue.Nearest(input.Key)
	if known, isKnown := setting.Known().Lookup(input.Key); isKnown { // To delete it would be wrong if the user runs that release.
		const orRelease = "if you run a Flink that has this key, name it with --flink; otherwise "
		if at := slices.IndexFunc(known.Old, sub.catalogue.Has); at >= 0 {
			r := Rename(input, known.Old[at])
			r.Text = orRelease + r.Text
			return []Remedy{r}
		}
		return described(orRelease + removal(input).Text)
	}
	switch {
	case input.Key == "-yD":
		return described("write a blank between -yD and its key")
	case input.Key == "":
		return described("delete this argument")
	case nearest == "" || input.IsArgument():
		return []Remedy{removal(input)}
	}
	if at := slices.IndexFunc(sub.inputs, func(other Input) bool { return other.Key == nearest && other.isBeside(input) }); at >= 0 {
		r := removal(input)
		r.Text += fmt.Sprintf("; %s is set at %s", nearest, sub.inputs[at].Origin)
		return []Remedy{r}
	}
	return []Remedy{Rename(input, nearest), removal(input)}
}

func (sub *submission) remediesForRemoved(input Input) []Remedy {
	replacement := sub.catalogue.Replacement(input.Key)
	switch {
	case strings.HasSuffix(replacement, ".factory.class"):
		factory := strings.TrimSuffix(input.Text, "Factory") + "Factory"
		return []Remedy{rewrite(input, fmt.Sprintf("replace it with %s: %s", replacement, factory), patch.Edit{Op: patch.Rewrite, Keys: []string{replacement}, Text: factory})}
	case replacement != "":
		return []Remedy{Rename(input, replacement), removal(input)}
	case IsOfSecurity(input.Key) && input.Text != "false": // To delete the line would only hide that the protection is gone.
		text := "get the same protection in another way, and only then delete " + input.Written()
		if narrower := sub.narrowerKeys(input.Key); len(narrower) > 0 {
			text = "set those of " + strings.Join(narrower, " and ") + " that you need, and only then delete " + input.Written()
		}
		return described(text)
	}
	return []Remedy{removal(input)}
}

var securityWords = regexp.MustCompile(`^security\.|\b(ssl|tls|kerberos|sasl|acl)\b`)

// IsOfSecurity reports whether a key is about encryption or authentication.
func IsOfSecurity(key string) bool { return securityWords.MatchString(key) }

// narrowerKeys lists the options whose keys have one more word before the last, as security.ssl.rest.enabled has.
func (sub *submission) narrowerKeys(key string) (keys []string) {
	at := strings.LastIndex(key, ".") + 1
	pattern := regexp.MustCompile("^" + regexp.QuoteMeta(key[:at]) + `[^.]+\.` + regexp.QuoteMeta(key[at:]) + "$")
	for _, option := range sub.catalogue.Options {
		if pattern.MatchString(option.Key) {
			keys = append(keys, option.Key)
		}
	}
	return keys
}

var unfilled = regexp.MustCompile(`\$\{\w+\}`)

var looseSize = regexp.MustCompile(`^(?i)(\d+(?:\.\d+)?) ?([mg])[a-z]*$`)

func (sub *submission) remediesForValue(input Input) []Remedy {
	if input.Stray != "" {
		r := rewrite(input, fmt.Sprintf("quote the value: '%s %s'", input.Text, input.Stray), patch.Edit{Op: patch.Join, Text: input.Stray})
		r.Value += " " + input.Stray
		return []Remedy{r}
	}
	if input.Layer == setting.Properties && strings.Contains(input.Text, "#") {
		return described("move the comment to a line of its own; here it becomes a part of the value")
	}
	option, _ := sub.catalogue.Lookup(input.Key)
	if variable := unfilled.FindString(input.Text); variable != "" {
		return described("fill in " + variable + " first, as envsubst does, or write " + option.Describe())
	}
	meant := strings.Trim(input.Text, `"' `+"\u00a0")
	if size := looseSize.FindStringSubmatch(meant); size != nil && option.Type == setting.Memory {
		amount, _ := strconv.ParseFloat(size[1], 64) // The pattern lets only a number through.
		if strings.EqualFold(size[2], "g") {
			amount *= 1024
		}
		meant = fmt.Sprintf("%.0fm", amount)
	} else if choice := suggest.Close(meant, option.Choices); choice != "" {
		meant = choice
	}
	if meant != input.Text && meant != "" && option.Takes(meant) {
		return []Remedy{Revalue(input, meant)}
	}
	return described("write " + option.Describe())
}

func remediesForLine(input Input) []Remedy {
	if input.Layer == setting.Properties {
		return described("give each setting a line of its own; in YAML, start the block with | and not with >")
	}
	if !input.Layer.IsFile() {
		if _, step, found := strings.Cut(input.Reason, ": "); found {
			return described(step)
		}
		return described("correct this statement, and end it with a ; that is the last on its line")
	}
	text := fmt.Sprintf(`write it as "%s: value", or delete the line`, input.Key)
	if secret.HasToken(input.Key) || strings.Contains(input.Reason, "not YAML") {
		text = `write it as "key: value", indented with blanks only, or delete the line`
	}
	if strings.Contains(input.Reason, "byte-order mark") {
		text = "save the file without the byte-order mark"
	}
	r := Remedy{Text: text, Edits: []patch.Edit{{Op: patch.Repair, At: input.target()}}, Keys: []string{input.Key}}
	if strings.Contains(input.Reason, "has no value") {
		r = removalOr(input, "give the key a value, or delete the line")
	}
	return []Remedy{r}
}

func (sub *submission) remediesForFile(input Input) []Remedy {
	for _, file := range sub.setup.Files {
		if file.Layer == input.Layer && !strings.HasSuffix(input.Origin, file.Name) {
			return described(fmt.Sprintf("move what you need of it to %s, and delete the file", file.Name))
		}
	}
	if conffile.SyntaxOf(input.Origin) == conffile.Legacy {
		return []Remedy{{Text: "rename it to config.yaml, and write it as standard YAML", Edits: []patch.Edit{{Op: patch.Convert, At: input.target()}}}}
	}
	return described("rename it to flink-conf.yaml, and write each setting on one line, with its whole key")
}

// remediesForLoser keeps what is in force, since only the user knows which of two values was meant.
func (sub *submission) remediesForLoser(input Input) []Remedy {
	r := removal(input)
	if winner, found := sub.rivalOf(input); found && winner.Key == input.Key && !winner.Layer.IsPerOperator() {
		r = removalOr(input, fmt.Sprintf("%s; to get %s, change %s", r.Text, input.Text, placeName(winner.Origin)))
	} else if found {
		r = removalOr(input, fmt.Sprintf("%s; if you meant it to count, take out %s (%s) instead", r.Text, winner.Key, winner.Origin))
	}
	return []Remedy{r}
}

func placeName(origin string) string {
	if origin == patch.CommandLine {
		return "the " + origin
	}
	return origin
}

// rivalOf finds the input that was seen to win the same setting.
func (sub *submission) rivalOf(input Input) (Input, bool) {
	name := sub.subjectOf(input).Name
	for _, run := range slices.Backward(sub.runs) {
		for _, s := range only(run.Settings, func(s verdict.Setting) bool { return s.Name == name }) {
			winner, _ := winnerOf(s)
			if at := slices.IndexFunc(sub.inputs, func(other Input) bool { return inputResult{input: other}.isInput(winner) }); at >= 0 {
				return sub.inputs[at], true
			}
			// A live object may show what a constructor in the job's code was given, which is no input.
			if inCode := (Input{Value: experiment.Value{Layer: winner.Layer, Key: winner.Key, Text: winner.Value, Origin: winner.Origin}}); inCode.isInCode() {
				return inCode, true
			}
		}
	}
	return Input{}, false
}

func (sub *submission) remediesAfterJar(input Input) []Remedy {
	if remedies := sub.remediesOfStrayWord(); remedies != nil {
		return remedies
	}
	hoist := rewrite(input, "move "+input.Written()+" before the jar", patch.Edit{Op: patch.Hoist})
	asDynamic := rewrite(input, fmt.Sprintf("write it as %s, before the jar", dynamic("-D", input.Key, input.Text)), patch.Edit{Op: patch.Hoist, Spelling: "-D"})
	remedies := []Remedy{hoist}
	if input.Spelling != "-D" && input.Key != cmdline.KeyTarget {
		remedies = []Remedy{asDynamic, hoist}
	}
	return slices.Concat(remedies, sub.intoFiles(input), []Remedy{removal(input)})
}

// remediesOfStrayWord are those of the word at which Flink stopped reading a command's options, if there is one.
func (sub *submission) remediesOfStrayWord() []Remedy {
	for _, input := range sub.inputs {
		switch {
		case input.Stray != "":
			return sub.remediesForValue(input)
		case input.Kind == UnknownKey && input.Key != "":
			return sub.remediesForUnknown(input)
		}
	}
	return nil
}

// otherPlaces lists the places that might count where the input's own does not. The one whose value was seen to win comes
// before those that are only worth a try.
func (sub *submission) otherPlaces(f verdict.Finding, input Input) (remedies []Remedy) {
	spec := sub.setup.Mode.Spec()
	if stray := sub.remediesOfStrayWord(); stray != nil && input.Kind == Dropped {
		stray[0].Keys, stray[0].Value = []string{input.Key}, input.Text
		return stray
	}
	var respelt []Remedy
	switch {
	case f.Kind == TooLate && input.Kind == TooLate:
		remedies = []Remedy{rewrite(input, "move this line before the statement that starts the job", patch.Edit{Op: patch.Hoist})}
	case f.Kind != Dropped || !input.isOption():
	case input.Layer == setting.Session:
		remedies = []Remedy{respell(input, "-D ")}
	case input.Spelling != "-D":
		respelt = []Remedy{respell(input, "-D")}
	// -yD counts only on a command line that another option has aimed at YARN.
	case spec.Platform.SessionFile != "" && (!spec.Session || slices.Contains(sub.setup.Args, "-yid")):
		respelt = []Remedy{respell(input, "-yD")}
	}
	// A session's processes have been started before the job's command runs.
	if !spec.Session || !sub.subjectOf(input).IsBeyondCode(spec) {
		remedies, respelt = append(remedies, respelt...), nil
	}
	if winner, found := sub.rivalOf(input); found && winner.Key == input.Key && !winner.isInCode() && winner.Layer != input.Layer {
		text := fmt.Sprintf("move this to %s: write %s in place of %s", placeName(winner.Origin), input.Text, winner.Text)
		remedies = append(remedies, move(input, text, patch.Edit{Op: patch.Rewrite, At: winner.target(), Text: input.Text}))
	}
	remedies = slices.Concat(remedies, sub.intoFiles(input), respelt)
	if word := dynamic("-D", input.Key, input.Text); input.Layer != setting.CLI && input.Layer != setting.Flag {
		remedies = append(remedies, move(input, "move this to the job's command line, as "+word, patch.Edit{Op: patch.Add, Words: []string{word}}))
	}
	return remedies
}

// intoFiles moves the input into each other configuration file, the cluster's first.
func (sub *submission) intoFiles(input Input) (remedies []Remedy) {
	for _, layer := range []setting.Layer{setting.ClusterFile, setting.File, setting.ClientFile} {
		at := slices.IndexFunc(sub.inputs, func(other Input) bool { return other.Layer == layer && other.Kind != IgnoredFile })
		if at < 0 || layer == input.Layer {
			continue
		}
		label, _ := patch.SplitOrigin(sub.inputs[at].Origin)
		put := patch.Edit{Op: patch.Put, At: patch.Target{Value: experiment.Value{Layer: layer, Origin: label}}, Keys: []string{input.Key}, Text: input.Text}
		remedies = append(remedies, move(input, fmt.Sprintf("move this to %s, as %s: %s", label, input.Key, input.Text), put))
	}
	if len(remedies) == 0 && !input.Layer.IsFile() && input.Layer.Priority() != "P3" {
		return described(fmt.Sprintf("move this to the cluster's configuration file, as %s: %s", input.Key, input.Text))
	}
	return remedies
}
