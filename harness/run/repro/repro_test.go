package repro

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
)

func mismatch(setup experiment.Setup, cell verdict.Setting) Mismatch {
	cell.Outcome = verdict.Fail
	return Mismatch{
		Kit:      &kit.Kit{Release: release.Release{Version: semver.MustParse("1.19.3")}},
		Case:     experiment.Case{Setup: setup},
		Run:      verdict.Run{Scenario: "plain", Mode: string(setup.Mode), Outcome: verdict.Fail, Settings: []verdict.Setting{cell}},
		Artefact: verdict.Artefact{Artefact: evidence.Artefact{Version: "1.19.3", SHA256: "c0ffee", JDK: "17.0.15"}},
	}
}

var parallelism = verdict.Setting{Key: "parallelism.default", Grade: verdict.Measured, Evidence: []string{"plain/" + evidence.Job}}

// written gives a reader of the folder's files.
func written(t *testing.T, m Mismatch) func(name string) string {
	t.Helper()
	folder := evidence.Folder(t.TempDir())
	require.NoError(t, Write(folder, m))
	return func(name string) string {
		content, err := os.ReadFile(folder.Path(name))
		require.NoError(t, err)
		return string(content)
	}
}

// commands gives the words of each command in a script, with $out as /OUT. A command substitution gives nothing.
func commands(t *testing.T, script string) [][]string {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "run.sh")
	require.NoError(t, err)
	config := &expand.Config{Env: expand.ListEnviron("out=/OUT", "FLINK_HOME=/FLINK", "JAVA_HOME=/JAVA")}
	var all [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is {
			var words []string
			for _, arg := range call.Args {
				word, _ := expand.Literal(config, arg)
				words = append(words, word)
			}
			all = append(all, words)
		}
		return true
	})
	return all
}

func TestEveryModeRunsFlinksScriptsAndNamesNoPathOfTheSandbox(t *testing.T) {
	leftOver := regexp.MustCompile(`/work\b|/opt/(flink|hadoop)|@[A-Z_]+@`)
	scripts := map[experiment.Mode][]string{
		"standalone":             {"jobmanager.sh", "taskmanager.sh", "flink"},
		"standalone-application": {"standalone-job.sh", "taskmanager.sh"},
		"yarn-application":       {"flink"},
		"yarn-session":           {"yarn-session.sh", "flink"},
		"yarn-per-job":           {"flink"},
		"kubernetes-application": {"flink"},
		"kubernetes-session":     {"kubernetes-session.sh", "flink"},
	}
	for _, mode := range experiment.Modes {
		t.Run(string(mode), func(t *testing.T) {
			m := mismatch(experiment.Setup{Mode: mode, Trace: true}, verdict.Setting{Key: "heartbeat.timeout", Grade: verdict.Read})
			files, err := m.files()
			require.NoError(t, err)
			for name, content := range files {
				if !strings.HasPrefix(name, "src/") {
					assert.Empty(t, leftOver.FindString(strings.ReplaceAll(string(content), "@OUT@", "")), name) // platform.sh fills that one in
				}
			}
			assert.Contains(t, files, "src/Agent.java")
			var run []string
			for _, words := range commands(t, string(files["run.sh"])) {
				if script, found := strings.CutPrefix(strings.Join(words[:min(1, len(words))], ""), "/FLINK/bin/"); found {
					run = append(run, script)
				}
			}
			assert.Equal(t, scripts[mode], run)
			assert.Equal(t, mode.Spec().Platform.Scheduled, strings.Contains(string(files["run.sh"]), "containerized.taskmanager.env.JAVA_HOME="))
		})
	}
}

func TestTheJobsFilesPointIntoTheFolder(t *testing.T) {
	remote := written(t, mismatch(experiment.Setup{Mode: "standalone", Environment: "remote"}, parallelism))
	assert.Contains(t, remote("job/job.properties"), "\njar=out/job.jar\n")
	assert.Contains(t, remote("run.sh"), "s/^rest-port=")

	set := []experiment.Value{{Layer: setting.Set, Key: "io.tmp.dirs", Text: "/work/job"}}
	sql := written(t, mismatch(experiment.Setup{Mode: "standalone", Values: set}, parallelism))("job/script.sql")
	assert.Contains(t, sql, "EXECUTE PLAN 'out/job/plan.json'")
	assert.Contains(t, sql, "SET 'io.tmp.dirs' = '/work/job'")
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "a'b\" $(pwned) `pwned` /work/job\n```\n# pwned <script>|\x1b[31m\rpwned\\"
	setup := experiment.Setup{
		Mode: "yarn-session", Trace: true, ProgramArgs: []string{text, "", "/work/" + text},
		Values:   []experiment.Value{{Layer: setting.CLI, Key: "pipeline.name", Text: text}},
		Platform: experiment.PlatformOptions{Site: map[string]string{text: text}},
	}
	m := mismatch(setup, verdict.Setting{
		Key: text, Reason: text, Observed: text, Grade: verdict.Read, Layers: []verdict.LayerValue{{Key: text, Value: text}},
	})
	m.Run.Scenario, m.Run.About, m.Run.Bug, m.Artefact.Source = text, text, text, text
	read := written(t, m)

	all := commands(t, read("run.sh"))
	assert.NotContains(t, all, []string{"pwned"})
	client := all[slices.IndexFunc(all, func(words []string) bool { return slices.Contains(words, "/FLINK/bin/flink") })]
	assert.Contains(t, client, "-Dpipeline.name="+text)
	assert.Equal(t, []string{"/OUT/job.jar", "/OUT/job", text, "", "/OUT/" + text}, client[len(client)-5:])
	assert.NotRegexp(t, "[\x1b\r]", read("run.sh")+read("README.md"))
	for line := range strings.Lines(read("README.md")) {
		if strings.Contains(line, "pwned") {
			assert.True(t, strings.HasPrefix(line, "    "), "outside a code block: %s", line)
		}
	}
}

func TestEachKindOfEvidenceHasItsCommand(t *testing.T) {
	for file, shown := range map[string]string{
		evidence.Job: "maxParallelism", evidence.JobConfig: "/config", evidence.Checkpoints: "/checkpoints/config",
		evidence.TaskManagers: "memoryConfiguration", evidence.JobManagerLog: "back off", evidence.Graph: "graph.json",
		evidence.Plan: "plan.json", evidence.Containers: "node/containers", evidence.Ports: "ports_with_metrics 9249 9333\n",
		evidence.JVMDir + "/jobmanager-1.args": "java.sh",
	} {
		cell := verdict.Setting{Grade: verdict.Measured, Observed: "9249", Layers: []verdict.LayerValue{{Value: "9333-9340"}}, Evidence: []string{"a/b/" + file}}
		assert.Contains(t, written(t, mismatch(experiment.Setup{Mode: "standalone"}, cell))("run.sh"), shown, file)
	}
}

func TestTheReadmeTellsARefusalThatDidNotCome(t *testing.T) {
	m := mismatch(experiment.Setup{Mode: "standalone"}, verdict.Setting{})
	m.Run.Refusal = &verdict.Refusal{Expected: "too small"}
	assert.Regexp(t, `(?s)c0ffee.*17\.0\.15.*expected  a refusal with: too small\n    observed  the job ran`, written(t, m)("README.md"))
}
