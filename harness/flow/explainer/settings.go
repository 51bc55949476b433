package explainer

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"unicode/utf8"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
)

// mostWords is how many words are learnt from files that are not in a format of settings.
const mostWords = 2000

// secretLikeWord matches a word that has both letters and digits, or a long number.
var secretLikeWord = regexp.MustCompile(`[\w+/.~-]*(?:[A-Za-z]\d|\d[A-Za-z])[\w+/.~-]*|\d{6,}`)

// valueIn matches the values of the files that mark where each starts and ends. A file of one line may be a password's.
var valueIn = map[string]*regexp.Regexp{
	".json": regexp.MustCompile(`:\s*"([^"\n]+)"`), ".toml": regexp.MustCompile(`=\s*["']([^"'\n]+)["']`),
	".xml": regexp.MustCompile(`(?i)<(?:value|\w*(?:pass|secret|token|user)\w*)>([^<\n]+)<`), "": regexp.MustCompile(`^\s*([^\n]*\S)\s*$`),
}

// flinksOwn matches the files of a mounted conf folder. Its settings are learnt as such, and its logging files have the words of every log.
var flinksOwn = regexp.MustCompile(`^(config\.yaml|flink-conf\.yaml|log4j.*|logback.*)$`)

// jobSettings reads the small text files among those that the sandbox gets copies of, since the job may print what is in them.
// Of a file of settings every value is learnt, and of any other the words that could be a secret.
func jobSettings(setup experiment.Setup) experiment.UserJob {
	files, words := map[string]string{}, map[string]bool{}
	roots := slices.Clone(setup.Job().Copies)
	for _, c := range setup.Deployment.Containers {
		for _, mount := range c.Mounts {
			roots = append(roots, mount.Host)
		}
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		// The copying reports what cannot be read.
		_ = standin.Walk(root, func(name string, info fs.FileInfo) error {
			if !info.Mode().IsRegular() || info.Size() > conffile.MaxSize || flinksOwn.MatchString(info.Name()) && !slices.Contains(setup.Job().Copies, root) {
				return nil
			}
			text, _ := os.ReadFile(name)
			switch extension := filepath.Ext(name); {
			case slices.Contains([]string{".properties", ".conf", ".ini", ".env", ".yaml", ".yml"}, extension):
				files[name+".txt"] = string(text) // It is not in Flink's syntax.
			case utf8.Valid(text) && extension != ".py": // A Python job's own names have to stay readable in its errors.
				found := secretLikeWord.FindAllString(string(text), -1)
				for _, value := range cmp.Or(valueIn[extension], valueIn[""]).FindAllStringSubmatch(string(text), mostWords) {
					found = append(found, value[1])
				}
				for _, word := range found {
					if len(word) >= len("abc123") && !words[word] && len(words) < mostWords {
						words[word], files["words.txt"] = true, files["words.txt"]+"_="+word+"\n"
					}
				}
			}
			return nil
		})
	}
	return experiment.UserJob{Extra: files}
}
