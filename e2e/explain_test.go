package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/reports"
)

const smallCluster = `jobmanager.memory.process.size: 1g
taskmanager.memory.process.size: 2g
taskmanager.numberOfTaskSlots: 4
parallelism.default: 2
`

// explained is an explanation, by key.
type explained struct {
	reports.Report
	outcome
	winners  map[string]string // "value layer origin"
	findings []string          // "kind key origin"
}

// explain runs the command with its evidence in the folder "out", and requires an exit code.
func explain(t *testing.T, dir string, code int, args ...string) explained {
	t.Helper()
	result := flinklab(t, dir, withDefaults("explain", args, "--runtime", "local", "--out", "out", "--format", "json")...)
	e := explained{Report: result.exits(t, code).report(t), outcome: result, winners: map[string]string{}}
	for _, s := range e.Runs[0].Settings {
		for _, layer := range s.Layers {
			if layer.Won {
				e.winners[s.Key] = fmt.Sprintf("%s %s %s", s.Value, s.Winner, layer.Origin)
			}
		}
	}
	for _, f := range e.Findings {
		if f.Kind != "closed-modules" || f.Severity == verdict.Problem { // No small file of these tests has the release's --add-opens.
			e.findings = append(e.findings, strings.Join(strings.Fields(f.Kind+" "+f.Key+" "+f.Origin), " "))
		}
	}
	return e
}

func (e explained) message(kind string) string {
	for _, f := range e.Findings {
		if f.Kind == kind {
			return f.Message
		}
	}
	return ""
}

func (e explained) keepsSecret(t *testing.T, dir, secret string) {
	t.Helper()
	assert.NotContains(t, e.stdout+e.stderr, secret)
	out := os.DirFS(filepath.Join(dir, "out"))
	require.NoError(t, fs.WalkDir(out, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(out, name)
		at := strings.Index(string(content), secret)
		assert.Negative(t, at, "%s holds the secret: %s", name, content[max(0, at-80):at+1])
		return err
	}))
}

// buildJob compiles shop.Billing into job.jar. The body of its main method starts on line 10.
func buildJob(t *testing.T, dir, body string) {
	t.Helper()
	write(t, dir, "Billing.java", `package shop;
import org.apache.flink.api.common.restartstrategy.RestartStrategies;
import org.apache.flink.configuration.*;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

public class Billing {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
`+body+"\n  }\n}\n")
	compileJob(t, dir, "Billing.java")
}

func productionInputs(t *testing.T) (dir string, args []string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/production")))
	return dir, []string{"--conf", "conf", "--script", "deploy.sh"}
}

func TestExplainProduction(t *testing.T) {
	dir, args := productionInputs(t)
	e := explain(t, dir, 1, append(args, "--strict", "--save", "out/saved.yaml")...)

	assert.Subset(t, e.winners, map[string]string{
		"taskmanager.memory.process.size":  "200000m cli deploy.sh:4",
		"parallelism.default":              "48 flag deploy.sh:9",
		"taskmanager.numberOfTaskSlots":    "12 file conf/config.yaml:10",
		"execution.checkpointing.interval": "2min file conf/config.yaml:18",
		"table.exec.state.ttl":             "86400 file conf/config.yaml:20",
		"heartbeat.interval":               "7000 cli deploy.sh:13",
	})
	assert.ElementsMatch(t, []string{
		"overridden taskmanager.memory.process.size conf/config.yaml:9", "overridden parallelism.default conf/config.yaml:11",
		"overridden parallelism.default deploy.sh:10", "dropped taskmanager.numberOfTaskSlots deploy.sh:9",
		"after-jar execution.checkpointing.interval deploy.sh:15", "unknown-key execution.checkpointing.min-puase conf/config.yaml:19",
		"old-name state.backend conf/config.yaml:16", "bare-number table.exec.state.ttl conf/config.yaml:20",
		"rounded taskmanager.memory.process.size deploy.sh:4", "not-exercised taskmanager.debug.memory.log conf/config.yaml:21",
		"not-tested jobmanager.rpc.address conf/config.yaml:3",
		"not-tested high-availability.zookeeper.quorum conf/config.yaml:14", "not-tested high-availability.storageDir conf/config.yaml:15",
		"not-tested state.checkpoints.dir conf/config.yaml:17", "not-tested s3.secret-key conf/config.yaml:22",
		"not-tested yarn.application.name deploy.sh:12", "unknown-key billing.db.password deploy.sh:5",
		"no-file-system state.checkpoints.dir conf/config.yaml:17",
	}, e.findings)
	e.keepsSecret(t, dir, "made-up-")

	again := flinklab(t, dir, "report", "out", "--format", "json").exits(t, 0)
	assert.JSONEq(t, e.stdout, again.stdout)
	flinklab(t, dir, "lint", "out/saved.yaml").exits(t, 0)
}

const sizingCode = `    conf.setString("parallelism.default", "3");
    conf.set(TaskManagerOptions.TOTAL_PROCESS_MEMORY, MemorySize.parse("3072m"));
    conf.setString("s3.secret-key", "made-up-in-jar"); conf.setString("store.connection-string", "made-up-1\nmade-up-2"); conf.setString("my.header", "Bearer made-up-3abcdefgh");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(conf);
    env.setStateBackend(new org.apache.flink.contrib.streaming.state.EmbeddedRocksDBStateBackend());
    env.enableCheckpointing(61000);
    env.getCheckpointConfig().setCheckpointStorage("hdfs://etl:made-up-in-url@names.invalid/checkpoints");
    env.setRestartStrategy(RestartStrategies.fixedDelayRestart(7, 1000));
    env.getConfig().setGlobalJobParameters(org.apache.flink.api.java.utils.ParameterTool.fromArgs(new String[] {"--db", "jdbc:x://h/d?password=made-up-in-map"}));
    env.fromSequence(0, 9).map(n -> n + 1).setParallelism(4).rebalance().print();
    env.execute(args[1]);`

func TestExplainAJar(t *testing.T) {
	dir := t.TempDir()
	buildJob(t, dir, sizingCode)
	write(t, dir, "config.yaml", smallCluster+"state.backend.type: hashmap\n")
	e := explain(t, dir, 0, "--conf", ".", "--", "run-application", "-t", "yarn-application", "-p", "5", "-c", "shop.Billing", "job.jar", "--name", "bills")

	assert.Subset(t, e.winners, map[string]string{
		"parallelism.default":                   "3 code Billing.java:10",
		"taskmanager.memory.process.size":       "2g file config.yaml:2",
		"state.backend.type":                    "EmbeddedRocksDBStateBackend setter Billing.java:14",
		"execution.checkpointing.interval":      "61 s setter Billing.java:15",
		"restart-strategy.fixed-delay.attempts": "7 setter Billing.java:17",
		"pipeline.name":                         "flinklab-hidden-1 setter Billing.java:20", // an argument stays hidden as the job's name
	})
	assert.Subset(t, e.findings, []string{
		"too-late taskmanager.memory.process.size Billing.java:11", "overridden parallelism.default command line",
		"overridden state.backend.type config.yaml:5", "not-tested state.checkpoints.dir Billing.java:16",
	})
	assert.NotContains(t, e.findings, "overridden parallelism.default Billing.java:19", "its operator has that parallelism")
	e.keepsSecret(t, dir, "made-up-")
}

func TestExplainHidesWhatAPerJobClusterRepeats(t *testing.T) {
	inCI(t)
	dir := t.TempDir()
	buildJob(t, dir, sizingCode)
	write(t, dir, "config.yaml", smallCluster)
	e := explain(t, dir, 0, "--conf", ".", "--", "run", "-d", "-t", "yarn-per-job", "-c", "shop.Billing", "job.jar", "--name", "bills")
	assert.Contains(t, e.winners["taskmanager.memory.process.size"], "code Billing.java:11")
	e.keepsSecret(t, dir, "made-up-")
}

func TestExplainRefusesBadInputBeforeFetching(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "config.yaml", smallCluster)
	for want, args := range map[string][]string{
		"this command submits to no cluster": {"--", "run", "-t", "local", "job.jar"},
		"go after --":                        {"-Ds3.secret-key=made-up-4242", "job.jar"},
		"must be run or":                     {"--", "-Ds3.secret-key=made-up-4242", "job.jar"},
		"overwrites no file":                 {"--save", "config.yaml"},
		"--code takes KEY":                   {"--code", "made-up-4242"},
		"takes one --flink":                  {"--flink", "0.0.2"},
		"no such file or dir":                {"--script", "absent.sh"},
	} {
		result := flinklab(t, dir, append([]string{"explain", "--flink", "0.0.1", "--offline", "--conf", "."}, args...)...).exits(t, 2)
		assert.Contains(t, result.stderr, want)
		assert.NotContains(t, result.stderr, "made-up")
	}
}

func TestExplainMistakes(t *testing.T) {
	slow(t)
	t.Run("a file from Windows and a miscased key", func(t *testing.T) {
		dir := t.TempDir()
		write(t, dir, "config.yaml", "\ufeff"+strings.ReplaceAll(smallCluster, "\n", "\r\n"))
		e := explain(t, dir, 0, "--conf", ".", "--", "run", "-Dpipeline.Name=x", "job.jar")
		assert.Equal(t, []string{"unknown-key pipeline.Name command line"}, e.findings)
		assert.Contains(t, e.message("unknown-key"), "case-sensitive; the nearest is pipeline.name")
		assert.Subset(t, e.winners, map[string]string{"jobmanager.memory.process.size": "1g file config.yaml:1", "parallelism.default": "2 file config.yaml:4"})
	})
	for _, c := range []struct {
		name, file, refusal string
		args, findings      []string
	}{
		{"memory in bytes", strings.Replace(smallCluster, "2g", "2048", 1), "2.000kb", []string{"run", "job.jar"},
			[]string{"bare-number taskmanager.memory.process.size config.yaml:2"}},
		{"an unquoted unit", smallCluster, "JAR file does not exist: gb", []string{"run", "-Dtaskmanager.memory.process.size=2", "gb", "-p", "3", "job.jar"},
			[]string{"bad-value taskmanager.memory.process.size command line", "after-jar parallelism.default command line"}},
		{"a key twice", smallCluster + "parallelism.default: 3\n", "found duplicate key", []string{"run", "job.jar"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, "config.yaml", c.file)
			e := explain(t, dir, 0, append([]string{"--conf", ".", "--save", "saved.yaml", "--"}, c.args...)...)
			assert.Contains(t, e.message(verdict.Refused), c.refusal)
			assert.Subset(t, e.findings, c.findings)
		})
	}
}

func TestExplainSessions(t *testing.T) {
	slow(t)
	t.Run("standalone", func(t *testing.T) {
		dir := t.TempDir()
		write(t, dir, "cluster/flink-conf.yaml", smallCluster+"pipeline.max-parallelism: 77\nrest.port: 9999\nheartbeat.timeout:61000\nyarn.containers.vcores: 3\n")
		write(t, dir, "client/flink-conf.yaml", "heartbeat.interval: 7000\nexecution.checkpointing.timeout: 10min\npipeline.name: a\nyarn.tags: x\n")
		e := explain(t, dir, 0, "--conf", "client", "--cluster-conf", "cluster", "--session", "-Dtaskmanager.numberOfTaskSlots=6", "--code", "heartbeat.timeout=62000",
			"--", "run", "-m", "master.invalid:9999", "-Dtaskmanager.memory.process.size=1g", "-Dpipeline.name=a", "job.jar")
		assert.Equal(t, "6 session --session", e.winners["taskmanager.numberOfTaskSlots"])
		assert.Equal(t, "10min client-file client/flink-conf.yaml:2", e.winners["execution.checkpointing.timeout"])
		assert.Contains(t, e.winners["pipeline.name"], "a tie")
		assert.Subset(t, e.findings, []string{
			"wrong-side parallelism.default cluster/flink-conf.yaml:4", "wrong-side pipeline.max-parallelism cluster/flink-conf.yaml:5",
			"wrong-side heartbeat.interval client/flink-conf.yaml:1", "ignored-line heartbeat.timeout cluster/flink-conf.yaml:7",
			"too-late taskmanager.memory.process.size command line", "too-late heartbeat.timeout --code",
			"never-read yarn.tags client/flink-conf.yaml:4", "never-read yarn.containers.vcores cluster/flink-conf.yaml:8",
		})
	})
	t.Run("YARN", func(t *testing.T) {
		dir := t.TempDir()
		write(t, dir, "config.yaml", smallCluster)
		write(t, dir, "hadoop/yarn-site.xml", "<configuration><property><name>yarn.scheduler.minimum-allocation-mb</name><value>512</value></property></configuration>")
		write(t, dir, "start.sh", "export FLINK_ENV_JAVA_OPTS_TM=-Dregion=north\nyarn-session.sh -d -tm 2100 -Dparallelism.default=3\nflink run -Dtaskmanager.numberOfTaskSlots=1 job.jar\n")
		e := explain(t, dir, 0, "--conf", ".", "--script", "start.sh", "--hadoop-conf", "hadoop")
		assert.Subset(t, e.winners, map[string]string{"taskmanager.memory.process.size": "2100m session start.sh:2", "parallelism.default": "3 session start.sh:2"})
		assert.Contains(t, e.findings, "too-late taskmanager.numberOfTaskSlots start.sh:3")
		assert.Contains(t, e.message("rounded"), "up to 2560m")
	})
	t.Run("left behind", func(t *testing.T) {
		dir := t.TempDir()
		write(t, dir, "config.yaml", smallCluster)
		write(t, dir, "left", "applicationID=application_1_0001\ndynamicPropertiesString=parallelism.default\\=3\n")
		e := explain(t, dir, 0, "--conf", ".", "--yarn-properties", "left", "--", "run-application", "-t", "yarn-application", "job.jar")
		assert.Equal(t, "2 file config.yaml:4", e.winners["parallelism.default"])
		assert.Equal(t, []string{"dropped parallelism.default left:2"}, e.findings)
	})
}

func TestExplainSQLClient(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	write(t, dir, "config.yaml", smallCluster)
	write(t, dir, "init.sql", "SET 'table.exec.state.ttl' = '2h';\nCREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '4');\n")
	write(t, dir, "job.sql", `SET 'parallelism.default' = '3';
SET 'pipeline.max-parallelism' = '66';
RESET 'pipeline.max-parallelism';
CREATE TABLE b (n INT, m BIGINT) WITH ('connector' = 'blackhole');
CREATE TABLE c (n INT) WITH ('connector' = 'jdbc', 'password' = 'made-up-in-sql');
INSERT INTO b SELECT n, COUNT(*) FROM a GROUP BY n;
SET 'pipeline.name' = 'late';
`)
	e := explain(t, dir, 0, "--flink", "2.3.0", "--conf", ".", "--save", "out/saved.yaml", "--", "sql-client.sh", "-Dparallelism.default=4", "-i", "init.sql", "-f", "job.sql")
	assert.Subset(t, e.winners, map[string]string{"parallelism.default": "3 set job.sql:1", "table.exec.state.ttl": "2h set init.sql:1"})
	assert.ElementsMatch(t, []string{
		"overridden parallelism.default config.yaml:4", "overridden parallelism.default command line",
		"overridden pipeline.max-parallelism job.sql:2", "too-late pipeline.name job.sql:7",
		"taken connector init.sql:2", "taken rows-per-second init.sql:2", "taken connector job.sql:4", "not-tested connector job.sql:5", "not-tested password job.sql:5",
	}, e.findings)
	e.keepsSecret(t, dir, "made-up-")
}

func TestExplainAJobThatCannotReachItsSource(t *testing.T) {
	slow(t)
	built := t.TempDir()
	// The first source fails in its task, and the second in the JobManager, before any task starts, as Kafka's does.
	buildJob(t, built, `    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(conf);
    env.setParallelism(3);
    (args.length == 0 ? env.socketTextStream("localhost", 9092) : env.fromSource(
        FileSource.forRecordStreamFormat(new org.apache.flink.connector.file.src.reader.TextLineInputFormat(), new org.apache.flink.core.fs.Path(args[0])).build(),
        org.apache.flink.api.common.eventtime.WatermarkStrategy.noWatermarks(), "files")).rebalance().print();
    env.execute();`)
	jar := filepath.Join(built, "job.jar")
	for name, args := range map[string][]string{
		"standalone":             {"--", "run", "-c", "shop.Billing", jar},
		"yarn-application":       {"--lib", jar, "--", "run-application", "-t", "yarn-application", "-c", "shop.Billing", jar, "s3://bucket/in"},
		"yarn-per-job":           {"--", "run", "-m", "yarn-cluster", "-c", "shop.Billing", jar, "s3://bucket/in"},
		"standalone-application": {"--jar", jar, "--", "standalone-job.sh", "start", "--job-classname", "shop.Billing"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, "config.yaml", smallCluster)
			e := explain(t, dir, 0, append([]string{"--conf", ".", "--timeout", "60s"}, args...)...)
			assert.Equal(t, "3 setter Billing.java:11", e.winners["parallelism.default"])
			assert.Contains(t, e.findings, "overridden parallelism.default config.yaml:4")
		})
	}
}

func TestExplainSavesAScenarioThatPasses(t *testing.T) {
	inCI(t)
	production, args := productionInputs(t)
	explain(t, production, 0, append(args, "--save", "production.yaml")...)
	jar := t.TempDir()
	buildJob(t, jar, sizingCode)
	write(t, jar, "config.yaml", smallCluster)
	explain(t, jar, 0, "--conf", ".", "--save", "jar.yaml", "--", "run", "-c", "shop.Billing", "job.jar", "--name", "bills")

	rerun := flinklab(t, jar, "run", "jar.yaml", filepath.Join(production, "production.yaml"), "--runtime", "local", "--format", "json").exits(t, 0)
	assert.Subset(t, verdicts(rerun.report(t).Runs), map[string]string{
		"production/1.19.3/yarn-application parallelism.default":  "pass flag 48",
		"production/1.19.3/yarn-application table.exec.state.ttl": "pass file 86400",
		"jar/1.19.3/standalone parallelism.default":               "pass code 3",
		"jar/1.19.3/standalone execution.checkpointing.interval":  "pass setter 61000",
	})
}
