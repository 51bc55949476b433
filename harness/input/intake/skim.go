package intake

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/conffile"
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
}

// ReadForSkim is Read for a submission that will not be run, so that its jar and its interpreter need not be at hand.
// The request may be empty.
func ReadForSkim(request Request) (*Submission, error) {
	s := &Submission{request: request, sources: map[string][]byte{}}
	if err := s.readCommands(); err != nil && !errors.Is(err, errNoInput) {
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
func (s *Submission) Skim(r release.Release) Skimmed {
	var k Skimmed
	for _, f := range s.files {
		k.addFile(f, s.isRead(f, r), r)
	}
	for _, c := range s.cluster {
		k.addCommand(c, setting.Session)
	}
	k.addCommand(s.job, "")
	for _, assignment := range s.request.Code {
		key, value, _ := strings.Cut(assignment, "=")
		k.add(explain.Input{Value: experiment.Value{Layer: setting.Code, Key: key, Text: value, Origin: "--code"}}, "")
	}
	if s.job.Has("f") || s.job.Has("i") {
		k.Unread = append(k.Unread, "the SQL files")
	}
	for _, c := range s.containers {
		k.Unread = append(k.Unread, "the container at "+originOf(c.Place))
	}
	for _, assumption := range s.assumptions {
		if assumption != noJobCommand {
			k.Assumptions = append(k.Assumptions, assumption)
		}
	}
	return k
}

// isRead reports whether a file is the one that the release takes from its folder.
func (s *Submission) isRead(f file, r release.Release) bool {
	rank := func(f file) int { return slices.Index(r.ConfFiles(), nameFor(filepath.Base(f.path), r)) }
	return rank(f) >= 0 && !slices.ContainsFunc(s.files, func(other file) bool {
		return other.layer == f.layer && rank(other) >= 0 && rank(other) < rank(f)
	})
}

func (k *Skimmed) add(input explain.Input, whyNotCompared string) {
	if whyNotCompared != "" {
		input.Kind, input.Reason = cmp.Or(input.Kind, verdict.NotTested), whyNotCompared
	}
	k.Inputs = append(k.Inputs, input)
}

func (k *Skimmed) addFile(f file, isRead bool, r release.Release) {
	if !isRead {
		k.add(explain.Input{Value: experiment.Value{Layer: f.layer, Origin: f.label}, Kind: explain.IgnoredFile},
			fmt.Sprintf("Flink %s does not read this file, so it is not compared", r.Version))
		return
	}
	parsed, _ := conffile.Parse(f.content, conffile.SyntaxOf(f.path)) // It was parsed as it was read.
	for _, line := range parsed.Ignored {
		input := f.input(strings.TrimPrefix(keyIn(line.Text), byteOrderMark), "", line.Line)
		input.Kind = explain.IgnoredLine
		k.add(input, "this line does not read as a setting: "+line.Reason)
	}
	for _, entry := range parsed.Entries {
		k.add(f.input(entry.Key, entry.Value, entry.Line), "")
	}
}

func (k *Skimmed) addCommand(c command, layer setting.Layer) {
	for _, found := range c.Settings {
		input, why := c.input(found), ""
		input.Layer = cmp.Or(layer, input.Layer)
		if w := c.words[found.Arg]; w.unknown != "" {
			why = "is not known without running the script; " + w.supply()
		}
		k.add(input, why)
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
