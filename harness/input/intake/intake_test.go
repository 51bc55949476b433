package intake_test

import (
	"archive/zip"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/intake"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
	"flinklab/harness/run/cluster"
	"flinklab/reports"
)

type files map[string]string

// lay writes files into a new working folder. A name that ends in .jar gets an empty jar.
func (f files) lay(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range f {
		if strings.HasSuffix(name, ".jar") && content == "" {
			var jar strings.Builder
			require.NoError(t, zip.NewWriter(&jar).Close())
			content = jar.String()
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
}

type built struct {
	experiment.Case
	given.UserInputs
	flink  string
	inputs []string // "layer key=value origin", after the kind if it has one
}

func build(t *testing.T, version string, request intake.Request) built {
	t.Helper()
	b, err := tryBuild(t, version, request)
	require.NoError(t, err)
	return b
}

func tryBuild(t *testing.T, version string, request intake.Request) (built, error) {
	t.Helper()
	return buildWith(t, version, request, engine(nil))
}

// engine has images, each with some files. One without any cannot run containers.
type engine map[string][]string

func (e engine) CanRun() bool                    { return e != nil }
func (e engine) Has(image string) bool           { _, has := e[image]; return has }
func (e engine) HasFile(image, path string) bool { return slices.Contains(e[image], path) }

func buildWith(t *testing.T, version string, request intake.Request, images engine) (built, error) {
	t.Helper()
	submission, err := intake.Read(request)
	if err == nil {
		err = submission.ChooseFlink(images)
	}
	if err != nil {
		return built{}, err
	}
	b := built{flink: submission.Flink}
	flink := realFlink(t, cmp.Or(version, usualRelease), submission)
	b.Case, b.UserInputs, err = submission.Case(flink)
	b.Watches = explain.Watches(&rules.Facts{UserInputs: b.UserInputs, Setup: b.Setup, Flink: verdict.Artefact{Catalogue: flink.Catalogue}})
	for _, input := range b.Inputs {
		b.inputs = append(b.inputs, strings.TrimSpace(kindOf(input)+" "+string(input.Layer)+" "+input.Key+"="+input.Text+" "+input.Origin()))
	}
	return b, err
}

// kindOf is the kind of finding that a withheld input gets.
func kindOf(input given.Input) string {
	return map[given.Effect]string{
		given.Untested: "not-tested", given.SetAside: "not-tested", given.MayBeTheJobs: "not-tested", given.NoSetting: "ignored-line", given.FileNotRead: "ignored-file",
		given.NoOption: "unknown-key", given.NotPassedOn: "dropped", given.AfterJar: "after-jar", given.AfterLastJob: "too-late", given.OtherCluster: "wrong-side",
		given.WillRefuse: "refused",
	}[input.Withheld().Effect]
}

func reasonOf(input given.Input) string { return reports.Word(input.Withheld().Reason) }

func typed(line string) intake.Request { return intake.Request{Args: strings.Fields(line)} }

func (b built) assumed() string {
	var all strings.Builder
	for _, assumption := range b.Assumptions {
		all.WriteString(reports.Word(assumption) + "\n")
	}
	return all.String()
}

func TestCommandLines(t *testing.T) {
	files{"here.jar": ""}.lay(t)
	for line, want := range map[string]struct {
		mode          experiment.Mode
		args, program string
	}{
		"run -p 4 -c Main gone.jar --in x":                     {"standalone", "-p 4", ""},
		"run -p 4 -c Main here.jar --in x":                     {"standalone", "-p 4 -c Main", "--in x"},
		"run -j here.jar -p 4 x":                               {"standalone", "-p 4", "x"},
		"run --jobmanager=master.invalid:9 -s s3://b/p x.jar":  {"standalone", "--jobmanager=localhost:8081 -s file:///work/standin/savepoint", ""},
		"run -Dk=2 gb -p 3 x.jar":                              {"standalone", "-Dk=2 gb", ""},
		"run -py job.py -p 2":                                  {"standalone", "-p 2", ""},
		"run -m yarn-cluster -yqu etl -ys 2 x.jar":             {"yarn-per-job", "-m yarn-cluster -yqu default -ys 2", ""},
		"run -yid application_1_2 x.jar":                       {"yarn-session", "-yid " + cluster.SessionID, ""},
		"bin/flink run -D execution.target=yarn-session x.jar": {"yarn-session", "-D execution.target=yarn-session", ""},
		"standalone-job.sh start -j Main -Dk=v":                {"standalone-application", "-Dk=v", ""},
		"standalone-job.sh start -j Main --jars here.jar":      {"standalone-application", "-j Main --jars here.jar", ""},
	} {
		setup := build(t, "", typed(line)).Setup
		assert.Equal(t, want.mode, setup.Mode, line)
		assert.Equal(t, want.args, strings.Join(setup.Args, " "), line)
		assert.Equal(t, want.program, strings.Join(setup.ProgramArgs, " "), line)
		assert.Equal(t, strings.Contains(line, "here.jar"), setup.User.Jar != "", line)
	}
}

func TestTheModeWhereTheLineLeavesItOpen(t *testing.T) {
	files{"config.yaml": "execution.target: yarn-per-job\n", "left": "applicationID=a\ndynamicPropertiesString=a.b\\=1@@c.d\\=2\n"}.lay(t)
	run := strings.Fields("run x.jar")
	assert.EqualValues(t, "yarn-per-job", build(t, "", intake.Request{Args: run, Conf: "."}).Setup.Mode)
	assert.Equal(t, []string{"-t", "yarn-per-job"}, build(t, "", intake.Request{Args: run, Mode: "yarn-per-job"}).Setup.Args)

	session := build(t, "", intake.Request{Args: run, Session: "-tm 4096 -nm 'a b'"})
	assert.EqualValues(t, "yarn-session", session.Setup.Mode)
	assert.Equal(t, []string{"-tm", "4096", "-nm", "a b"}, session.Setup.User.ClusterArgs[experiment.Session])
	assert.Contains(t, session.inputs, "session taskmanager.memory.process.size=4096m --session")

	found := build(t, "", intake.Request{Args: run, Leftover: "left"})
	assert.EqualValues(t, "yarn-session", found.Setup.Mode)
	assert.Equal(t, []string{"session a.b=1 left:2", "session c.d=2 left:2"}, found.inputs)
	assert.False(t, found.Setup.Platform.Leftover)
	assert.True(t, build(t, "", intake.Request{Args: run, Conf: ".", Leftover: "left"}).Setup.Platform.Leftover)
}

func TestFilesKeepTheirBytes(t *testing.T) {
	const text = "\ufeff# über\r\nparallelism.default:   2\r\nheartbeat.timeout:5\r\nrest.address: far.invalid\r\n"
	files{"conf/flink-conf.yaml": text}.lay(t)
	b := build(t, "", intake.Request{Conf: "conf"})
	assert.Equal(t, []experiment.File{{Layer: setting.File, Name: "flink-conf.yaml", Text: strings.Replace(text, "far.invalid", "localhost", 1)}}, b.Setup.Files)
	assert.Equal(t, []string{
		"ignored-line file heartbeat.timeout= conf/flink-conf.yaml:3", "file parallelism.default=2 conf/flink-conf.yaml:2", "not-tested file rest.address=far.invalid conf/flink-conf.yaml:4",
	}, b.inputs)
	assert.Equal(t, []experiment.Watch{{Key: "heartbeat.timeout"}, {Key: "parallelism.default"}}, b.Watches)
}

func TestAFileUnderAnotherName(t *testing.T) {
	files{"prod.yaml": "parallelism.default: 2\n"}.lay(t)
	eachRelease(t, func(t *testing.T, version string) {
		assert.Equal(t, "config.yaml", build(t, version, intake.Request{Conf: "prod.yaml"}).Setup.Files[0].Name)
	})
}

func TestScripts(t *testing.T) {
	files{"jobs/here.jar": "", "jobs/submit.sh": `P=3
export FLINK_ENV_JAVA_OPTS="-Xss2m -javaagent:/opt/a.jar" STAGE=prod JAVA_HOME=/opt/java
yarn-session.sh -s 6
flink run -p $P -Dpipeline.name=$(date) $MORE here.jar
flink run -p 9 other.jar
`}.lay(t)
	_, err := intake.Read(intake.Request{Script: "jobs/submit.sh"})
	require.ErrorContains(t, err, "--command N")
	require.ErrorContains(t, err, "2  jobs/submit.sh:5  flink run -p 9 other.jar")

	b := build(t, "", intake.Request{Script: "jobs/submit.sh", Command: 1})
	assert.EqualValues(t, "yarn-session", b.Setup.Mode)
	assert.Equal(t, []string{"-p", "3", "-Dpipeline.name=flinklab-unknown"}, b.Setup.Args)
	assert.Equal(t, "here.jar", filepath.Base(b.Setup.User.Jar))
	assert.Equal(t, []string{"FLINK_ENV_JAVA_OPTS=-Xss2m -javaagent:/opt/a.jar", "STAGE=prod"}, b.Setup.User.Env)
	assert.Subset(t, b.inputs, []string{
		"flag parallelism.default=3 jobs/submit.sh:1", "not-tested cli pipeline.name=$(date) jobs/submit.sh:4",
		"session taskmanager.numberOfTaskSlots=6 jobs/submit.sh:3", "env env.java.opts.all=-Xss2m -javaagent:/opt/a.jar jobs/submit.sh:2",
	})
	assert.Contains(t, b.assumed(), "--var MORE=VALUE")

	supplied := build(t, "", intake.Request{Script: "jobs/submit.sh", Command: 1, Vars: []string{"pipeline.name=x", "MORE=-Da=b"}})
	assert.Equal(t, []string{"-p", "3", "-Dpipeline.name=x", "-Da=b"}, supplied.Setup.Args)
}

func TestTheUsersInstallation(t *testing.T) {
	files{"f/bin/flink": "", "f/lib/flink-dist-1.jar": "", "f/conf/config.yaml": "parallelism.default: 7\n", "s.sh": "F=f\n$F/bin/flink run x.jar\n"}.lay(t)
	home, err := filepath.Abs("f")
	require.NoError(t, err)
	run := strings.Fields("run x.jar")
	for _, request := range []intake.Request{
		{Script: "s.sh"}, {Conf: "f/conf"}, {Conf: "f/conf/config.yaml"}, {Args: run, Environment: []string{"FLINK_HOME=" + home}},
	} {
		b := build(t, "", request)
		assert.Equal(t, home, b.flink)
		assert.Equal(t, []string{"file parallelism.default=7 f/conf/config.yaml:1"}, b.inputs)
	}
	assert.Equal(t, "2.3.0", build(t, "", intake.Request{Conf: "f/conf", Flink: "2.3.0"}).flink)

	without := build(t, "", intake.Request{Args: run})
	assert.Empty(t, without.flink)
	assert.Equal(t, setting.Stock, without.Setup.Values[0].Layer)
	assert.Contains(t, without.assumed(), "the release's own is used")
}

func TestTheJobThatStandsIn(t *testing.T) {
	for line, job := range map[string]experiment.TestJob{
		"run x.jar":                           experiment.StreamJob,
		"run -Dtable.exec.state.ttl=1h x.jar": experiment.SQLJob,
		"run -Dtable.exec.state.ttl=1h -Dexecution.runtime-mode=BATCH x.jar": experiment.StreamJob,
	} {
		request := typed(line)
		request.Code = []string{"parallelism.default=3"}
		b := build(t, "", request)
		assert.Equal(t, job, b.Setup.TestJob, line)
		assert.Len(t, b.Setup.ToGive(setting.Code), 1)
		assert.Contains(t, reports.Word(b.JobNotRun), "x.jar is not at hand")
	}
}

func TestOnlyAllocationRulesComeFromHadoop(t *testing.T) {
	files{"h/yarn-site.xml": `<configuration><property><name>yarn.resourcemanager.hostname</name><value>far.invalid</value></property>
<property><name>yarn.scheduler.minimum-allocation-mb</name><value> 512 </value></property></configuration>`}.lay(t)
	request := typed("run -t yarn-per-job x.jar")
	request.HadoopConf = "h"
	assert.Equal(t, map[string]string{
		"yarn.scheduler.minimum-allocation-mb": "512", "yarn.scheduler.maximum-allocation-mb": "8192", "yarn.scheduler.maximum-allocation-vcores": "4",
	}, build(t, "", request).Setup.Platform.Site)
}

func TestBadInputIsRefusedWithoutAFlink(t *testing.T) {
	files{"here.jar": "", "text.jar": "no zip", "none.sh": "echo\n", "class.sh": "flink run -c $C here.jar\n", "empty/x": ""}.lay(t)
	run := strings.Fields("run here.jar")
	for want, request := range map[string]intake.Request{
		"there is no input":              {},
		"submits to no cluster":          typed("run -t local x.jar"),
		"must be run or run-application": typed("list"),
		"absent.sql":                     typed("sql-client.sh -f absent.sql"),
		"contradicts":                    {Args: strings.Fields("run -t remote x.jar"), Mode: "yarn-session"},
		"--session does not fit":         {Args: strings.Fields("run -t yarn-per-job x.jar"), Session: "-s 2"},
		"either --script or":             {Args: run, Script: "none.sh"},
		"calls none of Flink's scripts":  {Script: "none.sh"},
		"--var C=VALUE":                  {Script: "class.sh"},
		"there is no --command 2":        {Script: "class.sh", Command: 2},
		"holds neither config.yaml":      {Conf: "empty"},
		"but here.jar is":                {Args: run, Code: []string{"a=b"}},
		"text.jar is not a jar":          {Args: run, Libs: []string{"text.jar"}},
		"does not use YARN":              {Args: strings.Fields("run -t remote x.jar"), HadoopConf: "empty"},
		"holds neither yarn-site.xml":    {Args: run, HadoopConf: "empty"},
	} {
		_, err := intake.Read(request)
		assert.ErrorContains(t, err, want)
	}
}
