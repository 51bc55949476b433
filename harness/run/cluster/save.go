package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
)

// save keeps a file in memory until write has redacted it.
func (a *attempt) save(name, text string) {
	a.files = slices.DeleteFunc(a.files, func(earlier secret.File) bool { return earlier.Name == name })
	a.files = append(a.files, secret.File{Name: name, Text: text})
}

// write is the only way from a sandbox into the evidence.
func (a *attempt) write() error {
	for _, file := range a.worker.Secrets.Files(a.files) {
		if err := a.folder.Copy(file.Name, strings.NewReader(file.Text)); err != nil {
			return err
		}
	}
	return nil
}

// saveFiles copies logs, files as written, and traces. It goes on past whatever is missing.
func (a *attempt) saveFiles(ctx context.Context) {
	h := a.worker.host
	for _, p := range h.processes {
		a.SaveOutput(p)
	}
	a.SaveFolder(ctx, clusterDir, nameInEvidence)
	a.SaveFolder(ctx, jobDir, nameInEvidence)
	slices.Sort(a.record.Traces)
	switch err := h.platform.Collect(ctx, a); {
	case err == nil:
	case a.record.Failure != nil:
		a.Note("not collected: " + err.Error())
	default:
		a.record.Failure = cmp.Or(h.failure(), &evidence.Failure{What: err.Error()})
	}
}

// SaveOutput implements Collector.
func (a *attempt) SaveOutput(p *Process) { a.saveLog(p.log, &p.Output) }

// SaveJSON implements Collector.
func (a *attempt) SaveJSON(name string, data any) {
	text, _ := json.MarshalIndent(data, "", " ") // plain data always encodes
	a.save(name, string(text)+"\n")
}

// SaveText implements Collector.
func (a *attempt) SaveText(name, text string) { a.save(name, text) }

// Note implements Collector.
func (a *attempt) Note(text string) { a.record.Notes = append(a.record.Notes, text) }

func (a *attempt) saveLog(name string, log *evidence.Log) {
	text, leftOut := log.Text()
	if leftOut > 0 {
		a.record.Notes = append(a.record.Notes, fmt.Sprintf("%s keeps its first and last %d MiB; %d bytes between them were left out", name, evidence.LogEnd>>20, leftOut))
	}
	a.save(name, string(text))
}

// measureLogs notes how long the logs behind a failure are, so that a later cut is not taken for other words of Flink's.
func (a *attempt) measureLogs() {
	failure := a.record.Failure
	if failure == nil {
		return
	}
	failure.Sizes = map[string]int64{}
	for _, log := range failure.Logs {
		if info, err := os.Stat(a.folder.Path(log)); err == nil {
			failure.Sizes[log] = info.Size()
		}
	}
}

var scriptLog = regexp.MustCompile(`^logs/flink-.*-(client|\w+-session|standalonesession|standalonejob|taskexecutor)-.*$`)

// nameInEvidence names a file of the cluster's or the job's folder in the evidence, or leaves it out.
func nameInEvidence(name string) string {
	match := scriptLog.FindStringSubmatch(name)
	switch {
	case strings.Contains(name, "/log4j"):
		return ""
	case match == nil:
		return name
	case match[1] == "client":
		return evidence.ClientLog
	}
	return "" // the same text came as the process's output
}

// SaveFolder implements Collector. A failure to read the folder is noted, and leaves witnesses without their evidence.
func (a *attempt) SaveFolder(ctx context.Context, dir string, rename func(string) string) {
	err := a.worker.host.box.Read(ctx, dir, func(file string, content io.Reader) error {
		name := rename(file)
		switch {
		case name == "":
			return nil
		case strings.HasPrefix(name, evidence.TraceDir+"/"):
			return a.saveTrace(name, content)
		}
		var log evidence.Log
		_, err := io.Copy(&log, content)
		a.saveLog(name, &log)
		return err
	})
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if a.record.Failure == nil {
		a.record.Failure = &evidence.Failure{What: "the logs could not be collected: " + err.Error()}
	} else {
		a.record.Notes = append(a.record.Notes, "not collected: "+dir+": "+err.Error())
	}
}

// saveTrace keeps the whole lines of a trace that is still being written, and marks its end so that a later cut shows.
func (a *attempt) saveTrace(name string, content io.Reader) error {
	trace, err := io.ReadAll(content)
	if err != nil || !bytes.Contains(trace, []byte(`"started"}`)) {
		return err // a process that has not reached its main method has read nothing
	}
	a.record.Traces = append(a.record.Traces, name)
	whole := trace[:bytes.LastIndexByte(trace, '\n')+1]
	a.save(name, string(whole)+`{"event":"end"}`+"\n")
	return nil
}
