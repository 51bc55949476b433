package witness

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
)

// Line is some words of one of the submission's logs.
type Line struct{ Text, File string }

// logged lists what the first group of a pattern matches in some logs, each text once.
func (s *Evidence) logged(files string, pattern *regexp.Regexp) (lines []Line) {
	const most = 500
	names, _ := fs.Glob(os.DirFS(string(s.Folder)), "logs/"+files) // The pattern is well-formed.
	for _, name := range names {
		_ = s.scan(name, func(line []byte) bool { // A log that is missing says nothing.
			if match := pattern.FindSubmatch(line); match != nil && !slices.ContainsFunc(lines, func(l Line) bool { return l.Text == string(match[1]) }) {
				lines = append(lines, Line{string(match[1]), name})
			}
			return len(lines) < most
		})
	}
	return lines
}

var (
	warningLine = regexp.MustCompile(`^\S+ \S+ WARN +org\.apache\.flink\.\S+ +\[.*?\] - (.*)`)
	cacheLine   = regexp.MustCompile(`^\s+capacity : (\d+)$`)
)

// Warnings lists those that Flink's processes and the operator have logged.
func (s *Evidence) Warnings() []Line { return s.logged("*.log", warningLine) }

// BlockCaches lists the sizes in bytes that RocksDB has logged of its block caches.
func (s *Evidence) BlockCaches() []Line { return s.logged("*_LOG", cacheLine) }
