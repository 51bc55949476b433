package secret

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// planter makes up names and secrets, and remembers the secrets.
type planter struct {
	*rand.Rand
	secrets []string
}

func (p *planter) word(alphabet string, length int) string {
	word := make([]byte, length)
	for i := range word {
		word[i] = alphabet[p.IntN(len(alphabet))]
	}
	return string(word)
}

const lower = "bcdfghjkmnqvxz"

// fill puts a new name for each NAME in a text, and a new secret for each HUSH.
func (p *planter) fill(text string) string {
	for strings.Contains(text, "NAME") {
		text = strings.Replace(text, "NAME", p.word(lower, 3+p.IntN(6)), 1)
	}
	for strings.Contains(text, "HUSH") {
		alphabet := []string{lower, lower + "BCFGHJKQXZ", lower + "BCFGHJKQXZ0123456789", "abcdef0123456789", lower + "0123456789+_.~"}[p.IntN(5)]
		secret := p.word(lower, 1) + p.word(alphabet, 6+p.IntN(24)) + p.word(lower, 1)
		text, p.secrets = strings.Replace(text, "HUSH", secret, 1), append(p.secrets, secret)
	}
	return text
}

func TestNoPlantedSecretIsShown(t *testing.T) {
	options := catalogue()
	for seed := range uint64(40) {
		p := &planter{Rand: rand.New(rand.NewPCG(seed, 0))}
		const both = "# HUSH\nNAME.NAME: HUSH # HUSH\nstate.checkpoints.dir: s3://HUSH:HUSH@b/a?NAME=HUSH\nenv.java.opts.all: -Xss1m -DNAME=HUSH\n" +
			"pipeline.global-job-parameters: NAME:HUSH,NAME:HUSH\ncontainerized.master.env.NAME: HUSH\n"
		setup := experiment.Setup{
			Files: []experiment.File{
				{Layer: setting.File, Name: conffile.StandardName, Text: p.fill(both + "NAME:\n  NAME: |\n    HUSH\n    HUSH\n  NAME: [HUSH, 'HUSH']\nNAME.NAME: @HUSH\n")},
				{Layer: setting.File, Name: conffile.LegacyName, Text: p.fill(both + "NAME.NAME=HUSH\nNAME.NAME:HUSH\nHUSH\nNAME.NAME: HUSH#HUSH\n")},
			},
			Args:        strings.Fields(p.fill("-DNAME.NAME=HUSH -D NAME.NAME=HUSH -yD NAME=HUSH --NAME HUSH")),
			ProgramArgs: strings.Fields(p.fill(`HUSH --NAME HUSH --NAME=HUSH -n HUSH NAME=HUSH --NAME {"NAME":"HUSH"} jdbc:x://NAME:HUSH@h/d`)),
			User: &experiment.UserJob{
				Env:         []string{p.fill("NAME=HUSH"), p.fill("FLINK_ENV_JAVA_OPTS=-DNAME=HUSH")},
				ClusterArgs: map[experiment.Role][]string{experiment.Session: {p.fill("-DNAME.NAME=HUSH")}},
				Extra: map[string]string{"f.sql": p.fill("SET 'NAME.NAME' = 'HUSH'; SET NAME.NAME=HUSH; -- HUSH\n" +
					"CREATE TABLE t (n INT) WITH ('NAME' = 'HUSH', 'NAME' = /* HUSH */ 'HUSH', 'NAME.NAME'='HUSH\nHUSH');\nSELECT f('HUSH');")},
			},
		}
		command := experiment.CommandLine(append(strings.Fields(p.fill("flinklab explain --var NAME=HUSH --var=NAME=HUSH --code NAME.NAME=HUSH --session")),
			p.fill("-DNAME.NAME=HUSH -D 'NAME=HUSH'"), "--", "run", "job.jar", p.fill("HUSH")))

		// Flink repeats what it was given, and so may the job.
		echoes := []string{setup.User.Extra["f.sql"], p.fill("java.sql.SQLException: No driver for jdbc:x://h/d?password=HUSH and jdbc:x://u:HUSH@h/d")}
		for _, file := range setup.Files {
			parsed, err := conffile.Parse([]byte(file.Text), conffile.SyntaxOf(file.Name))
			require.NoError(t, err)
			for _, entry := range parsed.Entries {
				echoes = append(echoes, "Loading configuration property: "+entry.Key+", "+entry.Value, "I got "+entry.Value, url.QueryEscape(entry.Value))
			}
		}
		echoes = append(echoes, shellescape.QuoteCommand(setup.ProgramArgs), strings.Join(setup.Args, "\n"), strings.Join(setup.User.Env, ", "))
		log := strings.Join(echoes, "\n")
		reply, err := json.Marshal(map[string]string{"stacktrace": log})
		require.NoError(t, err)

		r := forUser(options, setup, command)
		shown := string(r.JSON(setup)) + string(r.JSON(command))
		for _, file := range r.Files([]File{{"logs/client.out", log}, {"rest/a.json", string(reply)}, {"conf/" + setup.Files[0].Name, setup.Files[0].Text}}) {
			shown += file.Text
		}
		for _, secret := range p.secrets {
			if at := strings.Index(shown, secret); at >= 0 {
				t.Errorf("seed %d shows %s in %q", seed, secret, shown[max(0, at-60):at+len(secret)])
			}
		}
	}
}

func verdictsIn(t *testing.T, dir string) []string {
	t.Helper()
	results, err := verdict.Load(dir, dir)
	require.NoError(t, err)
	var all []string
	for _, run := range results.Runs {
		all = append(all, fmt.Sprint(run.ID, run.Outcome))
		for _, s := range run.Settings {
			all = append(all, fmt.Sprint(run.ID, s.Key, s.Outcome, s.Winner))
		}
	}
	return all
}

func TestRedactionChangesNoVerdict(t *testing.T) {
	const recording = "../../../testdata/recordings/sample"
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(recording)))
	run, err := evidence.Open(evidence.Folder(dir))
	require.NoError(t, err)
	results, err := verdict.Load(dir, dir)
	require.NoError(t, err)

	// The secrets are ordinary words and numbers, and the values of all options.
	secrets := strings.Fields("123456 flink true 1 RUNNING jobmanager restart strategy standalone read file client exactly_once 134217728 org.apache.flink")
	for _, c := range run.Manifest.Cases {
		for _, value := range c.Setup.Values {
			secrets = append(secrets, value.Text)
		}
	}
	var job experiment.Setup
	for _, secret := range secrets {
		job.ProgramArgs = append(job.ProgramArgs, "--password", secret, "--other", secret)
	}
	r := forUser(results.Artefacts[0].Catalogue, run.Manifest, job)
	var files []File
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Dir(name) == evidence.CatalogueDir {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files = append(files, File{name, string(text)})
		return err
	}))
	for i, file := range r.Files(files) {
		if strings.HasSuffix(file.Name, evidence.Job) || strings.HasSuffix(file.Name, evidence.TaskManagers) {
			assert.Equal(t, files[i].Text, file.Text)
		}
		require.NoError(t, evidence.Folder(dir).Copy(file.Name, strings.NewReader(file.Text)))
	}
	assert.Equal(t, verdictsIn(t, recording), verdictsIn(t, dir))
}
