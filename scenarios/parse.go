package scenarios

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
	"flinklab/harness/text/suggest"
)

// Parse reads the scenarios of one file. Its error is Problems, with every mistake that shows without a Flink.
func Parse(file string, content []byte) ([]*Scenario, error) {
	found, problems := parse(file, content)
	return found, problems.orNil()
}

// preamble matches a byte-order mark or a %YAML line, also in the middle of files that were joined.
// Both can be dropped, since values are taken as typed.
var preamble = regexp.MustCompile(`(?m)^(\x{feff}?%YAML 1\.2|\x{feff})`)

func parse(file string, content []byte) ([]*Scenario, Problems) {
	r := &reader{file: file, hidden: map[string][]int{}, lines: strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n")}
	if len(content) > MaxFileSize {
		r.problems.add(Position{File: file}, "the file is larger than %d bytes, the limit for scenarios", MaxFileSize)
		return nil, r.problems
	}
	var found []*Scenario
	decoder := yaml.NewDecoder(bytes.NewReader(preamble.ReplaceAll(content, nil)))
	for budget := MaxNodes; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.syntaxError(err)
			break
		}
		if !r.withinLimits(&document, 0, &budget) {
			break
		}
		if len(document.Content) > 0 && !isEmpty(document.Content[0]) {
			found = append(found, r.scenario(document.Content[0]))
		}
	}
	if len(found)+len(r.problems) == 0 {
		r.problems.add(Position{File: file}, "the file holds no scenario")
	}
	for _, s := range found {
		s.checkAlone(&r.problems)
	}
	return found, r.problems
}

func (r *reader) scenario(node *yaml.Node) *Scenario {
	s := &Scenario{At: r.at(node)}
	before := len(r.problems)
	if resolved(node).Kind == yaml.SequenceNode {
		r.complain(node, "this is a list; put a line of --- between scenarios instead")
		return s
	}
	r.read(node, "a scenario", fields{
		"name": func(n *yaml.Node) {
			s.At = r.at(n)
			if !isEmpty(n) {
				s.Name = r.text(n)
			}
			if length := utf8.RuneCountInString(strings.TrimSpace(s.Name)); length == 0 || length > MaxName {
				r.complain(n, "a name has 1 to %d characters", MaxName)
			}
		},
		"about":               func(n *yaml.Node) { s.About = strings.TrimSpace(r.text(n)) },
		"mode":                func(n *yaml.Node) { s.Modes = r.modes(n) },
		"flink":               func(n *yaml.Node) { s.Flink = r.versions(n) },
		"layers":              func(n *yaml.Node) { s.Layers = r.layers(n) },
		"files":               func(n *yaml.Node) { s.Files = each(n, r.literalFile) },
		"args":                func(n *yaml.Node) { s.Args, s.ArgsAt = r.words(n), r.at(n) },
		"program-args":        func(n *yaml.Node) { s.ProgramArgs = r.words(n) },
		"action":              func(n *yaml.Node) { s.Action = choice(r, n, "action", "run", "run-application") },
		"job":                 func(n *yaml.Node) { s.Job = choice(r, n, "job", "stream", "sql") },
		"environment":         func(n *yaml.Node) { s.Environment = choice(r, n, "environment", "remote", "local") },
		"yarn":                func(n *yaml.Node) { s.YARN = r.yarn(n) },
		"containers":          func(n *yaml.Node) { s.Containers = r.containers(n) },
		"kubernetes-operator": func(n *yaml.Node) { s.Operator = r.operator(n) },
		"unknown":             func(n *yaml.Node) { s.Unknown = each(n, r.text) },
		"subsets":             func(n *yaml.Node) { s.Subsets = r.truth(n) },
		"expect":              func(n *yaml.Node) { s.Expect = r.expectations(n) },
		"refused":             func(n *yaml.Node) { s.Refused = eachInTurn(r, n, r.refusal) },
		"known":               func(n *yaml.Node) { s.Known = eachInTurn(r, n, r.bug) },
	}, "name", "mode")
	if len(r.problems) == before && len(s.Expect)+len(s.Refused) == 0 {
		r.complain(node, `the scenario checks nothing; give "expect" or "refused"`)
	}
	s.broken = len(r.problems) > before
	return s
}

func each[T any](node *yaml.Node, read func(*yaml.Node) T) []T {
	var all []T
	for _, item := range items(node) {
		all = append(all, read(item))
	}
	return all
}

// eachInTurn reads a list of which the first item that applies counts, and refuses an item that never could.
func eachInTurn[T interface{ scope() Scope }](r *reader, node *yaml.Node, read func(*yaml.Node) T) []T {
	before := len(r.problems)
	all := each(node, read)
	if len(all) > MaxRules {
		r.complain(node, "this list has more than %d items, which is the limit", MaxRules)
	}
	if len(all) < 2 || len(r.problems) > before || r.problems.full() {
		return all
	}
	scopes := make([]Scope, len(all))
	for i, item := range all {
		scopes[i] = item.scope()
	}
	// Many keys tend to share their scopes, and comparing ranges is slow.
	name := fmt.Sprintf("%q", scopes)
	if _, known := r.hidden[name]; !known {
		r.hidden[name] = hiddenScopes(scopes)
	}
	for _, i := range r.hidden[name] {
		r.complain(items(node)[i], "this can never apply: the first item that applies counts, and earlier ones cover its modes and versions; put it first, or delete it")
	}
	return all
}

func (r *reader) modes(node *yaml.Node) Modes {
	var modes Modes
	for _, item := range items(node) {
		if mode := choice(r, item, "mode", experiment.Modes...); !slices.Contains(modes, mode) {
			modes = append(modes, mode)
		}
	}
	if len(modes) == 0 {
		r.complain(node, "name at least one mode")
	}
	return modes
}

// bareVersions is a list such as "1.19, 1.20". As a range it would ask for a Flink that is both.
var bareVersions = regexp.MustCompile(`^[\d.x]+([ ,]+[\d.x]+)+$`)

func (r *reader) versions(node *yaml.Node) string {
	ranges := each(node, r.text)
	for i, text := range ranges {
		if bareVersions.MatchString(text) {
			ranges[i] = strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " || ")
		}
	}
	versions := strings.Join(ranges, " || ")
	if release.CheckRange(versions) != nil {
		r.complain(node, `%q is not a range of versions such as 1.20, ">=1.19" or ">=2.0, <2.2.1"`, versions)
	}
	return versions
}

var (
	keyShape      = regexp.MustCompile(`^[^\pZ=:：#'"@\pC]+$`)
	priorityShape = regexp.MustCompile(`^[Pp][0-4]$`)
)

func (r *reader) layers(node *yaml.Node) Layers {
	var all Layers
	for _, entry := range r.pairs(node, "layers") {
		layer := setting.Layer(entry.key.Value)
		switch {
		case priorityShape.MatchString(entry.key.Value):
			r.complain(entry.key, "%s is a priority, not a layer; %s", layer, suggest.Hint("", setting.Layers))
		case layer == setting.Default:
			r.complain(entry.key, "the layer default is what Flink does when nothing is set, so it takes no values")
		case layer == setting.With:
			r.complain(entry.key, "the layer with is found only by explain, in your own SQL; a scenario cannot fill it")
		default:
			choice(r, entry.key, "layer", setting.Layers...)
		}
		r.flatten(entry.value, "a layer", func(key string, keyNode, value *yaml.Node) {
			if !keyShape.MatchString(key) {
				r.complain(keyNode, "%q is not a key: a key has no spaces, quotes, colons, =, @ or #", key)
			}
			// Flink takes a;b for a list in every layer and version.
			all = append(all, Given{Layer: layer, Key: key, Value: strings.Join(each(value, r.text), ";"), At: r.at(keyNode)})
		})
	}
	return all
}

var confNames = []string{conffile.StandardName, conffile.LegacyName}

func (r *reader) literalFile(node *yaml.Node) File {
	var file File
	r.read(node, "a file", fields{
		"name": func(n *yaml.Node) {
			file.Name = choice(r, n, "file name", slices.Concat(confNames, podtemplate.Names)...)
		},
		"layer": func(n *yaml.Node) {
			file.Layer = choice(r, n, "file layer", "file", "client-file", "cluster-file", "pod-template")
		},
		"text": func(n *yaml.Node) { file.Text, file.At = r.text(n), r.at(resolved(n)) },
	}, "text")
	isTemplate := slices.Contains(podtemplate.Names, file.Name)
	switch {
	case file.Layer == "" && isTemplate:
		file.Layer = string(setting.PodTemplate)
	case file.Name != "" && isTemplate != (file.Layer == string(setting.PodTemplate)):
		r.complain(node, "%s is no name for a file of the layer %s", file.Name, file.Layer)
	}
	file.Layer = cmp.Or(file.Layer, string(setting.File))
	return file
}

func (r *reader) yarn(node *yaml.Node) YARN {
	var yarn YARN
	r.read(node, "yarn", fields{
		"calculator": func(n *yaml.Node) { yarn.Calculator = choice(r, n, "calculator", "default", "dominant") },
		"minimum-allocation": func(n *yaml.Node) {
			yarn.Minimum = r.text(n)
			if size, ok := setting.Bytes(yarn.Minimum); !ok || size < 1<<20 {
				r.complain(n, "this must be a size with a unit, such as 512m")
			}
		},
		"leftover-properties": func(n *yaml.Node) { yarn.Leftover = r.truth(n) },
		"omit-target":         func(n *yaml.Node) { yarn.NoTarget = r.truth(n) },
	})
	return yarn
}

// scoped adds the fields of a Scope to those of a rule.
func (r *reader) scoped(scope *Scope, own fields) fields {
	own["mode"] = func(n *yaml.Node) { scope.Modes = r.modes(n) }
	own["flink"] = func(n *yaml.Node) { scope.Flink = r.versions(n) }
	return own
}

func (r *reader) expectations(node *yaml.Node) Expected {
	var all Expected
	r.flatten(node, "expect", func(key string, keyNode, value *yaml.Node) {
		if last := key[strings.LastIndex(key, ".")+1:]; last == "winner" {
			r.complain(keyNode, `a rule is an item of a list: write "- winner:"`)
			return
		}
		all = append(all, Expectation{Key: key, At: r.at(keyNode), Rules: eachInTurn(r, value, r.rule)})
		if len(all[len(all)-1].Rules) == 0 {
			r.complain(value, "name a winner")
		}
	})
	return all
}

func (r *reader) rule(node *yaml.Node) Rule {
	var rule Rule
	winner := func(n *yaml.Node) {
		rule.Winner, rule.At = r.text(n), r.at(n)
		for _, word := range rule.order() {
			if !isEmpty(n) && !isWinner(word) {
				r.complain(n, "there is no layer %q; %s", word, suggest.Hint(word, winners))
				return
			}
		}
		if flaw := rule.flaw(); flaw != "" {
			r.complain(n, "%s", flaw)
		}
	}
	if resolved(node).Kind != yaml.MappingNode {
		winner(node)
		return rule
	}
	r.read(node, "a rule", r.scoped(&rule.Scope, fields{"winner": winner, "value": func(n *yaml.Node) { rule.Value = r.text(n) }}), "winner")
	return rule
}

func (r *reader) refusal(node *yaml.Node) Refusal {
	var refusal Refusal
	message := func(n *yaml.Node) {
		refusal.Message = strings.TrimSpace(r.text(n))
		switch {
		case isEmpty(n) || resolved(n).Kind != yaml.ScalarNode: // text has reported it
		case refusal.Message == "":
			r.complain(n, "give some words of Flink's message, since empty text is in every message")
		case !identifiesRefusal(refusal.Message):
			r.complain(n, `%q could be part of many refusals; give more words of Flink's message, such as "found duplicate key"`, refusal.Message)
		}
	}
	if resolved(node).Kind != yaml.MappingNode {
		message(node)
		return refusal
	}
	r.read(node, "a refusal", r.scoped(&refusal.Scope, fields{"message": message}), "message")
	return refusal
}

func (r *reader) bug(node *yaml.Node) Bug {
	var bug Bug
	r.read(node, "known", r.scoped(&bug.Scope, fields{
		"bug": func(n *yaml.Node) { bug.Name = r.text(n) },
		"winner": func(n *yaml.Node) {
			bug.Winner = choice(r, n, "layer", slices.DeleteFunc(slices.Clone(winners), func(w string) bool { return w == anyWinner })...)
		},
	}), "flink", "bug")
	return bug
}
