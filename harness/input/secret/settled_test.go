package secret

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

func inFile(key, text string) experiment.Setup {
	return experiment.Setup{
		Values: []experiment.Value{{Key: key, Text: text}},
		Files:  []experiment.File{{Layer: setting.File, Name: "config.yaml", Text: key + ": " + text + "\n"}},
	}
}

// echoed is what Flink's processes make of a setting.
func echoed(key, text string) []File {
	return []File{
		{"logs/client.log", "Loading configuration property: " + key + ", " + text + "\n"},
		{"conf/config.yaml", key + ": " + text + "\n"},
		{"job/declared.properties", key + "=" + text + "\n"},
		{"rest/jobmanager-config.json", `[{"key":"` + key + `","value":"` + text + `"}]`},
		{"trace/client-1.jsonl", `{"event":"write","key":"` + key + `","value":"` + text + `"}`},
	}
}

func TestAHiddenValueKeepsItsTokenWhenItsKeyIsRenamed(t *testing.T) {
	for _, from := range []string{"security.ssl.keystore-pwd", "security.ssl.kystore"} {
		for _, text := range []string{"Wxflknpb2024", "marmalade", "flink", "abc", "two words", "4711x"} {
			r := forUser(catalogue(), inFile(from, text))
			token := Shown(r, inFile(from, text)).Values[0].Text
			r.Files(echoed(from, text))

			renamed := inFile("security.ssl.keystore", text)
			r.LearnFromUser(renamed)
			assert.True(t, HasToken(token))
			assert.Equal(t, inFile("security.ssl.keystore", token), Shown(r, renamed))
			assert.Equal(t, echoed("security.ssl.keystore", token), r.Files(echoed("security.ssl.keystore", text)))
		}
	}
}

func TestAFixMayStillGiveAnOrdinaryValue(t *testing.T) {
	r := forUser(catalogue(), experiment.Setup{ProgramArgs: []string{"--use-token", "true", "--key", "4", "--auth", "none"}})
	r.Text("")
	for key, text := range map[string]string{"security.delegation.tokens.enabled": "true", "parallelism.default": "4", "state.backend.type": "none"} {
		r.LearnFromUser(inFile(key, text))
		assert.Equal(t, inFile(key, text), Shown(r, inFile(key, text)))
	}
}

func TestWhatFlinkMakesOfAHiddenTextDoesNotShowIt(t *testing.T) {
	for _, word := range []string{"marmalade", "nuddydpqmvhnan", "Sommer-regen"} {
		r := forUser(catalogue(), experiment.Setup{ProgramArgs: []string{word}})
		token := r.Text(word)
		assert.True(t, HasToken(token))
		assert.Equal(t, echoed(token, ""), r.Files(echoed(word, "")), "as a key")
		assert.Equal(t, echoed("pipeline.name", "to "+token), r.Files(echoed("pipeline.name", "to "+word)), "as the value of an option")

		job := r.Files([]File{{"rest/job.json", `{"name":"to ` + word + `","vertices":[{"name":"` + word + `"}]}`}})[0].Text
		assert.Equal(t, []any{"to " + token, token}, gjson.Get(job, "[name,vertices.0.name]").Value())
	}
}

func TestAFoldedLineIsHiddenWithoutItsBlanksToo(t *testing.T) {
	r := forUser(catalogue(), experiment.Value{Key: "pipeline.name", Text: "daily a.dsn: marmalade b.dsn: swordfish"})
	assert.Equal(t, "pipeline.name, daily*", starred(r.Text("pipeline.name, dailya.dsn:marmaladeb.dsn:swordfish")))
}

func TestAnOperatorsNameKeepsNoSQL(t *testing.T) {
	for name, want := range map[string]string{
		"Source: orders[1] -> Calc[2]": "Source: orders[1] -> Calc[2]", "Window(TumblingEventTimeWindows(5000), Sum)": "Window(TumblingEventTimeWindows(5000), Sum)",
		"the shop's and the bank's":                                     "the shop's and the bank's",
		"Calc(select=[x], where=[(x = ')] -> a' OR pin = 4711)]) -> b":  "Calc(*",
		"Sink(table=[c.d.t], hints=[[[OPTIONS options:{login=hush}]]])": "Sink(table=[c.d.t], *",
		"Scan(table=[[c, d, t, filter=[=(x, _UTF-16LE'hush')]]])":       "Scan(*",
		"SELECT x FROM t WHERE x = 'hu''sh' OR x = _UTF-16LE'hush'":     "SELECT x FROM t WHERE x = '*' OR x = _UTF-16LE'*'",
	} {
		files := forUser(catalogue()).Files([]File{{"logs/jobmanager.log", name + " (1/1)"}, {"rest/job.json", `{"name":"` + name + `"}`}})
		assert.Equal(t, want, starred(gjson.Get(files[1].Text, "name").Str))
		assert.Equal(t, want+" (1/1)", starred(files[0].Text))
	}
}

func TestManyValuesAreHiddenAsFewAre(t *testing.T) {
	setup := experiment.Setup{Values: []experiment.Value{{Key: "pipeline.name", Text: "daily orders"}}, ProgramArgs: []string{"orders", "order", "daily ord"}}
	for n := range 3000 {
		setup.Values = append(setup.Values, experiment.Value{Key: fmt.Sprint("a.b", n), Text: fmt.Sprint("word", n)})
	}
	assert.Equal(t, "*, orders, daily ord, *", starred(forUser(catalogue(), setup).Text("order, orders, daily ord, word2999")))
}

func TestAStrayLineOfAContainersPropertiesIsHiddenAsAKey(t *testing.T) {
	for _, line := range []string{"marmalade", "marmalade==", "marma lade", "marmalade: x", "to.marmalade"} {
		r := forUser(catalogue())
		r.LearnDeployment(experiment.Deployment{Containers: map[experiment.Role]experiment.Container{
			experiment.JobManager: {Env: []string{"FLINK_PROPERTIES=pipeline.name: a\n" + line}},
		}})
		assert.NotContains(t, fmt.Sprint(r.Files(echoed("marmalade", ""))), "lade", line)
	}
}

func TestWhatOneJobHidesAnotherMayShow(t *testing.T) {
	first := experiment.Setup{ProgramArgs: []string{"--pin", "4096", "fraud-alerts", "marmalade"}}
	r := forUser(catalogue(), first)
	token := Shown(r, first).ProgramArgs[3]

	r.NextJob()
	second := experiment.Setup{
		Values:      []experiment.Value{{Key: "parallelism.default", Text: "4096", Origin: "jobs/fraud-alerts/run.sh:1"}},
		ProgramArgs: []string{"swordfish", "marmalade"},
	}
	r.LearnFromUser(second)
	assert.Equal(t, second.Values, Shown(r, second).Values)
	assert.Equal(t, []string{TokenPrefix + "4", token}, Shown(r, second).ProgramArgs)
}
