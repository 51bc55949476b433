package survey

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

type order = []setting.Layer

// pretence is how the pretended Flink treats one option.
type pretence struct {
	readers  map[string]order // what each process takes, strongest first
	variant  string           // the only one that reads it, if any
	measured order
	held     order // what a field of the JobManager holds
	fallback order // what the same method reads next
	respelt  bool  // a further process reads the value encoded anew
}

// fake writes the evidence of a Flink whose orders the test chooses, and injects faults.
type fake struct {
	t        *testing.T
	folder   evidence.Folder
	options  []setting.Option
	pretends map[string]pretence
	// fault may fail a round, with Flink's message if it is a refusal.
	fault    func(c experiment.Case) (message string, failure *evidence.Failure)
	manifest evidence.Manifest
}

func newFake(t *testing.T) *fake {
	t.Helper()
	return &fake{t: t, folder: evidence.Folder(t.TempDir()), pretends: map[string]pretence{}, manifest: evidence.Manifest{
		Format: evidence.Format, State: evidence.Finished, Artefacts: []evidence.Artefact{{Flink: "1"}},
	}}
}

func (f *fake) add(key string, kind setting.Type, byDefault string, p pretence) {
	f.options, f.pretends[key] = append(f.options, setting.Option{Key: key, Type: kind, Default: &byDefault}), p
}

func (f *fake) Folder() string { return string(f.folder) }

func (f *fake) Run(_ context.Context, cases []experiment.Case) error {
	f.manifest.Cases = append(f.manifest.Cases, cases...)
	require.Less(f.t, len(f.manifest.Cases), 100, "the survey does not end")
	require.NoError(f.t, f.folder.WriteJSON(evidence.CatalogueFile("1"), f.options))
	require.NoError(f.t, f.folder.WriteJSON(evidence.WitnessFile("1"), f.learnt()))
	for _, c := range cases {
		f.submit(c, evidence.Folder(f.folder.Path(c.Scenario+"-"+c.Combination)))
	}
	return f.folder.WriteJSON(evidence.ManifestFile, f.manifest)
}

func (f *fake) submit(c experiment.Case, folder evidence.Folder) {
	write := func(name, text string) { require.NoError(f.t, folder.Copy(name, strings.NewReader(text))) }
	record := evidence.Record{Cases: []string{c.ID}, Setup: c.Setup}
	if f.fault != nil {
		var message string
		message, record.Failure = f.fault(c)
		if message != "" {
			record.Failure.Logs = []string{evidence.JobManagerLog}
			write(evidence.JobManagerLog, "java.lang.IllegalArgumentException: "+message+"\n")
		}
	}
	traces := map[string]string{"client": "", "jobmanager": "", "taskmanager": ""}
	for _, option := range f.options {
		p := f.pretends[option.Key]
		for process, layers := range p.readers {
			event := map[string]string{"event": "miss", "key": option.Key, "by": "Reader.read"}
			if text, found := strongest(c, option.Key, layers); found {
				event["event"], event["value"] = "read", text
			}
			if line, _ := json.Marshal(event); p.variant == "" || c.Scenario == scenarioPrefix+p.variant {
				traces[process] += string(line) + "\n"
			}
			if text, found := strongest(c, option.Key, p.fallback); found {
				traces[process] += fmt.Sprintf(`{"event":"read","key":%q,"value":%q,"by":"Reader.read"}`+"\n", option.Key, text)
			}
		}
		if p.respelt {
			traces["taskmanager"] += fmt.Sprintf(`{"event":"read","key":%q,"value":%q}`+"\n", option.Key, *option.Default)
		}
		text, found := strongest(c, option.Key, p.measured)
		if !found {
			text = *option.Default
		}
		switch option.Key {
		case "pipeline.object-reuse":
			write(evidence.JobConfig, `{"execution-config":{"object-reuse-mode":`+text+`}}`)
		case "execution.checkpointing.timeout":
			write(evidence.Checkpoints, `{"timeout":`+option.Canonical(text)+`}`)
		}
	}
	require.NoError(f.t, folder.WriteJSON(evidence.SnapshotFile, f.snapshot(c)))
	for process, lines := range traces {
		name := "trace/" + process + "-1.jsonl"
		write(name, `{"event":"hooked"}`+"\n"+lines+`{"event":"end"}`)
		record.Traces = append(record.Traces, name)
	}
	slices.Sort(record.Traces)
	require.NoError(f.t, folder.WriteJSON(evidence.RecordFile, record))
}

func strongest(c experiment.Case, key string, layers order) (string, bool) {
	for _, layer := range layers {
		if at := slices.IndexFunc(c.Setup.Values, func(v experiment.Value) bool { return v.Key == key && v.Layer == layer }); at >= 0 {
			return c.Setup.Values[at].Text, true
		}
	}
	return "", false
}

// survey runs the whole catalogue, and reads the result back from the disk.
func (f *fake) survey() (map[string]verdict.SurveyRow, verdict.Results) {
	place, err := NewPlace(Target{Flink: "1", Mode: "standalone", Catalogue: setting.NewCatalogue(f.options), Learnt: f.learnt()}, nil)
	require.NoError(f.t, err)
	require.NoError(f.t, Run(f.t.Context(), f, Plan{Places: []Place{place}}))
	return load(f.t, f.Folder())
}

func load(t *testing.T, dirs ...string) (map[string]verdict.SurveyRow, verdict.Results) {
	t.Helper()
	results, err := verdict.Load(dirs[0], dirs...)
	require.NoError(t, err)
	survey, err := Load(&results, dirs...)
	require.NoError(t, err)
	rows := map[string]verdict.SurveyRow{}
	for _, row := range survey.Options {
		rows[row.Key] = row
	}
	return rows, results
}

func answer(row verdict.SurveyRow) string {
	return strings.TrimSpace(row.Status + " " + row.Ranking())
}

func inJobManager(layers ...setting.Layer) pretence {
	return pretence{readers: map[string]order{"jobmanager": layers}}
}
