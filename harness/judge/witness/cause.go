package witness

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
)

// Cause is Flink's own account of a failure.
type Cause struct {
	Root     string // the innermost exception, or the first words where there is none
	Messages string // every message of the chain
	Log      string

	frames []string // of the innermost exception
}

// Cause looks for Flink's reason in the logs that the failure names.
func (s *Evidence) Cause() (Cause, bool) {
	var plain Cause
	for _, log := range s.Record.Failure.Logs {
		text := s.tail(log)
		if log == evidence.ClientOutput && strings.TrimSpace(text) == "" { // A client that cannot load its file only logs that.
			log = evidence.ClientLog
			_, text, _ = strings.Cut(s.tail(log), " ERROR ")
		}
		if log == evidence.JobExceptions {
			text = gjson.Get(text, "exceptionHistory.entries.0.stacktrace").String()
		}
		if chain := lastChain(text); len(chain) > 0 {
			// The SQL client prints only the innermost message, and logs the rest.
			if logged := s.tail(evidence.ClientLog); log == evidence.ClientOutput && len(chain) == 1 {
				if whole := lastChain(logged); len(whole) > 0 && strings.HasPrefix(chain[0], whole[len(whole)-1]) && !gatewayWrapper.MatchString(chain[0]) {
					chain, text = slices.DeleteFunc(whole, gatewayWrapper.MatchString), logged
				}
			}
			cause := CauseOf(chain)
			cause.Log, cause.frames = log, framesAfter(chain[len(chain)-1], text)
			return cause, true
		}
		if words := plainWords(text); plain.Log == "" && len(words) > 0 {
			plain = Cause{Root: strings.Join(words[:min(len(words), 3)], "\n"), Messages: strings.Join(words, "\n"), Log: log}
		}
	}
	return plain, plain.Log != ""
}

// SavedLogs lists the logs in which a reader may find a cause. The remark, ready to follow a message, says which hold nothing.
func (s *Evidence) SavedLogs() (logs []string, remark string) {
	logs, _ = fs.Glob(os.DirFS(string(s.Folder)), "logs/*") // The pattern is well-formed.
	if len(logs) == 0 {
		return nil, "\nno log was saved"
	}
	for _, log := range logs {
		if info, err := os.Stat(s.Folder.Path(log)); err == nil && info.Size() == 0 {
			remark += "\n" + log + " is empty"
		}
	}
	return logs, remark
}

// machineTrouble is what a JVM says when the machine, or a process that hangs, has let it down.
var machineTrouble = regexp.MustCompile(`No space left on device|Disk quota exceeded|Too many open files|Cannot allocate memory|` +
	`unable to create (new )?native thread|insufficient memory for the Java Runtime|Could not reserve enough space|TimeoutException|ConnectException`)

// OfMachine reports whether the failure says nothing of the configuration.
func (c Cause) OfMachine() bool { return machineTrouble.MatchString(c.Messages) }

// Says reports whether Flink's messages hold these words, wherever their lines break. An empty text matches nothing.
func (c Cause) Says(words string) bool {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return words != "" && strings.Contains(oneLine(c.Messages), oneLine(words))
}

// Keys lists the keys of those values that the messages name.
func (c Cause) Keys(values []experiment.Value) []string {
	words := strings.FieldsFunc(c.Messages, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`,:()[]=", r) })
	return keysWhere(values, func(v experiment.Value) bool {
		return strings.Contains(v.Key, ".") && (slices.Contains(words, v.Key) || slices.Contains(words, v.Key+"."))
	})
}

// IsThrownBy reports whether the failure began in the job's own code, and not in a call of Flink's. A job that just exits throws nothing.
func (c Cause) IsThrownBy(mainClass string) bool {
	home := mainClass[:strings.LastIndex(mainClass, ".")+1]
	for _, frame := range c.frames {
		switch {
		case strings.HasPrefix(frame, mainClass), home != "" && strings.HasPrefix(frame, home) && !strings.HasPrefix(home, "org.apache.flink."):
			return true
		case strings.HasPrefix(frame, "org.apache.flink.") && !strings.Contains(frame, "ParameterTool."):
			return false
		}
	}
	return len(c.frames) == 0
}

// IsFreeOf reports whether the submission got past a failure that another had met after so many phases.
// That is not known if it failed in another way and got no further, since one failure can hide another.
func (s *Evidence) IsFreeOf(other Cause, phases int) (free, known bool) {
	if s.Record.Failure == nil {
		return true, true
	}
	cause, _ := s.Cause()
	if digits.ReplaceAllString(cause.Root, "") == digits.ReplaceAllString(other.Root, "") {
		return false, true
	}
	return true, len(s.Record.Phases) > phases
}

// digits matches ids, ports and times, which differ from run to run.
var digits = regexp.MustCompile(`[0-9a-f-]*\d[0-9a-f-]*`)

// ScriptError finds a line in which the shell complains of the start script of a process that a key gives JVM options to.
func (s *Evidence) ScriptError(key string) (message, log string) {
	const headLines = 50
	side, isFlags := javaOptions(key)
	for _, log := range []string{evidence.TaskManagerLog, evidence.JobManagerLog, evidence.ClientOutput} {
		if !isFlags || (side != "all" && !strings.Contains(log, side)) {
			continue
		}
		if message := scriptError.FindString(strings.Join(s.head(log, headLines), "\n")); message != "" {
			return message, log
		}
	}
	return "", ""
}

var scriptError = regexp.MustCompile(`[\w-]+(\.sh)?: (eval: )?line \d+: .*`)

// CheckLogs reports a log behind the failure that has lost some of its text since it was saved.
func (s *Evidence) CheckLogs() error {
	for _, log := range s.Record.Failure.Logs {
		size := s.Record.Failure.Sizes[log]
		if info, err := os.Stat(s.Folder.Path(log)); size > 0 && (err != nil || info.Size() < size) {
			return fmt.Errorf("%s is missing or cut off", log)
		}
	}
	return nil
}

func (s *Evidence) tail(log string) string {
	const most = 512 << 10
	file, err := os.Open(s.Folder.Path(log))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-most, io.SeekEnd) // a shorter file is read from its start
	text, _ := io.ReadAll(file)
	return string(text)
}

var (
	exceptionLine = regexp.MustCompile(`^(?:Exception in thread ".*?" |(Caused by: ))?(?:[a-z]\w*\.)+([\w$]*(?:Exception|Error|Throwable)\b(?::.*)?)$`)
	frameLine     = regexp.MustCompile(`^\s+(at |\.\.\. \d+ |Suppressed: )`)
	logLine       = regexp.MustCompile(`^\d{4}-\d\d-\d\d \S+ (\w+) `)
	noise         = regexp.MustCompile(`^(WARNING: |SLF4J|INFO |log4j:|Starting \w+ as a console|Current Parallelism in Code|OpenJDK .* warning|-+$)`)
	givesUp       = regexp.MustCompile(` ERROR .* - (Could not start cluster entrypoint|Terminating TaskManagerRunner with exit code)`)
	colour        = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// lastChain gives the messages of the last stack trace, outermost first.
// A trace that was only logged as a warning counts for less than one that ended the process.
// So does one that comes after a daemon has given up, since its other threads then fail as their classes are unloaded.
func lastChain(text string) []string {
	var last, current []string
	lastFatal, fatal, open, hasGivenUp := false, true, false, false
	keep := func() {
		if len(current) > 0 && (fatal || !lastFatal) {
			last, lastFatal = current, fatal
		}
		current = nil
	}
	for line := range strings.Lines(colour.ReplaceAllString(text, "")) {
		line = strings.TrimRight(line, "\r\n")
		if match := exceptionLine.FindStringSubmatch(line); match != nil {
			if match[1] == "" {
				keep()
			}
			current, open = append(current, match[2]), true
		} else if level := logLine.FindStringSubmatch(line); level != nil {
			keep()
			fatal, open = (level[1] == "ERROR" || level[1] == "FATAL") && !hasGivenUp, false
			hasGivenUp = hasGivenUp || givesUp.MatchString(line)
		} else if frameLine.MatchString(line) {
			open = false
		} else if open && strings.TrimSpace(line) != "" {
			current[len(current)-1] += "\n" + line
		} else if strings.Contains(line, "The program finished with the following exception") {
			keep()
			fatal = true
		}
	}
	keep()
	return last
}

// framesAfter lists the methods in the stack trace that follows the last place where a message stands.
func framesAfter(message, text string) []string {
	var frames []string
	first, _, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(text[max(0, strings.LastIndex(text, first)):]) {
		frame, isFrame := strings.CutPrefix(strings.TrimSpace(line), "at ")
		switch {
		case isFrame:
			frames = append(frames, frame)
		case len(frames) > 0:
			return frames
		}
	}
	return frames
}

// gatewayWrapper matches the messages in which the SQL gateway only passes a failure on.
var gatewayWrapper = regexp.MustCompile(`^Sql(Execution|Gateway)Exception: .*Failed to (execute the operation|fetchResults)`)

// tableEcho is where Flink repeats all options of a table.
var tableEcho = regexp.MustCompile(`\s+Table options are:\s+(?:'.*\s*)*`)

// rootOf gives the innermost message. One of Java's own, such as a bad number, needs the message around it too.
func rootOf(chain []string) string {
	const mostLines = 100 // Flink lists the options that a connector has, one a line.
	from := len(chain) - 1
	if from > 0 && !strings.Contains(chain[from-1], lastWords(chain[from])) {
		from--
	}
	lines := strings.Split(tableEcho.ReplaceAllString(strings.Join(chain[from:], "\n"), "\n"), "\n")
	return strings.Join(lines[:min(len(lines), mostLines)], "\n")
}

func lastWords(message string) string {
	_, words, _ := strings.Cut(message, ": ")
	return words
}

func plainWords(text string) []string {
	return slices.DeleteFunc(strings.Split(colour.ReplaceAllString(text, ""), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || logLine.MatchString(line) || noise.MatchString(line)
	})
}
