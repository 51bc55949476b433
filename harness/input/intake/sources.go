package intake

import (
	"cmp"
	"path/filepath"

	"flinklab/harness/input/patch"
	"flinklab/harness/input/script"
	"flinklab/harness/model/given"
)

// open reads a file that spans point into, or what a fix on trial has made of it.
func (s *Submission) open(path string, limit int64) (*given.Source, error) {
	if err := s.refuseLinkOut(path); err != nil {
		return nil, err
	}
	edited, isEdited := s.request.Edited[given.FromHere(path)]
	if !isEdited {
		var err error
		if edited.Content, err = readFile(path, limit); err != nil {
			return nil, err
		}
	}
	return s.keep(given.File(path, edited.Content), edited), nil
}

// openTyped is open for a text of flinklab's own command line.
func (s *Submission) openTyped(name, text string) *given.Source {
	edited, isEdited := s.request.Edited[name]
	if isEdited {
		text = string(edited.Content)
	}
	return s.keep(given.Text(name, []byte(text)), edited)
}

func (s *Submission) keep(source *given.Source, edited patch.Edited) *given.Source {
	source.Original, s.sources[source.Whole().Path] = edited.Original, source
	return source
}

func (s *Submission) renamed(path string) string {
	if name := s.request.Edited[given.FromHere(path)].Name; name != "" {
		return filepath.Join(filepath.Dir(path), name)
	}
	return path
}

func (s *Submission) parseScript(vars map[string]string) (script.Script, error) {
	if err := script.CheckFile(s.request.Script); err != nil {
		return script.Script{}, err
	}
	source, err := s.open(s.request.Script, script.MaxSize)
	if err != nil {
		return script.Script{}, err
	}
	found, err := script.Parse(source, vars)
	s.sourced = found.Sourced
	for _, sourced := range found.Sourced {
		err = cmp.Or(s.refuseLinkOut(sourced.Absolute), err)
	}
	return found, err
}

// Sources gives the texts that have been read so far, ready to be edited.
func (s *Submission) Sources() patch.Sources {
	sources := patch.Sources{Texts: s.sources, Sourced: s.sourced, Action: s.job.path.found.Typed(1)}
	if s.request.Script != "" {
		sources.Script = given.FromHere(s.request.Script)
	}
	if s.job.Action != "" {
		sources.Action = s.job.words[0].found.Typed(1)
	}
	return sources
}
