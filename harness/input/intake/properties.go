package intake

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/standin"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// addVariables lists the variables of the containers. One that several get from the same line is listed once.
func (b *builder) addVariables() {
	d := b.deployment
	type shared struct {
		workload.Variable
		users []*process
		texts []workload.Text
	}
	var all []*shared
	for _, role := range d.roles() {
		p := d.processes[role]
		for _, variable := range p.Env {
			at := slices.IndexFunc(all, func(other *shared) bool {
				return other.Name == variable.Name && other.Value() == variable.Value() && other.Span() == variable.Span()
			})
			if at < 0 {
				at, all = len(all), append(all, &shared{Variable: variable})
			}
			all[at].users, all[at].texts = append(all[at].users, p), append(all[at].texts, variable.Text)
		}
	}
	for _, each := range all {
		value := b.addVariable(each.users[0].call, each.Variable, b.processesIn(each.users...))
		for _, text := range each.texts {
			text.Set(value)
		}
	}
	if b.unseenConf.Path != "" {
		b.leaveFilesUntested(untested(given.RivalConfMissing.Of(b.unseenConf)))
	}
}

// addVariable lists a container's variable, and gives the value that the container is to get.
func (b *builder) addVariable(c command, variable workload.Variable, to []experiment.Role) (value string) {
	b.readers = to
	defer func() { b.readers = nil }()
	w, key := b.wordOf(variable.Text), setting.KeyOfVariable(variable.Name)
	switch {
	case variable.Name == setting.PropertiesVariable:
		return b.addProperties(c, variable.Text)
	case key != "" && w.text+w.unknown != "":
		input := given.Value{Layer: setting.Env, Key: key, Text: w.text, Span: w.span, Spelling: variable.Name}
		value, _ = b.admitForContainer(c, input, w, standin.IsForEntrypoint(variable.Name))
		return value
	case w.unknown != "":
		b.listUntested(workload.Field{Name: variable.Name, Span: w.span, Reason: given.UnknownVariable.Of(w.unknown)})
		return w.withPlaceholders(w.text)
	case standin.IsForEntrypoint(variable.Name) && !b.setup.Deployment.FromImage:
		b.listUntested(workload.Field{Name: variable.Name, Span: w.span, Reason: given.EntrypointNotRun.Of()})
	default:
		b.listUntested(workload.Field{Name: variable.Name, Span: w.span, Reason: given.PlainVariable.Of()})
	}
	return w.text
}

// admitForContainer is admit for a value that may be unknown, or meant for an entrypoint that does not run.
func (b *builder) admitForContainer(c command, input given.Value, w word, isForEntrypoint bool) (value string, keep bool) {
	switch {
	case isForEntrypoint && !b.setup.Deployment.FromImage:
		remarks := []given.Remark{untested(given.EntrypointNotRun.Of())}
		if w.unknown != "" {
			remarks = append(remarks, untested(given.UnknownValue.Of(w.unknown)))
		}
		b.list(input, remarks...)
		return input.Text, true
	case w.unknown != "":
		return b.admitUnknown(c, input, w)
	}
	return b.admitFrom(c, input)
}

// propertyLine only ties a line to a key. What the entrypoint makes of it is seen in the file that it writes.
var propertyLine = regexp.MustCompile(`^(\s*([^\s:=$#` + "`" + `]+)\s*:[ \t]*)(.*?)\s*$`)

// addProperties lists each line of FLINK_PROPERTIES, and gives the text with its stand-ins.
func (b *builder) addProperties(c command, text workload.Text) string {
	var lines []string
	for _, line := range b.linesOf(text) {
		lines = append(lines, line.text)
		parts, bare := propertyLine.FindStringSubmatch(line.text), strings.TrimSpace(line.text)
		switch {
		case line.unknown != "" && parts == nil:
			lines[len(lines)-1] = ""
			b.listUntested(workload.Field{Name: setting.PropertiesVariable, Span: line.span, Reason: given.UnknownProperties.Of(line.unknown)})
			b.unknownProperties = line
		case bare == "" || strings.HasPrefix(bare, "#"):
		// An undotted word before a colon may be the rest of a secret from the line above.
		case parts == nil || !strings.Contains(parts[2], ".") && !b.flink.Catalogue.Has(parts[2]):
			name := setting.PropertiesVariable
			if key, _, _ := strings.Cut(bare, "="); b.flink.Catalogue.Has(strings.TrimSpace(key)) {
				name = strings.TrimSpace(key)
			}
			b.listUntested(workload.Field{Name: name, Span: line.span, Reason: given.OddPropertyLine.Of()})
		default:
			input := given.Value{Layer: setting.Properties, Key: parts[2], Text: parts[3], Span: line.span}
			b.listJoined(text, input)
			if strings.Contains(input.Text, "#") && !b.setup.Deployment.FromImage && b.hasLegacyFile() {
				b.list(input, given.Remark{Effect: given.Untested, Reason: given.EntrypointNotRun.Of(), Advice: given.HashIsComment.Of()})
			} else if value, keep := b.admitForContainer(c, input, line, true); !keep {
				lines[len(lines)-1] = ""
			} else if value != input.Text {
				lines[len(lines)-1] = parts[1] + value
			}
		}
	}
	return strings.Join(lines, "\n")
}

// keyInValue matches a key that follows a value on its line.
var keyInValue = regexp.MustCompile(`\s([a-z][\w-]*(?:\.[\w-]+)+):\s`)

// listJoined lists the options that have become part of another's value, as all but the first do in a YAML block that starts with >.
func (b *builder) listJoined(text workload.Text, first given.Value) {
	value, _, _ := strings.Cut(first.Text, "#")
	for _, match := range keyInValue.FindAllStringSubmatch(value, -1) {
		if key := match[1]; b.flink.Catalogue.Has(key) {
			joined := given.Value{Layer: setting.Properties, Key: key, Span: first.Span}
			if _, isScripts := b.scriptWords[text.Node]; !isScripts {
				joined.Span = text.SpanOf(len(value), key+":")
			}
			b.list(joined, given.Remark{Effect: given.NoSetting, Reason: given.JoinedLine.Of(first.Key)})
		}
	}
}

// hasLegacyFile reports whether the containers' configuration may be a flink-conf.yaml.
func (b *builder) hasLegacyFile() bool {
	isLegacy := func(name string) bool { return conffile.SyntaxOf(name) == conffile.Legacy }
	return isLegacy(b.flink.Release.ConfFile()) || slices.ContainsFunc(b.setup.Files, func(f experiment.File) bool { return isLegacy(f.Name) })
}

func (b *builder) linesOf(text workload.Text) (lines []word) {
	if found, isScripts := b.scriptWords[text.Node]; isScripts {
		for _, line := range found.Lines() {
			lines = append(lines, scriptWord(line))
		}
		return lines
	}
	for i, line := range strings.Split(text.Value(), "\n") {
		start, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		lines = append(lines, word{text: line, span: text.SpanOf(i, start), unknown: text.Unknown})
	}
	return lines
}

// doubtFiles is called last. An unknown FLINK_PROPERTIES may replace any option of the configuration files.
func (b *builder) doubtFiles() {
	if unknown := b.unknownProperties; unknown.span.Path != "" {
		remark := untested(given.RivalProperties.Of(unknown.span))
		if b.request.Script != "" {
			remark.Advice = unknown.supply()
		}
		b.leaveFilesUntested(remark)
	}
}

func (b *builder) leaveFilesUntested(remark given.Remark) {
	b.remarkOn(func(input given.Input) bool {
		return (input.Layer.IsFile() || input.Layer == setting.Properties) && b.flink.Catalogue.Has(input.Key)
	}, remark)
}

var (
	hostName = regexp.MustCompile(`^[\w][\w.-]*$`)
	// filledInLater matches a variable that an entrypoint or a kubelet fills in.
	filledInLater = regexp.MustCompile(`\$[({]?[A-Za-z_]`)
	namesHost     = regexp.MustCompile(`[.-](address|host|hostname)$`)
)

// standInInContainer is standInFor where a deployment has rules of its own. It reports false where it has none.
func (b *builder) standInInContainer(input given.Value) (standIn standin.Standin, reason given.Reason, decides bool) {
	d, platform := b.deployment, b.Mode.Spec().Platform
	if d == nil {
		return standIn, reason, false
	}
	standIn.Value = input.Text
	_, outside := standin.On(b.surroundings(), input.Key, input.Text)
	isOwnHost := slices.ContainsFunc(strings.Split(input.Text, "."), func(label string) bool { return label != "" && slices.Contains(d.hosts, label) })
	switch {
	case namesHost.MatchString(input.Key) && isOwnHost && !platform.Scheduled, outside && d.meansContainer(input):
		d.hosts = append(d.hosts, input.Text)
		return standIn, reason, true
	case input.Key == "rest.port" && !input.Layer.IsCommandLine() && !outside && !platform.Scheduled, input.Key == cmp.Or(platform.SessionKey, "none"):
		return standIn, reason, true
	case !outside && filledInLater.MatchString(input.Text) && !input.Layer.IsFile() && !input.Layer.IsOfOperator():
		return standIn, given.FilledInAtStart.Of(), true
	}
	return standIn, reason, false
}

// surroundings is the platform that the cluster can make use of. A Standalone cluster in pods has Kubernetes for its high availability.
func (b *builder) surroundings() *experiment.Platform {
	if d := b.deployment; d != nil && d.tool == experiment.PlainManifests {
		return experiment.ModeWith(experiment.KubernetesOperator, true).Spec().Platform
	}
	return b.Mode.Spec().Platform
}
