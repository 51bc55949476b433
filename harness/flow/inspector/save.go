package inspector

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"flinklab/harness/analysis/inspect"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// part is a job, or some TaskManagers that are alike. Each is a case, with a folder of its own.
type part struct {
	name, jobID string
	keys        []string
	files       map[string][]byte
}

func (r *replies) parts() []part {
	var parts []part
	for i, j := range r.jobs {
		parts = append(parts, part{fmt.Sprintf("job-%d", i+1), j.id, witness.LiveJobKeys, j.files})
	}
	alike := map[string][]string{}
	for _, taskManager := range r.taskManagers {
		sizes := witness.SizesOf(taskManager)
		alike[sizes] = append(alike[sizes], taskManager.Raw)
	}
	groups := slices.Sorted(maps.Keys(alike))
	slices.SortStableFunc(groups, func(a, b string) int { return len(alike[b]) - len(alike[a]) })
	for i, sizes := range groups {
		reply := []byte(`{"taskmanagers":[` + strings.Join(alike[sizes], ",") + `]}`)
		parts = append(parts, part{fmt.Sprintf("taskmanagers-%d", i+1), "", witness.LiveTaskManagerKeys, map[string][]byte{evidence.TaskManagers: reply}})
	}
	return parts
}

// save writes the replies as a run's evidence. All of it passes through the redactor, under the rules for a user's own inputs.
func (r *replies) save(folder evidence.Folder, brief inspect.Brief, freeText experiment.Setup, manifest evidence.Manifest) error {
	config, arguments := withoutInternals(r.config)
	secrets := secret.New()
	secrets.AddOptions(setting.Known())
	secrets.LearnFromUser(brief, freeText, experiment.Setup{ProgramArgs: arguments})
	secrets.LearnDeployment(freeText.Deployment)

	label := evidence.Slug(r.version)
	manifest.Artefacts = []evidence.Artefact{{Flink: label, Version: label, Source: brief.Address}}
	manifest.Cases = []experiment.Case{}
	var files []secret.File
	if config != nil {
		files = append(files, secret.File{Name: evidence.JobManagerConfig, Text: string(config)})
	}
	records := map[string]evidence.Record{}
	for _, p := range r.parts() {
		c := brief.Case(label, p.name, p.keys)
		manifest.Cases = append(manifest.Cases, c)
		records[p.name] = evidence.Record{Cases: []string{c.ID}, Setup: c.Setup, JobID: p.jobID, Live: true}
		for _, name := range slices.Sorted(maps.Keys(p.files)) {
			files = append(files, secret.File{Name: path.Join(p.name, name), Text: string(p.files[name])})
		}
	}
	for _, file := range secrets.Files(files) {
		if err := folder.Copy(file.Name, strings.NewReader(file.Text)); err != nil {
			return err
		}
	}
	manifest.State, manifest.Seconds = evidence.Finished, time.Since(manifest.Started).Round(time.Millisecond).Seconds()
	documents := map[string]any{evidence.CatalogueFile(label): setting.Known().Options, evidence.InspectFile: secrets.JSON(brief)}
	for name, record := range records {
		documents[path.Join(name, evidence.RecordFile)] = secrets.JSON(record)
	}
	for name, document := range documents {
		text, _ := json.MarshalIndent(document, "", " ") // plain data always encodes
		if err := folder.Copy(name, bytes.NewReader(text)); err != nil {
			return err
		}
	}
	return folder.WriteJSON(evidence.ManifestFile, secrets.JSON(manifest))
}

var listedArgument = regexp.MustCompile(`[^;,\[\]'"\s][^;,\[\]'"]*`)

// withoutInternals takes out of /jobmanager/config what Flink's processes only tell each other.
// That includes the job's arguments, which it returns, so that their echoes can be hidden.
func withoutInternals(config []byte) (rest []byte, arguments []string) {
	if config == nil {
		return nil, nil
	}
	var kept []string
	for _, entry := range gjson.ParseBytes(config).Array() {
		switch key := entry.Get("key").Str; {
		case !strings.HasPrefix(key, "$internal."):
			kept = append(kept, entry.Raw)
		case strings.HasSuffix(key, "program-args"):
			arguments = listedArgument.FindAllString(entry.Get("value").Str, -1)
		}
	}
	return []byte("[" + strings.Join(kept, ",") + "]"), arguments
}

var description = regexp.MustCompile(`([{,]\s*"description"\s*:\s*")(?:[^"\\]|\\.)*`)

// withoutDescriptions empties the descriptions in a job's plan. They quote the job's SQL, with its literals and hints.
func withoutDescriptions(reply []byte) []byte { return description.ReplaceAll(reply, []byte("$1")) }
