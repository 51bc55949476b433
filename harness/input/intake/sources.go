package intake

import (
	"path/filepath"

	"flinklab/harness/input/script"
)

// Edited is one of the user's files as a fix would leave it.
type Edited struct {
	// Name is the file's new name, if it gets one. Origins keep the old.
	Name    string
	Content []byte
}

// readSource reads a file that origins point into, so that a fix can edit it.
func (s *Submission) readSource(path string, limit int64) (content []byte, err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	edited, isEdited := s.request.Edited[absolute]
	if content = edited.Content; !isEdited {
		content, err = readFile(path, limit)
	}
	s.sources[absolute] = content
	return content, err
}

func (s *Submission) renamed(path string) string {
	absolute, _ := filepath.Abs(path) // readSource reports the error.
	if name := s.request.Edited[absolute].Name; name != "" {
		return filepath.Join(filepath.Dir(path), name)
	}
	return path
}

func (s *Submission) parseScript(vars map[string]string) (script.Script, error) {
	path := s.request.Script
	if err := script.CheckFile(path); err != nil {
		return script.Script{}, err
	}
	content, err := s.readSource(path, script.MaxSize)
	if err != nil {
		return script.Script{}, err
	}
	return script.Parse(path, content, vars)
}

// Sources gives the files that have been read so far, by their absolute paths.
func (s *Submission) Sources() map[string][]byte { return s.sources }

// CommandOrigin is where the job's command stands. It is empty if the user gave none.
func (s *Submission) CommandOrigin() string { return s.job.origin }
