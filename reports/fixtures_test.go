package reports

import (
	"bytes"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// Made-up results, for the outcomes and sizes that no recording has.

func render(t testing.TB, format string, r Report, style Style) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, Render(&out, format, r, style))
	return out.String()
}

// contest is a passing setting. Its layers come as layer, value, layer, value.
func contest(key string, won setting.Layer, layers ...string) verdict.Setting {
	s := verdict.Setting{
		Key: key, Name: key, Winner: won, Priority: won.Priority(), Grade: verdict.Measured,
		Expected: string(won), Outcome: verdict.Pass, Evidence: []string{"case/rest/job.json"},
	}
	for i := 0; i < len(layers); i += 2 {
		l := verdict.LayerValue{Layer: setting.Layer(layers[i]), Key: key, Value: layers[i+1], Origin: fmt.Sprintf("case.yaml:%d", i+4)}
		if l.Won = l.Layer == won; l.Won {
			s.Value, s.Observed = l.Value, l.Value
		}
		s.Layers = append(s.Layers, l)
	}
	return s
}

func runOf(scenario, flink, mode string, outcome verdict.Outcome, settings ...verdict.Setting) verdict.Run {
	return verdict.Run{
		ID: scenario + "/" + flink + "/" + mode, Scenario: scenario, Flink: flink, Mode: mode, Runtime: "local",
		Outcome: outcome, Seconds: 6, Folder: scenario, Settings: settings,
	}
}

func resultsOf(runs ...verdict.Run) verdict.Results {
	results := verdict.Results{
		Root: "out", Tool: "1.0.0", Command: []string{"flinklab", "run", "my cases"},
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Seconds: 41.5, Runs: runs,
	}
	for _, flink := range distinct(runs, func(run verdict.Run) string { return run.Flink }) {
		results.Artefacts = append(results.Artefacts, verdict.Artefact{Artefact: evidence.Artefact{
			Flink: flink, Version: flink, Source: "pip", SHA256: "0123456789abcdef", Runtime: "local", JDK: "17.0.1", Hadoop: "3.4.1",
		}})
	}
	return results
}

func sizedRun() verdict.Run {
	memory := contest("taskmanager.memory.process.size", setting.File, "cli", "1024m", "code", "3072m", "file", "5120m")
	memory.Observed, memory.Unit = strconv.Itoa(5120<<20), "bytes"
	memory.Declared = []verdict.Declaration{
		{Source: "the job's Configuration", Value: "3072m", Evidence: "case/logs/client.log"},
		{Source: "/jobmanager/config", Value: "5120m", Agrees: true, Evidence: "case/rest/config.json"},
	}
	memory.Beside = []witness.Fact{{Name: "YARN's grant", Value: "5120m"}}
	run := runOf("sized", "1.19.3", "yarn-application", verdict.Pass,
		contest("parallelism.default", setting.Code, "cli", "5", "code", "3", "file", "2", "default", "1"),
		memory, contest("taskmanager.numberOfTaskSlots", setting.File, "file", "4", "default", "1"))
	run.About = "Code beats the command line for parallelism, but cannot size a TaskManager."
	run.TaskManager = &witness.Layout{
		ProcessBytes: 5120 << 20, GrantedMB: 5120, GrantedCores: 1, JVMFlags: []string{"-Xmx2147483611", "-XX:MaxMetaspaceSize=268435456"},
		Memory: []witness.MemoryPart{{Name: "heap", Bytes: 2048 << 20}, {Name: "managed", Bytes: 1792 << 20}, {Name: "network", Bytes: 512 << 20}, {Name: "overhead", Bytes: 768 << 20}},
	}
	return run
}

// everyOutcome has each thing that can happen to a run.
func everyOutcome() Report {
	wrong := contest("parallelism.default", setting.Code, "cli", "5", "code", "3")
	wrong.Expected, wrong.Outcome, wrong.Reason = "cli", verdict.Fail, "expected cli to win, but code won with 3"
	mismatch := runOf("wrong", "1.19.3", "standalone", verdict.Fail, wrong, contest("pipeline.name", setting.File, "file", "订单作业"))
	mismatch.Repro = "wrong/repro"

	wrong.Outcome = verdict.Known
	known := runOf("listed", "2.3.0", "standalone", verdict.Known, wrong)
	known.Bug = "FLINK-1"
	fixed := runOf("listed", "1.19.3", "standalone", verdict.Pass, contest("parallelism.default", setting.CLI, "cli", "5", "code", "3"))
	fixed.Bug, fixed.Fixed, fixed.Retries = "FLINK-1", true, 2

	broken := runOf("broken", "1.19.3", "standalone", verdict.Error)
	broken.Reason = "the TaskManager exited\nIllegalConfigurationException: too little memory\n\tat Some.where(Some.java:1)"
	broken.Evidence = []string{"broken/logs/taskmanager.log"}

	open := contest("heartbeat.timeout", "", "cli", "5s", "file", "5000ms")
	open.Expected, open.Outcome, open.Reason = "cli", verdict.Inconclusive, "cli and file gave the same value"

	refused := runOf("refused", "1.19.3", "standalone", verdict.Pass)
	refused.Refusal = &verdict.Refusal{Message: "Could not parse value 'five'", Expected: "Could not parse"}
	accepted := runOf("refused", "2.3.0", "standalone", verdict.Fail)
	accepted.Refusal = &verdict.Refusal{Expected: "Could not parse"}

	skip := func(scenario string) verdict.Run {
		run := runOf(scenario, "2.3.0", "yarn-per-job", verdict.Skip)
		run.Reason = "Flink 2 has no per-job mode"
		return run
	}
	r := Report{Kind: KindRun, Results: resultsOf(sizedRun(), mismatch, known, fixed, broken,
		runOf("open", "1.19.3", "standalone", verdict.Inconclusive, open), refused, accepted, skip("sized"), skip("wrong"))}
	r.Incomplete = []string{"shard 2/3 is missing"}
	return r
}

var allModes = []string{"standalone", "standalone-application", "yarn-application", "yarn-session", "yarn-per-job"}

// manyCells has five settings to a run, and one mismatch in a hundred runs.
func manyCells(n int) Report {
	var runs []verdict.Run
	for i := range n / 5 {
		run := sizedRun()
		run.Settings = append(run.Settings,
			contest("pipeline.max-parallelism", setting.Layers[i%7], string(setting.Layers[i%7]), strconv.Itoa(i), "file", "77"),
			contest("pipeline.name", setting.Default, "default", "job"))
		run.Scenario, run.Combination, run.Mode = fmt.Sprintf("scenario-%d", i/80), fmt.Sprintf("subset-%d", i/5%16), allModes[i%5]
		run.ID = join("/", run.Scenario, run.Flink, run.Mode, run.Combination)
		if i%100 == 7 {
			run.Outcome, run.Settings[0].Outcome, run.Settings[0].Expected = verdict.Fail, verdict.Fail, "P0"
		}
		runs = append(runs, run)
	}
	return Report{Kind: KindRun, Results: resultsOf(runs...)}
}

func difference() Report {
	side := func(flink string, s verdict.Setting, perJob verdict.Run, options ...setting.Option) diff.Side {
		results := resultsOf(runOf("overrides", flink, "standalone", verdict.Pass, s), perJob)
		results.Root, results.Artefacts[0].Catalogue = "out/"+flink, setting.NewCatalogue(options)
		return diff.Side{Results: results}
	}
	gone := runOf("per-job", "2.3.0", "yarn-per-job", verdict.Skip)
	gone.Reason = "Flink 2 has no per-job mode"
	added := []setting.Option{{Key: "state.backend.type", Old: []string{"state.backend"}}}
	for i := range 12 {
		added = append(added, setting.Option{Key: fmt.Sprintf("table.new-%02d", i)})
	}
	before := side("1.19.3", contest("parallelism.default", setting.CLI, "cli", "9", "setter", "8"),
		runOf("per-job", "1.19.3", "yarn-per-job", verdict.Pass), setting.Option{Key: "state.backend"}, setting.Option{Key: "akka.framesize"})
	after := side("2.3.0", contest("parallelism.default", setting.Setter, "cli", "9", "setter", "8"), gone, added...)
	refusing := runOf("twice", "2.3.0", "standalone", verdict.Error)
	refusing.Refusal = &verdict.Refusal{Message: "found duplicate key"}
	before.Runs = append(before.Runs, runOf("twice", "1.19.3", "standalone", verdict.Pass), runOf("dropped", "1.19.3", "standalone", verdict.Pass))
	after.Runs = append(after.Runs, refusing)
	return Report{
		Kind: KindDiff, Changes: diff.Compare(before, after, diff.Options{}),
		Results: verdict.Results{Root: "out", Artefacts: append(before.Artefacts, after.Artefacts...)},
	}
}

func explanation() Report {
	run := sizedRun()
	run.Outcome = verdict.Observed
	for i := range run.Settings {
		run.Settings[i].Outcome, run.Settings[i].Expected = verdict.Observed, ""
	}
	outside := "it points outside the sandbox, so a stand-in took its place"
	results := resultsOf(run)
	results.Coverage = &verdict.Coverage{Of: "settings", Total: 6, InForce: 3, Read: 1, NotTested: 2}
	return Report{Kind: KindExplain, Results: results, Assumptions: []string{"the jar is not at hand, so its own code was not seen"}, Findings: []verdict.Finding{
		{Key: "state.backend", Kind: "old-name", Severity: verdict.Note, Origin: "config.yaml:3", Value: "rocksdb", Message: "an old name of state.backend.type"},
		{Key: "high-availability.zookeeper.quorum", Kind: verdict.NotTested, Origin: "config.yaml:7", Message: outside},
		{Key: "s3.endpoint", Kind: verdict.NotTested, Origin: "config.yaml:8", Message: outside},
		{
			Key: "taskmanager.memory.process.size", Kind: "too-late", Origin: "Main.java:12", Value: "3072m", NoEffect: true,
			Severity: verdict.Problem, Basis: verdict.WasObserved,
			Message:  "the TaskManager had been sized from the file before this code ran, and a running process cannot be given another size",
			Advice:   "flinklab survey taskmanager.memory.process.size --mode yarn-application",
			Evidence: []string{"case/rest/taskmanagers.json"},
		},
	}}
}

func surveyOf(n int) Report {
	survey := &verdict.Survey{Coverage: []verdict.SurveyCoverage{{Flink: "1.19.3", Mode: "standalone", Total: 888, Tried: n, Ordered: n / 2}}}
	for i := range n {
		row := []verdict.SurveyRow{
			{Status: "ordered", Order: []setting.Layer{"code", "cli", "client-file", "default"}, Ignored: []setting.Layer{"cluster-file"}, Grade: verdict.Measured},
			{Status: "ordered", Order: []setting.Layer{"session", "cluster-file", "default"}, Grade: verdict.Read, Evidence: []string{"pool/reads.log"}},
			{Status: "unread"},
			{Status: "excluded", Detail: "it names a host"},
		}[i%4]
		row.Key, row.Flink, row.Mode = fmt.Sprintf("some.option-%d", i), "1.19.3", "standalone"
		survey.Options = append(survey.Options, row)
	}
	return Report{Kind: KindSurvey, Results: resultsOf(runOf("pool", "1.19.3", "standalone", verdict.Observed)), Survey: survey}
}

// awkward is text that each format could mistake for its own syntax.
const awkward = "</script><script>document.title='ran'</script>|`x` ``` \"'*[a](b)]]>\x1b[31m\n# two\r\u009b\u202e\x00\xff"

// awkwardReports puts that text wherever a user's or Flink's text can go.
func awkwardReports() map[Kind]Report {
	const a = awkward
	s := contest(a, setting.CLI, "cli", a, "file", a)
	s.Outcome, s.Reason, s.Evidence, s.Layers[0].Origin, s.Layers[1].Key = verdict.Fail, a, []string{"javascript:" + a}, a, a+"2"
	s.Parts = []verdict.Part{{Where: a, Observed: a, Reader: a}, {Where: a}}
	s.Declared, s.Beside = []verdict.Declaration{{Source: a, Value: a, Evidence: a}}, []witness.Fact{{Name: a, Value: a}}
	run := runOf(a, a, a, verdict.Fail, s)
	run.About, run.Combination, run.Reason, run.Bug, run.Repro, run.Notes, run.Fixed = a, a, a, a, a, []string{a}, true
	run.Refusal = &verdict.Refusal{Message: a, Expected: a}
	run.TaskManager = &witness.Layout{JVMFlags: []string{a}, Memory: []witness.MemoryPart{{Name: a, Bytes: 1}}}
	results := resultsOf(run)
	results.Root, results.Tool, results.Command, results.Incomplete = a, a, []string{a}, []string{a}
	results.Artefacts[0].Artefact = evidence.Artefact{Flink: a, Source: a, SHA256: a, Runtime: a, JDK: a, Hadoop: a}
	source := diff.Source{Flink: a, Root: a, Evidence: []string{a}}
	return map[Kind]Report{
		KindRun: {Kind: KindRun, Results: results},
		KindDiff: {Kind: KindDiff, Results: results, Changes: []diff.Change{
			{Kind: diff.ValueChanged, Key: a, Before: a, After: a, Scenario: a, Detail: a, Bug: a, Fails: true, From: source, To: source},
			{Kind: diff.OptionAdded, Key: a, To: source},
		}},
		KindExplain: {Kind: KindExplain, Results: results, Assumptions: []string{a}, Findings: []verdict.Finding{
			{Key: a, Kind: a, Origin: a, Value: a, Message: a, Advice: a, NoEffect: true, Evidence: []string{a}},
		}},
		KindSurvey: {Kind: KindSurvey, Results: results, Survey: &verdict.Survey{
			Options:  []verdict.SurveyRow{{Key: a, Flink: a, Mode: a, Status: a, Detail: a, Evidence: []string{a}}},
			Coverage: []verdict.SurveyCoverage{{Flink: a, Mode: a}},
		}},
	}
}
