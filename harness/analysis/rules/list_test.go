package rules_test

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/inspect"
	"flinklab/harness/analysis/linkage"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/flow/inspector"
	"flinklab/harness/input/intake"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
	"flinklab/harness/run/rest"
	"flinklab/harness/run/rest/resttest"
	"flinklab/reports"
)

const cases = "../../../testdata/cases/"

var update = flag.Bool("update", false, "write the table in docs/kinds.md anew")

// recorded is a real run, in whose files each pair of texts has been replaced.
func recorded(t *testing.T, name string, replacements ...string) rules.Facts {
	t.Helper()
	dir := cases + name
	if len(replacements) > 0 {
		dir = t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(cases+name)))
		files, _ := filepath.Glob(dir + "/*.json")
		deeper, _ := filepath.Glob(dir + "/explain/*/*.json*")
		for _, file := range slices.Concat(files, deeper, []string{dir + "/explain/record.json"}) {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(file, []byte(strings.NewReplacer(replacements...).Replace(string(content))), 0o644))
		}
	}
	e, err := explain.Load(dir, evidence.Folder(dir), reports.Word)
	require.NoError(t, err)
	return e.Facts
}

// unrun is what check knows of some inputs, on the release of a recording.
func unrun(t *testing.T, release string, inputs ...given.Input) rules.Facts {
	t.Helper()
	return rules.Facts{
		Has: rules.Release | rules.Static, Word: reports.Word, Flink: recorded(t, release).Flink, UserInputs: given.UserInputs{Inputs: inputs},
		Setup:   experiment.Setup{Mode: "yarn-session", Files: []experiment.File{{Layer: setting.File, Name: "flink-conf.yaml"}}},
		Answers: rules.Answers{Actions: []string{"run"}, Targets: []string{"remote"}},
	}
}

// The recordings that are on these releases.
const flink1, flink2 = "sides", "operator-standalone-ha"

func line(number int, key, text string, remarks ...given.Remark) given.Input {
	return given.Input{Value: given.Value{Layer: setting.File, Key: key, Text: text, Span: given.Span{Path: "flink-conf.yaml", Line: number}}, Remarks: remarks}
}

func option(spelling, key, text string, remarks ...given.Remark) given.Input {
	return given.Input{Value: given.Value{Layer: setting.Flag, Spelling: spelling, Key: key, Text: text, Span: given.Named(given.CommandLine)}, Remarks: remarks}
}

func upgraded(before, after rules.Facts) rules.Facts {
	after.Has, after.Before, after.Own = after.Has|rules.Upgrade, &before, &before
	return after
}

func inspected(t *testing.T, cluster resttest.Fake, options inspector.Options) rules.Facts {
	t.Helper()
	server := httptest.NewServer(cluster)
	defer server.Close()
	options.Endpoint, options.Out = rest.Options{URL: server.URL, Timeout: rest.DefaultTimeout}, filepath.Join(t.TempDir(), "out")
	folder, err := inspector.Run(t.Context(), options)
	require.NoError(t, err)
	found, err := inspect.Load(string(folder), folder, reports.Word)
	require.NoError(t, err)
	return found.Facts
}

func checked(inputs ...given.Input) func(*testing.T) rules.Facts {
	return func(t *testing.T) rules.Facts { return unrun(t, flink1, inputs...) }
}

func moved(inputs ...given.Input) func(*testing.T) rules.Facts {
	return func(t *testing.T) rules.Facts {
		return upgraded(unrun(t, flink1, inputs...), unrun(t, flink2, inputs...))
	}
}

func edited(name string, replacements ...string) func(*testing.T) rules.Facts {
	return func(t *testing.T) rules.Facts { return recorded(t, name, replacements...) }
}

// withUnused gives options of which the release uses only the last.
func withUnused(t *testing.T) rules.Facts {
	used, unused := true, false
	options := []setting.Option{{Key: "web.history", Used: &unused}, {Key: "sql-gateway.session.max-num", Used: &unused}, {Key: "of.an.older.catalogue"}, {Key: "rest.port", Used: &used}}
	var inputs []given.Input
	for i, option := range options {
		inputs = append(inputs, line(i+1, option.Key, "7"))
	}
	f := unrun(t, flink1, inputs...)
	f.Flink.Catalogue = setting.NewCatalogue(options)
	return f
}

func TestWithoutARunAnUnusedOptionIsANote(t *testing.T) {
	found := withUnused(t).Apply()
	require.Len(t, found, 1)
	assert.Equal(t, []string{"web.history", "unused", string(verdict.Note)}, []string{found[0].Key, found[0].Kind, string(found[0].Severity)})
}

// examples has one for each rule that speaks in no recording as it is.
var examples = map[string]func(*testing.T) rules.Facts{
	"no-such-action": func(t *testing.T) rules.Facts {
		f := unrun(t, flink2)
		f.Setup.Action = "run-application"
		return f
	},
	"will-refuse":   checked(option("", "-m", "yarn-cluster", given.Remark{Effect: given.WillRefuse})),
	"cut-short":     checked(option("", "", "", given.Remark{Effect: given.CutShort, Reason: given.BlankAfterSlash.Of(), Advice: given.EndWithSlash.Of()})),
	"request-field": checked(option("", "programArgs", "a", given.Remark{Effect: given.NoField, Reason: given.FieldPassedOver.Of("2.3.0", "field"), Advice: given.Reason{Text: "programArgsList"}})),
	"connector":     checked(given.Input{Value: given.Value{Layer: setting.With, Key: "properties.a", Text: "1"}}.With(given.Remark{Effect: given.Overruled, Reason: given.Reason{Text: "mode"}})),
	"images-key":    checked(line(1, "query.server.port", "6125")),
	"operators-key": checked(line(1, "job.autoscaler.enabeld", "true", given.Remark{Effect: given.NotOperators, Advice: given.Reason{Text: "job.autoscaler.enabled"}})),
	"warned": func(t *testing.T) rules.Facts {
		f := recorded(t, "idle", "no text of it", "")
		line := "2027-01-02 13:00:00,000 WARN  org.apache.flink.runtime.Some   [] - The option 'restart-strategy.exponential-delay.max-backoff' is long.\n"
		require.NoError(t, os.WriteFile(f.Evidence.Folder.Path("logs/operator.log"), []byte(line), 0o644))
		return f
	},
	"no-such-target":  checked(option("-t", "execution.target", "remot")),
	"repeated-key":    checked(line(1, "parallelism.default", "3"), line(2, "parallelism.default", "4")),
	"client-ignores":  checked(option("-ys", "taskmanager.numberOfTaskSlots", "4", given.Remark{Effect: given.ClientIgnores})),
	"unknown-option":  checked(option("", "-yn", "3", given.Remark{Effect: given.NoOption})),
	"not-passed-on":   checked(option("-D", "parallelism.default", "3", given.Remark{Effect: given.NotPassedOn})),
	"no-file-system":  checked(line(1, "state.checkpoints.dir", "s3://b", given.Remark{Effect: given.NoFileSystem, Advice: given.AddPlugin.Of("p")})),
	"unknown-name":    checked(line(1, "env.java.opts.all", "-XX:+UseG1Gc", given.Remark{Effect: given.UnknownName, Advice: given.WriteInstead.Of("UseG1GC", "UseG1Gc")})),
	"out-of-reach":    checked(line(1, "jobmanager.bind-host", "localhost", given.Remark{Effect: given.OutOfReach})),
	"no-such-command": checked(line(1, "command", "", given.Remark{Effect: given.WrongCommand})),
	"logging-key":     checked(line(1, "rootLogger.level", "WARN")),
	"other-program":   checked(line(1, "historyserver.made-up.key", "1")),
	"unused":          withUnused,
	"key-gone":        moved(line(1, "taskmanager.network.netty.transport", "epoll")),
	"key-renamed":     moved(line(1, "state.backend.local-recovery", "true")),
	"default-changed": moved(line(1, "security.ssl.rest.enabled", "true")),
	"missing-api": func(t *testing.T) rules.Facts {
		f := moved()(t)
		f.Gaps = []linkage.Gap{{Class: "org.apache.flink.Gone", IsGone: true, Users: []string{"shop.Billing"}}}
		return f
	},
	"value-changed": func(t *testing.T) rules.Facts {
		return upgraded(recorded(t, flink1), recorded(t, flink1, `"slotsNumber":4`, `"slotsNumber":5`))
	},
	"cause-unknown": edited(flink1, `"slotsNumber":4`, `"slotsNumber":5`, `"key":"taskmanager.numberOfTaskSlots"`, `"key":"another"`),
	"not-as-expected": func(t *testing.T) rules.Facts {
		return inspected(t, resttest.NewFake(), inspector.Options{Expect: []string{"parallelism.default=99"}})
	},
	"not-as-given": func(t *testing.T) rules.Facts {
		return inspected(t, resttest.NewFake(), inspector.Options{Inputs: intake.Request{Args: strings.Fields("run -p 99 job.jar")}})
	},
	"not-as-declared": func(t *testing.T) rules.Facts { return inspected(t, resttest.NewFake(), inspector.Options{}) },
	"nothing-runs": func(t *testing.T) rules.Facts {
		empty := resttest.NewFake()
		empty["/taskmanagers"] = `{"taskmanagers":[]}`
		return inspected(t, empty, inspector.Options{})
	},
}

func TestEachRuleHasAnExampleAndARemedy(t *testing.T) {
	recordings, err := os.ReadDir(cases)
	require.NoError(t, err)
	var found []rules.Finding
	for _, entry := range recordings {
		found = append(found, recorded(t, entry.Name()).Apply()...)
	}
	for _, rule := range rules.All() {
		t.Run(rule.Name, func(t *testing.T) {
			all := found
			if example := examples[rule.Name]; example != nil {
				all = example(t).Apply()
			}
			own := slices.DeleteFunc(slices.Clone(all), func(f rules.Finding) bool { return f.Rule != rule.Name })
			assert.NotEmpty(t, own, "the rule speaks in no recording and no example")
			assert.NotEmpty(t, rule.Remedy)
			for _, f := range own {
				assert.NotEmpty(t, rule.Problems[f.Kind]+rule.Notes[f.Kind], "the rule does not document the kind %s", f.Kind)
				if f.Severity == verdict.Problem {
					assert.Contains(t, rule.Problems, f.Kind)
					assert.NotEmpty(t, f.Fix.Text)
				}
			}
		})
	}
}

func TestFlagsThatNoJobWasSeenToNeedAreANote(t *testing.T) {
	var severities []verdict.Severity
	for _, f := range recorded(t, "closed-modules", `"closed_package"`, `"unused"`).Apply() {
		if f.Kind == "closed-modules" {
			severities = append(severities, f.Severity)
		}
	}
	assert.Equal(t, []verdict.Severity{verdict.Note}, severities)
}

func TestTheManualHasEachKind(t *testing.T) {
	const manual, heading = "../../../docs/kinds.md", "| Kind | At most a | When |\n|---|---|---|\n"
	table := heading
	for _, kind := range rules.Kinds() {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", kind.Name, map[bool]verdict.Severity{true: verdict.Problem, false: verdict.Note}[kind.MayBeProblem], strings.Join(kind.Cases, " "))
	}
	text, err := os.ReadFile(manual)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(text), "| Kind |")
	_, after, _ := strings.Cut(rest, "\n\n")
	if want := before + table + "\n" + after; *update {
		require.NoError(t, os.WriteFile(manual, []byte(want), 0o644))
	} else {
		assert.Equal(t, want, string(text), "if the change is meant: go test ./harness/analysis/rules -update")
	}
}
