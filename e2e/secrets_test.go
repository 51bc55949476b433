package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/secret"
)

// planted starts every made-up secret.
const planted = "qx7"

// planter gives a function that puts a new name for each NAME in a text, and a new secret for each HUSH.
func planter(seed uint64) func(string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	word := func(alphabet string, length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(letters)
	}
	return func(text string) string {
		return regexp.MustCompile(`NAME|HUSH`).ReplaceAllStringFunc(text, func(mark string) string {
			if mark == "NAME" {
				return word("bcdfghjmnvz", 6)
			}
			return planted + word("bcdfgBCDFG0123456789", 9)
		})
	}
}

const plantedSettings = smallCluster + `# HUSH
NAME.NAME: HUSH # HUSH
s3.secret-key: HUSH
NAME.password: flink
NAME.pw: 123456
heartbeat.timeout: 123456
env.java.opts.taskmanager: -Xss2m -DNAME=HUSH
state.savepoints.dir: hdfs://NAME:HUSH@names.invalid/a?NAME=HUSH
pipeline.global-job-parameters: NAME:HUSH,NAME:7
`

// plantedJob repeats all that it is given, and fails if a number was replaced on the way in.
const plantedJob = `    Integer.parseInt(args[1]);
    conf.setString("NAME.NAME", "HUSH");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(conf);
    System.out.println(String.join(" and ", args) + System.getenv() + env.getConfiguration());
    System.out.println(java.nio.file.Files.readAllLines(java.nio.file.Paths.get("job.properties")));
    new java.sql.SQLException("No driver for jdbc:x://h/d?password=HUSH").printStackTrace();
    env.fromSequence(0, 9).map(n -> n + 1).name("to " + args[2]).print();
    env.execute();`

func TestExplainShowsNoSecret(t *testing.T) {
	dir, fill := t.TempDir(), planter(1)
	buildJob(t, dir, fill(plantedJob))
	write(t, dir, "flink-conf.yaml", fill(plantedSettings+"NAME.NAME=HUSH\nHUSH\nNAME.NAME: HUSH#HUSH\n"))
	write(t, dir, "job.properties", fill("NAME.NAME=HUSH\n"))
	write(t, dir, "submit.sh", fill(`export NAME=HUSH
flink run -DNAME.NAME=HUSH -D NAME.NAME="$GIVEN" -c shop.Billing job.jar --tokens-per-second 500 HUSH --NAME HUSH -p 654321 \
  --NAME '{"NAME":"HUSH"}' --password -DHUSH
`))
	e := explain(t, dir, 0, "--conf", ".", "--script", "submit.sh", "--include", "job.properties", "--var", fill("GIVEN=HUSH"), "--session", fill("-D NAME.NAME=HUSH"))

	e.keepsSecret(t, dir, planted)
	e.keepsSecret(t, dir, " 654321")
	assert.Equal(t, "123456 file flink-conf.yaml:10", e.winners["heartbeat.timeout"])
	assert.Regexp(t, `^-Xss2m -D\w+=flinklab-hidden-\d+ file flink-conf.yaml:11$`, e.winners["env.java.opts.taskmanager"])
	assert.NotRegexp(t, `password\W+flink\b[^-]|pw\W+123456`, e.stdout)
}

func TestExplainShowsNoSecretOfSQL(t *testing.T) {
	inCI(t)
	dir, fill := t.TempDir(), planter(2)
	write(t, dir, "config.yaml", fill(plantedSettings))
	write(t, dir, "job.sql", fill(`SET 'NAME.NAME' = 'HUSH';
-- HUSH
CREATE TABLE a (token STRING) WITH ('connector' = 'datagen', 'fields.token.length' = '10', 'rows-per-second' = '4');
CREATE TABLE b (token STRING) WITH ('connector' = 'print', 'print-identifier' = 'HUSH');
CREATE TABLE c (n INT) WITH ('connector' = 'jdbc', 'auth'='HUSH', 'password' = /* HUSH */ 'HUSH',
  'properties.ssl.keystore.key' = 'HUSH
HUSH');
INSERT INTO b SELECT token FROM a WHERE token <> 'HUSH';
`))
	e := explain(t, dir, 0, "--flink", "2.3.0", "--conf", ".", "--save", "out/saved.yaml", "--", "sql-client.sh", "-f", "job.sql")
	e.keepsSecret(t, dir, planted)
	assert.Equal(t, "2 file config.yaml:4", e.winners["parallelism.default"])
	assert.FileExists(t, filepath.Join(dir, "out/saved.yaml"))
}

func TestExplainShowsNoSecretOfAJobThatFails(t *testing.T) {
	inCI(t)
	dir, fill := t.TempDir(), planter(3)
	buildJob(t, dir, fill(`    throw new java.sql.SQLException("No suitable driver for jdbc:x://etl:HUSH@h/d?password=HUSH, as " + args[0]);`))
	write(t, dir, "config.yaml", smallCluster)
	result := flinklab(t, dir, "explain", "--runtime", "local", "--out", "out", "--save", "out/saved.yaml", "--conf", ".", "--", "run", "-c", "shop.Billing", "job.jar", fill("HUSH"))
	assert.Contains(t, result.stdout, "No suitable driver")
	explained{outcome: result}.keepsSecret(t, dir, planted)
}

func TestAKilledExplainLeavesNoSecret(t *testing.T) {
	dir, fill := t.TempDir(), planter(4)
	t.Setenv("TMPDIR", t.TempDir()) // the sandbox's folder outlives the kill
	write(t, dir, "config.yaml", fill(plantedSettings))
	command := start(t, dir, "explain", "--runtime", "local", "--out", "out", "--conf", ".", "--code", fill("NAME.NAME=HUSH"), "--", "run", fill("-DNAME.NAME=HUSH"), "job.jar", fill("HUSH"))
	require.Eventually(t, func() bool {
		started, _ := filepath.Glob(filepath.Join(os.Getenv("TMPDIR"), "*/work/cluster/jvm/jobmanager-1.args"))
		return len(started) > 0
	}, 3*time.Minute, 50*time.Millisecond)
	require.NoError(t, command.Process.Kill())

	require.FileExists(t, filepath.Join(dir, "out/run.json"))
	explained{outcome: finish(t, command)}.keepsSecret(t, dir, planted)
}

func TestAChoiceOfCommandsShowsNoSecret(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "submit.sh", planter(5)("flink run -p 2 -DNAME=HUSH a.jar HUSH\nflink run b.jar --NAME HUSH\n"))
	result := flinklab(t, dir, "explain", "--script", "submit.sh").exits(t, 2)
	assert.Contains(t, result.stderr, "run b.jar")
	assert.NotContains(t, result.stderr, planted)
}

func TestAScenarioMasksWhatFlinkCallsSensitive(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	write(t, dir, "s.yaml", planter(6)(`name: masked
mode: standalone
layers:
  file: {s3.secret-key: HUSH, security.ssl.key-password: flink, pipeline.name: from-file}
  session: {env.java.opts.taskmanager: -Dmy.token=HUSH}
  env: {env.java.opts.taskmanager: -Dmy.token=HUSH}
expect:
  pipeline.name: file
  env.java.opts.taskmanager: session
`))
	result := flinklab(t, dir, "run", "s.yaml", "--runtime", "local", "--out", "out", "--format", "json").exits(t, 1)
	explained{outcome: result}.keepsSecret(t, dir, planted)
	runs := result.report(t).Runs
	assert.Equal(t, "pass file from-file", verdicts(runs)["masked/1.19.3/standalone pipeline.name"])
	winner, isEnv := strings.CutPrefix(verdicts(runs)["masked/1.19.3/standalone env.java.opts.taskmanager"], "fail env ")
	require.True(t, isEnv, winner)

	_, shown, _ := strings.Cut(followRepro(t, filepath.Join(dir, "out", runs[0].Repro), runs[0].Flink, "standalone"), "Here:")
	assert.Contains(t, shown, ".args:"+winner)
}

func TestFlinkCallsNoOtherKeySensitive(t *testing.T) {
	inCI(t)
	for _, version := range []string{"1.19.3", "2.3.0"} {
		fetched := flinklab(t, t.TempDir(), "fetch", "--runtime", "local", "--mode", "standalone", "--flink", version).exits(t, 0)
		_, home, _ := strings.Cut(strings.TrimSpace(fetched.stdout), " ")
		jar := fmt.Sprintf("%s/lib/flink-dist-%s.jar", home, version)
		class, err := exec.CommandContext(t.Context(), "javap", "-p", "-c", "-cp", jar, "org.apache.flink.configuration.GlobalConfiguration").Output()
		require.NoError(t, err)
		_, constants, _ := strings.Cut(string(class), "static {}")
		words := regexp.MustCompile(`// String (\S+)`).FindAllStringSubmatch(constants, -1)
		require.NotEmpty(t, words)
		for _, word := range words {
			assert.Regexp(t, secret.SensitiveKey, word[1], version)
		}
	}
}
