package intake_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/intake"
	"flinklab/harness/input/standin"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/cluster"
)

// copied lists the copies by their names below the working folder.
func (b built) copied(t *testing.T) (names []string) {
	t.Helper()
	here, err := os.Getwd()
	require.NoError(t, err)
	for _, path := range b.Setup.User.Copies {
		names = append(names, strings.TrimPrefix(path, here+"/"))
	}
	return names
}

func (b built) standIns() map[string]string {
	all := map[string]string{}
	for _, input := range b.Inputs {
		if input.HasStandIn() {
			all[input.Text] = cmp.Or(input.Withheld().StandIn, "(left out)")
		}
	}
	return all
}

func TestASavepointIsReplacedAndItsFlagsStay(t *testing.T) {
	files{}.lay(t)
	b := build(t, "", typed("run -s hdfs:///sp/savepoint-1 --allowNonRestoredState x.jar"))
	assert.Equal(t, []string{"-s", "file:///work/standin/savepoint", "--allowNonRestoredState"}, b.Setup.Args)
	assert.Equal(t, map[string]string{"hdfs:///sp/savepoint-1": "file:///work/standin/savepoint"}, b.standIns())
}

func TestUnknownPiecesGetPlaceholders(t *testing.T) {
	files{"here.jar": "", "s.sh": `export FLINK_ENV_JAVA_OPTS_TM="-Xss2m -Xmn$(size) -Dday=$(date)" DAY=$(date)
flink run -Dmine=a-$(date +%F) -p $(nproc) -s "$(last)" here.jar --day "$(date)"`}.lay(t)
	b := build(t, "", intake.Request{Script: "s.sh"})
	assert.Equal(t, []string{"-Dmine=a-flinklab-unknown", "-s", "file:///work/standin/savepoint"}, b.Setup.Args)
	assert.Equal(t, []string{"--day", standin.Placeholder}, b.Setup.ProgramArgs)
	assert.Equal(t, []string{"DAY=flinklab-unknown", "FLINK_ENV_JAVA_OPTS_TM=-Xss2m -Dflinklab-unknown -Dday=flinklab-unknown"}, b.Setup.User.Env)
	assert.Equal(t, "(left out)", b.standIns()["$(nproc)"])
}

func TestNamedFilesAreCopied(t *testing.T) {
	files{"here.jar": "", "a.txt": "", "ship/b": "", "lib.jar": "", "x.csv": "", "y.csv": "", "mine/far.txt": "", "unnamed": ""}.lay(t)
	lib, err := filepath.Abs("lib.jar")
	require.NoError(t, err)
	request := typed("run -t yarn-per-job -Dyarn.ship-files=a.txt;ship;/srv/far.txt;gone -C file://" + lib + " here.jar --in=x.csv,y.csv orders")
	request.Include = []string{"mine/far.txt"}
	b := build(t, "", request)
	assert.ElementsMatch(t, []string{"mine/far.txt", "a.txt", "ship/", "lib.jar", "x.csv", "y.csv"}, b.copied(t))
	assert.Equal(t, []string{
		"-t", "yarn-per-job",
		"-Dyarn.ship-files=a.txt;ship;" + standin.CopyDir + filepath.Dir(lib) + "/mine/far.txt;/work/standin/empty/yarn.ship-files-1.txt", "-C", "file://" + lib,
	}, b.Setup.Args)
	assert.Equal(t, []string{"--in=x.csv,y.csv", "orders"}, b.Setup.ProgramArgs)
	assert.Equal(t, filepath.Dir(lib), b.Setup.User.Dir)
}

func TestFilesThatSQLNamesAreCopied(t *testing.T) {
	files{"udf.jar": "", "in.csv": "", "a.sql": "ADD JAR 'udf.jar';\nADD JAR 'hdfs:///b.jar';\nCREATE TABLE t (a INT) WITH ('path' = 'in.csv');\nSELECT 1;\n"}.lay(t)
	b := build(t, "", typed("sql-client.sh -f a.sql"))
	assert.ElementsMatch(t, []string{"udf.jar", "in.csv"}, b.copied(t))
	assert.Contains(t, b.Setup.User.Extra[b.Setup.Args[1]], "ADD JAR 'udf.jar';\nADD JAR 'file:///work/standin/empty/")
}

func TestTooMuchToCopyIsRefused(t *testing.T) {
	files{"huge": ""}.lay(t)
	require.NoError(t, os.Truncate("huge", standin.CopyLimit.Bytes+1))
	request := typed("run x.jar")
	for want, include := range map[string]string{"pass the limit of 1024 MiB": "huge", "no such file": "absent", "neither a file nor": os.DevNull} {
		request.Include = []string{include}
		_, err := intake.Read(request)
		assert.ErrorContains(t, err, want)
	}
}

func TestEachDaemonGetsItsOwnCommand(t *testing.T) {
	files{"s.sh": `jobmanager.sh start -Dtaskmanager.numberOfTaskSlots=6
FLINK_ENV_JAVA_OPTS_TM=-Da=b taskmanager.sh start -Dk=1
taskmanager.sh start -Dk=2`}.lay(t)
	b := build(t, "", intake.Request{Script: "s.sh"})
	job := b.Setup.User
	assert.Equal(t, map[experiment.Role][]string{
		experiment.JobManager: {"-Dtaskmanager.numberOfTaskSlots=6"}, experiment.TaskManager: {"-Dk=1"},
	}, job.ClusterArgs)
	assert.Empty(t, job.ClusterShells[experiment.JobManager].Env)
	assert.Equal(t, []string{"FLINK_ENV_JAVA_OPTS_TM=-Da=b"}, job.ClusterShells[experiment.TaskManager].Env)
	assert.Subset(t, b.inputs, []string{"dropped session taskmanager.numberOfTaskSlots=6 s.sh:1", "session k=1 s.sh:2", "not-tested session k=2 s.sh:3"})

	whole := build(t, "", intake.Request{Args: strings.Fields("run x.jar"), Mode: "standalone", Session: "-Dk=1"})
	assert.Equal(t, map[experiment.Role][]string{experiment.JobManager: {"-D", "k=1"}, experiment.TaskManager: {"-D", "k=1"}}, whole.Setup.User.ClusterArgs)
}

func TestTheClientIsAimedAtTheSandboxsCluster(t *testing.T) {
	files{"a/config.yaml": "rest.port: 9999\n", "b/config.yaml": "execution.target: yarn-session\nyarn.application.id: application_1_2\n"}.lay(t)
	b := build(t, "", intake.Request{Conf: "a", Args: strings.Fields("run -m far.invalid:30081 -Drest.port=30081 x.jar")})
	assert.Equal(t, []string{"-m", "localhost:9999", "-Drest.port=9999"}, b.Setup.Args)
	assert.Equal(t, "rest.port: 9999\n", b.Setup.Files[0].Text)
	assert.Contains(t, build(t, "", intake.Request{Conf: "b"}).Setup.Files[0].Text, cluster.SessionID)
}

func TestAPortIsTestedUnlessThePlatformChoosesIt(t *testing.T) {
	const text = "jobmanager.rpc.port: 6124\n"
	files{"config.yaml": text}.lay(t)
	for line, want := range map[string]string{"run x.jar": "", "run -m far.invalid:8081 x.jar": "not-tested", "run -t yarn-per-job x.jar": "not-tested"} {
		b := build(t, "", intake.Request{Conf: ".", Args: strings.Fields(line)})
		assert.Equal(t, want, kindOf(b.Inputs[0]), line)
		assert.Equal(t, text, b.Setup.Files[0].Text, line)
	}
}

func TestAnUnknownValueThatFlinkNeedsGetsAWorkingOne(t *testing.T) {
	files{
		"config.yaml": "jobmanager.memory.process.size: 1g\n",
		"s.sh": `flink run -Dtaskmanager.memory.process.size=$(a) -Djobmanager.memory.process.size=$(b) -Dexecution.checkpointing.interval=$(c) \
  -Dstate.checkpoints.dir=$(d) -Dstate.backend.type=$(e) x.jar`,
	}.lay(t)
	assert.Equal(t, map[string]string{
		"$(a)": "1728m", "$(b)": "(left out)", "$(c)": "1 min", "$(d)": "file:///work/standin/state.checkpoints.dir", "$(e)": "(left out)",
	}, build(t, "", intake.Request{Conf: ".", Script: "s.sh"}).standIns())
}
