package explainer

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/ask"
	"flinklab/harness/run/lab"
)

// Check finds what the release's classes can tell of the submission. It starts no cluster, and saves no evidence.
func (e *Explainer) Check(ctx context.Context, l *lab.Lab) (explain.Explanation, error) {
	started := time.Now()
	l.TakeCachedPatch() // Asking pip would take longer than all the rest.
	var q inquiry
	job, brief, err := e.prepare(ctx, l, func(k *kit.Kit, classes *ask.Classes, job experiment.Case, brief explain.Brief) error {
		q = inquiry{kit: k, classes: classes, setup: job.Setup, inputs: brief.Inputs}
		return q.askAll()
	})
	if err != nil {
		return explain.Explanation{}, err
	}
	l.Secrets().LearnFromUser(brief, job)
	l.Secrets().LearnDeployment(job.Setup.Deployment)
	var shown explain.Brief
	if err := json.Unmarshal(l.Secrets().JSON(brief), &shown); err != nil {
		return explain.Explanation{}, err
	}
	for i, refusal := range q.reading.Refusals {
		q.reading.Refusals[i].Message = l.Secrets().Text(refusal.Message)
	}
	flink := verdict.Artefact{Catalogue: q.kit.Catalogue, Artefact: evidence.Artefact{
		Flink: q.kit.Flink.Label, Version: q.kit.Flink.Version.String(), Source: q.kit.Flink.Source, SHA256: q.kit.Flink.SHA256,
	}}
	checked := explain.Check(flink, job.Setup, shown, e.submission.CommandOrigin(), q.reading)
	checked.Artefacts, checked.Started, checked.Seconds = []verdict.Artefact{flink}, started, time.Since(started).Round(time.Millisecond).Seconds()
	checked.Tool, checked.Command = l.Provenance()
	e.place(checked, e.draft())
	return checked, nil
}

// inquiry puts a submission's values to the classes of a release.
type inquiry struct {
	kit     *kit.Kit
	classes *ask.Classes
	setup   experiment.Setup
	inputs  []explain.Input
	reading explain.Reading
}

func (q *inquiry) askAll() error {
	inJar := make(chan []string, 1)
	go func() {
		inJar <- keysInJars(q.unknownKeys(), append([]string{q.setup.Job().Jar}, q.setup.Job().Libs...))
	}()
	words, err := q.classes.Vocabulary()
	q.reading.Actions, q.reading.Targets = words.Actions, words.Targets
	for _, step := range []func() error{q.askFiles, q.askValues, q.askMemory} {
		if err == nil {
			err = step()
		}
	}
	q.reading.InJar = <-inJar
	return err
}

func (q *inquiry) folder(layers ...setting.Layer) ask.Files {
	files := ask.Files{}
	for _, file := range q.setup.Files {
		if slices.Contains(layers, file.Layer) {
			files[file.Name] = []byte(file.Text)
		}
	}
	return files
}

// askFiles finds the files that Flink cannot load.
func (q *inquiry) askFiles() error {
	for _, layer := range []setting.Layer{setting.File, setting.ClientFile, setting.ClusterFile} {
		folder, err := q.classes.Folder(q.folder(layer))
		if err != nil {
			return err
		}
		own := slices.IndexFunc(q.inputs, func(input explain.Input) bool { return input.Layer == layer && input.Kind != explain.IgnoredFile })
		if !folder.Refused || folder.Read == "" {
			continue
		}
		refusal := explain.Refusal{Message: "Flink cannot load this file, since it is not valid YAML of keys and values", Origin: folder.Read}
		if own >= 0 {
			refusal.Origin, _ = patch.SplitOrigin(q.inputs[own].Origin)
		}
		if folder.Line > 0 {
			refusal.Origin += fmt.Sprint(":", folder.Line)
		}
		if folder.Duplicate {
			refusal.Message = "Flink cannot load this file: it found a duplicate key"
		}
		for i, input := range q.inputs {
			// Where Flink names no line, those that are no settings are the suspects.
			if input.Origin == refusal.Origin || folder.Line == 0 && input.Layer == layer && input.Kind == explain.IgnoredLine {
				refusal.Inputs = append(refusal.Inputs, i)
			}
		}
		q.reading.Refusals = append(q.reading.Refusals, refusal)
	}
	return nil
}

func (q *inquiry) askValues() error {
	var values []ask.Value
	var asked []int
	for i, input := range q.inputs {
		option, isOption := q.kit.Catalogue.Lookup(input.Key)
		if isOption && option.Class != "" && input.IsGivenAsText() {
			values, asked = append(values, ask.Value{Option: option.Key, Owner: option.Class, Text: input.Text}), append(asked, i)
		}
	}
	parses, err := q.classes.Parse(values, q.folder(setting.File, setting.ClientFile))
	q.reading.Parses = map[int]bool{}
	for n, answer := range parses {
		if answer != nil {
			q.reading.Parses[asked[n]] = *answer
		}
	}
	return err
}

func (q *inquiry) unknownKeys() (keys []string) {
	for _, input := range q.inputs {
		if strings.Contains(input.Key, ".") && !q.kit.Catalogue.Has(input.Key) && input.IsGivenAsText() {
			keys = append(keys, input.Key)
		}
	}
	return keys
}

// largestClass is far above any class that a compiler writes.
const largestClass = 8 << 20

// keysInJars lists the keys that stand in some class, as a constant does. What cannot be read is left to a run.
func keysInJars(keys, jars []string) (found []string) {
	for _, jar := range jars {
		archive, err := zip.OpenReader(jar)
		if err != nil {
			continue
		}
		var class bytes.Buffer
		for _, entry := range archive.File {
			// A jar that bundles Flink's own classes holds the keys of that release.
			if len(found) == len(keys) || !strings.HasSuffix(entry.Name, ".class") || strings.HasPrefix(entry.Name, "org/apache/") && !strings.Contains(entry.Name, "/connector") {
				continue
			}
			content, err := entry.Open()
			if err != nil {
				continue
			}
			class.Reset()
			_, _ = class.ReadFrom(io.LimitReader(content, largestClass))
			for _, key := range keys {
				constant := append([]byte{1, byte(len(key) >> 8), byte(len(key))}, key...)
				if !slices.Contains(found, key) && bytes.Contains(class.Bytes(), constant) {
					found = append(found, key)
				}
			}
		}
		_ = archive.Close() // It was only read.
	}
	return found
}
