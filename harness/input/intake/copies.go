package intake

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/input/standin"
	"flinklab/harness/model/given"
)

// copies is what the sandbox will get of the host's files.
type copies struct {
	paths    []string // absolute; a folder ends with a slash
	included []string // by --include
	left     standin.Limit
	err      error // the first
}

// smallFolder is the most that is copied of a folder that is merely mentioned. It may as well be one of data, or for output.
var smallFolder = standin.Limit{Bytes: 16 << 20, Files: 200}

// readIncludes takes --include.
func (s *Submission) readIncludes() error {
	s.copies.left = standin.CopyLimit
	for _, name := range s.request.Include {
		if _, err := os.Stat(name); err != nil {
			return fmt.Errorf("--include: %w", err)
		}
		host, found := atHand(name)
		if !found {
			return fmt.Errorf("--include %s is neither a file nor a folder", name)
		}
		s.copies.add(host)
		s.copies.included = append(s.copies.included, host)
		if _, reachable := standin.LinkFolder(host); !reachable {
			s.assume(given.PathTaken, host)
		}
	}
	return s.copies.err
}

// atHand gives the path of a file or folder of the host, as copies holds it.
func atHand(name string) (host string, found bool) {
	info, statErr := os.Stat(name)
	host, err := filepath.Abs(name)
	if statErr != nil || err != nil {
		return "", false
	}
	if info.IsDir() {
		return strings.TrimSuffix(host, "/") + "/", true
	}
	return host, info.Mode().IsRegular()
}

func (c *copies) has(host string) bool {
	return slices.ContainsFunc(c.paths, func(other string) bool {
		return other == host || strings.HasSuffix(other, "/") && strings.HasPrefix(host, other)
	})
}

// includedAs is the index of the included file that has the same name as a path, or -1.
func (c *copies) includedAs(name string) int {
	return slices.IndexFunc(c.included, func(host string) bool { return path.Base(host) == path.Base(name) })
}

func (c *copies) add(host string) {
	if c.err == nil && !c.has(host) {
		c.paths, c.err = append(c.paths, host), c.left.Spend(host)
	}
}

var localURL = regexp.MustCompile(`^(?:file|local):(?://)?(/.*)`)

// locate finds what a command names by a path or by a local URL.
func (c command) locate(name string) (host string, found bool) {
	if match := localURL.FindStringSubmatch(name); match != nil {
		name = match[1]
	}
	if name == "" || strings.Contains(name, "://") {
		return "", false
	}
	return atHand(c.resolve(name))
}

// copyFile copies what a command names. It gives the name that works in the sandbox, which is mostly the same.
func (s *Submission) copyFile(c command, name string) (inside string, found bool) {
	host, found := c.locate(name)
	if !found {
		return "", false
	}
	s.copies.add(host)
	_, reachable := standin.LinkFolder(host)
	if c.container != nil { // It has none of the host's paths.
		return standin.CopyDir + host, true
	}
	if reachable || !filepath.IsAbs(name) && !localURL.MatchString(name) {
		return name, true
	}
	return standin.CopyDir + host, true
}

// copyListed copies the files of a list. For one that is not at hand, an included file of the same name will do.
func (s *Submission) copyListed(c command, list standin.FileList, key, value string) (replaced string, missing []string) {
	return list.Replace(key, value, func(item string) (string, bool) {
		if inside, found := s.copyFile(c, item); found {
			return inside, true
		}
		at := s.copies.includedAs(item)
		if at < 0 {
			return "", false
		}
		return standin.CopyDir + s.copies.included[at], true
	})
}

// pieceOfText is what may be a path in a text that only the job understands, such as --in=a.csv,b.csv.
var pieceOfText = regexp.MustCompile(`[^=,;]+`)

// copyNamed copies the files that such a text names, and gives the text that works in the sandbox.
func (b *builder) copyNamed(c command, text string) string {
	if _, whole := c.locate(text); whole {
		return b.copyMentioned(c, text)
	}
	return pieceOfText.ReplaceAllStringFunc(text, func(piece string) string { return b.copyMentioned(c, piece) })
}

func (b *builder) copyMentioned(c command, name string) string {
	host, found := c.locate(name)
	if !found || host == "/" || strings.HasPrefix(host, "/proc/") || strings.HasPrefix(host, "/sys/") || strings.HasPrefix(host, "/dev/") {
		return name
	}
	room := smallFolder
	if strings.HasSuffix(host, "/") && !b.copies.has(host) && room.Spend(host) != nil {
		b.assume(given.FolderNotCopied, host)
		return name
	}
	inside, _ := b.copyFile(c, name)
	if inside != name && localURL.MatchString(name) {
		return "file://" + inside
	}
	return inside
}

var (
	quotedPath = regexp.MustCompile(`'([^'\n]*[./]\w[^'\n]*)'|"([^"\n]*[./]\w[^"\n]*)"`)
	jarInSQL   = regexp.MustCompile(`(?i)(\b(?:ADD|USING)\s+JAR\s+')([^'\n]+)'`)
)

// copyQuoted copies the files that the string literals of a program name.
func (b *builder) copyQuoted(source string) {
	for _, match := range quotedPath.FindAllStringSubmatch(source, -1) {
		name := cmp.Or(match[1], match[2])
		host, found := b.job.locate(name)
		room := b.copies.left
		if found && isFile(host) && !b.copies.has(host) && room.Spend(host) != nil {
			b.assume(given.FileNotCopied, host)
		} else {
			b.copyNamed(b.job, name)
		}
	}
}

// copyForSQL copies the files that the SQL names, and gives each jar that is not at hand a stand-in.
func (b *builder) copyForSQL(name, sql string) string {
	b.copyQuoted(sql)
	jars, _ := standin.FileListOf(keyJars)
	count := 0
	return jarInSQL.ReplaceAllStringFunc(sql, func(statement string) string {
		parts := jarInSQL.FindStringSubmatch(statement)
		count++
		jar, missing := b.copyListed(b.job, jars, fmt.Sprint(path.Base(name), count), parts[2])
		if len(missing) > 0 {
			b.assume(given.SQLJarMissing, parts[2])
		}
		return parts[1] + jar + "'"
	})
}

const keyJars = "pipeline.jars"

// workingDir is the command's folder on the host.
func (c command) workingDir() string {
	dir, _ := filepath.Abs(c.dir) // without one, the sandbox's own will do
	return dir
}
