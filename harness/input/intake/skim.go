package intake

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
)

// Skimmed is what a user's inputs seem to set, where there is no Flink to say how it reads them.
type Skimmed struct {
	// Inputs has every setting. One with a Kind cannot be compared with anything, for its Reason.
	Inputs []explain.Input
	// Unread names the inputs that may hold further settings.
	Unread      []string
	Assumptions []string

	listed map[experiment.Value]bool
}

// ReadForSkim is Read for a submission that will not be run, so that its jar and its interpreter need not be at hand.
// The request may be empty.
func ReadForSkim(request Request) (*Submission, error) {
	s := &Submission{request: request, sources: map[string][]byte{}}
	readCommands := s.readCommands
	if len(request.Files) > 0 {
		readCommands = s.readDeployment
	}
	if err := readCommands(); errors.Is(err, errNoInput) {
		s.request.Environment = nil // FLINK_CONF_DIR may be another cluster's.
	} else if err != nil {
		return nil, err
	}
	if request.Session != "" {
		if err := s.findSession(); err != nil {
			return nil, err
		}
	}
	return s, s.readConf()
}

// Skim lists the settings of the files that a release reads, and of the commands.
func (s *Submission) Skim(r release.Release) (k Skimmed, err error) {
	k.addFiles(s.files, r)
	for _, c := range s.cluster {
		k.addCommand(c, setting.Session)
	}
	k.addCommand(s.job, "")
	for _, assignment := range s.request.Code {
		key, value, _ := strings.Cut(assignment, "=")
		k.add(inputOf(setting.Code, key, value, "--code"), "")
	}
	if s.job.Has("f") || s.job.Has("i") {
		k.Unread = append(k.Unread, "the SQL files")
	}
	for _, c := range s.containers {
		k.Unread = append(k.Unread, "the container at "+originOf(c.Place))
	}
	if s.deployment != nil { // What is assumed of it is about a run.
		err = k.addDeployment(s, r)
		return k, err
	}
	k.Assumptions = slices.DeleteFunc(slices.Clone(s.assumptions), func(text string) bool { return text == noJobCommand })
	return k, nil
}

// add lists an input once, however many containers get it.
func (k *Skimmed) add(input explain.Input, whyNotCompared string) {
	if whyNotCompared != "" {
		input.Kind, input.Reason = cmp.Or(input.Kind, verdict.NotTested), whyNotCompared
	}
	if k.listed == nil {
		k.listed = map[experiment.Value]bool{}
	}
	if !k.listed[input.Value] {
		k.Inputs, k.listed[input.Value] = append(k.Inputs, input), true
	}
}

// addFiles lists, of each side's files, the one that the release takes.
func (k *Skimmed) addFiles(files []file, r release.Release) {
	nameOf := func(f file) string { return cmp.Or(f.name, nameFor(filepath.Base(f.path), r)) }
	rank := func(f file) int { return slices.Index(r.ConfFiles(), nameOf(f)) }
	for _, f := range files {
		isPreferred := func(other file) bool { return other.layer == f.layer && rank(other) >= 0 && rank(other) < rank(f) }
		if rank(f) < 0 || slices.ContainsFunc(files, isPreferred) {
			k.add(explain.Input{Value: experiment.Value{Layer: f.layer, Origin: f.label}, Kind: explain.IgnoredFile},
				fmt.Sprintf("Flink %s does not read this file, so it is not compared", r.Version))
			continue
		}
		f.name = nameOf(f)
		k.addFile(f)
	}
}

func (k *Skimmed) addFile(f file) {
	parsed, err := conffile.Parse(f.content, conffile.SyntaxOf(f.name))
	if err != nil {
		k.Unread = append(k.Unread, f.label)
	}
	for _, line := range parsed.Ignored {
		input := f.input(strings.TrimPrefix(keyIn(line.Text), byteOrderMark), "", line.Line)
		input.Kind = explain.IgnoredLine
		k.add(input, "this line does not read as a setting: "+line.Reason)
	}
	for _, entry := range parsed.Entries {
		k.add(f.input(entry.Key, entry.Value, entry.Line), "")
	}
}

func whyUnknown(w word) string {
	if w.unknown == "" {
		return ""
	}
	return "is not known: " + w.unknown
}

func (k *Skimmed) addCommand(c command, layer setting.Layer) {
	for _, found := range c.Settings {
		input := c.input(found)
		input.Layer = cmp.Or(layer, input.Layer)
		k.add(input, whyUnknown(c.words[found.Arg]))
	}
	// The skim stops at a word that it does not know, and all that follows the jar is the job's.
	if len(c.ProgramArgs) == 0 {
		return
	}
	for _, found := range cmdline.Scan(c.Program, texts(c.words), c.ProgramArgs[0].Arg) {
		if found.Layer == setting.CLI {
			k.add(c.input(found), "stands after the jar, or after a word that is not known as an option")
		}
	}
}
