package intake

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flinklab/harness/model/given"
)

// findFlink takes the user's own installation, where an input points at one that is there.
func (s *Submission) findFlink() error {
	s.Flink = s.request.Flink
	if s.Flink != "" || s.deployment != nil { // ChooseFlink is for containers.
		return nil
	}
	type clue struct{ home, source string }
	var clues []clue
	if called := s.job.path; called.unknown == "" && strings.Contains(called.text, "/") {
		clues = append(clues, clue{filepath.Join(s.job.resolve(called.text), "..", ".."), "the command"})
	}
	if home := s.variable("FLINK_HOME").text; home != "" {
		clues = append(clues, clue{s.job.resolve(home), "FLINK_HOME"})
	}
	if conf := s.request.Conf; conf != "" {
		clues = append(clues, clue{filepath.Join(conf, ".."), "--conf"}, clue{filepath.Join(conf, "..", ".."), "--conf"})
	}
	for _, c := range clues {
		if home, err := filepath.Abs(c.home); err == nil && isFlinkHome(home) {
			s.Flink = home
			s.assume(given.FlinkFound, home, c.source)
			return nil
		}
	}
	return nil
}

func isFlinkHome(dir string) bool {
	jars, _ := fs.Glob(os.DirFS(dir), "lib/flink-dist*.jar") // the pattern is well-formed
	return len(jars) > 0 && isFile(filepath.Join(dir, "bin", "flink"))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
