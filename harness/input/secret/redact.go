package secret

import (
	"encoding/json"
	"path"
	"regexp"
	"strconv"
	"strings"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"

	"github.com/tidwall/gjson"
)

// File is a piece of evidence. Its name tells its syntax.
type File struct {
	Name, Text string
}

// LearnFromUser is Learn for a user's own inputs. From then on a value is shown only by permission.
func (r *Redactor) LearnFromUser(inputs ...any) {
	r.mutex.Lock()
	r.byPermission = true
	r.mutex.Unlock()
	r.Learn(inputs...)
}

// Learn finds the values to hide in plain data, such as a case, so that their echoes are hidden too.
func (r *Redactor) Learn(inputs ...any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	text, _ := json.Marshal(inputs) // plain data always encodes
	for _, match := range anyToken.FindAllSubmatch(text, -1) {
		taken, _ := strconv.Atoi(string(match[1])) // as in a scenario that explain saved
		r.lastToken = max(r.lastToken, taken%1e9)
	}
	if r.byPermission || SensitiveKey.Match(text) {
		r.learning = true
		shown(r, inputs)
		r.learning = false
		r.listEchoes()
	}
}

// Files redacts the evidence of one submission. What one file shows to be a secret of the job's is hidden in all of them.
func (r *Redactor) Files(files []File) []File {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.hidesNothing() {
		return files
	}
	r.settle()
	if r.byPermission {
		for _, file := range files {
			r.file(file.Name, file.Text)
		}
		r.listEchoes()
	}
	redacted := make([]File, len(files))
	for i, file := range files {
		redacted[i] = File{file.Name, r.file(file.Name, file.Text)}
	}
	return redacted
}

// Shown gives plain data as it may be saved or shown.
func Shown[T any](r *Redactor, data T) T {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.hidesNothing() {
		return data
	}
	r.settle()
	return shown(r, data)
}

// JSON encodes data as it may be saved.
func (r *Redactor) JSON(data any) json.RawMessage {
	text, _ := json.Marshal(Shown(r, data)) // plain data always encodes
	return text
}

// Text redacts a message.
func (r *Redactor) Text(text string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.settle()
	return r.text(text, true)
}

// InMessage redacts a message about a command line, before any release's options are known.
func InMessage(message string, command []string) string {
	r := New()
	r.LearnFromUser(experiment.CommandLine(command))
	return r.text(message, false)
}

// Command redacts the arguments of one of Flink's scripts, before any release's options are known.
func Command(args []string) []string {
	r := New()
	r.byPermission = true
	return r.args(args, false)
}

// Error redacts an error's message, and keeps its kind.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	return redactedError{r.Text(err.Error()), err}
}

type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.cause }

func (r *Redactor) hidesNothing() bool { return !r.byPermission && len(r.hidden) == 0 }

var loadingLine = regexp.MustCompile(`configuration property: (\S+), (.*)`)

func (r *Redactor) file(name, text string) string {
	switch extension := path.Ext(name); {
	case strings.HasSuffix(name, podtemplate.SharedName):
		return r.podTemplate(text)
	case path.Dir(name) == "kubernetes":
		return r.objects(text)
	case extension == ".yaml":
		return r.conf(name, text)
	case extension == ".sql":
		return r.sql(text)
	case extension == ".json" && gjson.Valid(text):
		return r.json("", gjson.Parse(text))
	case extension == ".jsonl":
		return replace(anyLine, text, func(groups []string) (int, string) { return 1, r.file("line.json", groups[1]) })
	}
	return replace(loadingLine, r.text(text, true), func(groups []string) (int, string) {
		if HasToken(groups[2]) {
			return 2, groups[2]
		}
		return 2, r.value(groups[1], groups[2])
	})
}

// inputFile decides what is shown of a file of the user's. One of an unknown kind is free text.
func (r *Redactor) inputFile(name, text string) string {
	if extension := path.Ext(name); extension == ".sql" || extension == ".yaml" {
		return r.file(name, text)
	}
	return replace(anyLine, text, func(groups []string) (int, string) {
		if meant := meantSetting.FindStringSubmatch(groups[1]); meant != nil && strings.ContainsAny(meant[1], ":=") {
			return 1, meant[1] + r.value(meant[2], meant[3])
		}
		return 1, r.hide("", groups[1])
	})
}
