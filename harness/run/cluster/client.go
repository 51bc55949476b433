package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"flinklab/harness/codec/sqlfile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/sandbox"
	"flinklab/jobs"
)

const (
	sqlScript = specDir + "/script.sql"
	// localRESTPort is where the cluster of createLocalEnvironment is told to listen.
	localRESTPort = "8081"
	jobNameKey    = "pipeline.name"
	// InImage starts the address of a file that a pod has in its image.
	InImage = experiment.InImage
)

// AddClient submits the job through bin/flink, or through the SQL client for the layer set.
// The target is empty where the client is to find the cluster by itself. Aim goes with the target.
func (r *Recipe) AddClient(action, target string, aim ...string) {
	setup := r.Setup
	switch {
	case setup.Platform.NoTarget || target == "":
		aim = nil
	case r.job.SQLClient:
		aim = append([]string{"-Dexecution.target=" + target}, aim...)
	default:
		aim = append([]string{"-t", target}, aim...)
	}
	args := slices.Concat(aim, r.JobArgs())
	var client Step
	if r.job.SQLClient {
		if r.job.Scripted {
			args = append(args, "-f", sqlScript)
		}
		client = r.Step(experiment.Client, "sql-client.sh", append(args, setup.Args...)...)
		if r.Kit.FetchedGateway() {
			client.Env = append(client.Env, "FLINK_OPT_DIR="+ownOptDir)
		}
	} else {
		for _, value := range setup.Delivered(experiment.AsFlag) {
			flag, _ := cmdline.FlagFor(value.Key)
			args = append(args, flag, value.Text)
		}
		var program []string
		if !r.job.NamedInArgs {
			program = []string{OwnJar}
		}
		if class, jobArgs := r.TestJob(); class != "" {
			// The class goes first: Flink takes all that follows an option it does not know for the jar and its arguments.
			args, program = append([]string{"-c", class}, args...), []string{kit.JobJar, jobArgs}
		}
		if len(program) > 0 && setup.Mode.Spec().MainRunsInImage() {
			program[0] = InImage + program[0]
		}
		client = r.Step(experiment.Client, "flink", slices.Concat([]string{cmp.Or(setup.Action, action)}, args, setup.Args, program, setup.ProgramArgs)...)
	}
	r.Job.Steps = append(r.Job.Steps, client)
}

// AddPlainJava runs the job's main method as an IDE does. Under bin/flink, Flink refuses a remote or a local environment.
func (r *Recipe) AddPlainJava() {
	log := "flink-root-client-localhost.log"
	if r.Setup.Environment == "local" {
		log = path.Base(evidence.JobManagerLog)
	}
	client := r.Step(experiment.Client, "")
	class, _ := r.TestJob()
	client.Env = append(client.Env, "LOG4J_CONFIGURATION_FILE="+clientConf+"/log4j-cli.properties")
	client.Args = slices.Concat(
		[]string{JavaHome + "/bin/java", "-Dlog.file=" + jobDir + "/logs/" + log, "-cp", kit.FlinkHome + "/lib/*:" + kit.JobJar, class, specDir},
		r.Setup.ProgramArgs)
	r.Job.Steps = append(r.Job.Steps, client)
}

// TestJob gives the main class of the test job and its one argument. The class is empty where the job is the user's.
func (r *Recipe) TestJob() (class, arg string) {
	switch {
	case !r.job.Scripted:
		return "", ""
	case r.Setup.TestJob == experiment.SQLJob:
		return jobs.SQLClass, specDir
	}
	return jobs.StreamClass, specDir
}

// addJobFiles writes what the job is to set in code.
func (r *Recipe) addJobFiles() {
	setup := r.Setup
	add := func(name, text string) {
		r.Job.Files = append(r.Job.Files, sandbox.File{Path: name, Content: []byte(text)})
	}
	for _, name := range slices.Sorted(maps.Keys(r.job.Extra)) {
		add(name, r.job.Extra[name])
	}
	hint := ""
	for _, value := range setup.ToGive(setting.Hint) {
		hint = value.Text
	}
	switch {
	case !r.job.Scripted:
	case r.job.SQLClient:
		add(sqlScript, r.sqlScript(hint))
	default:
		add(specDir+"/"+jobs.SpecFile, r.spec(hint))
	}
}

func (r *Recipe) spec(hint string) string {
	var spec jobs.Spec
	if !r.named[jobNameKey] {
		spec.Set("name", jobs.Name)
	}
	for _, value := range r.Setup.ToGive(setting.Code, setting.Setter, setting.Operator, setting.Table) {
		spec.Set(string(value.Layer)+"/"+value.Key, value.Text)
	}
	if r.Setup.TestJob == experiment.SQLJob {
		spec.SetSQL(hint)
	}
	if r.Setup.Exercise != "" {
		spec.SetExercise(string(r.Setup.Exercise))
	}
	switch r.Setup.Environment {
	case "remote":
		spec.Set("rest-port", RESTPort)
		spec.Set("jar", kit.JobJar)
	case "local":
		if !r.named["rest.bind-port"] {
			spec.Set("code/rest.bind-port", localRESTPort)
		}
	}
	spec.Set("environment", r.Setup.Environment)
	for _, key := range slices.Sorted(maps.Keys(r.named)) {
		spec.Set("declare/"+key, "")
	}
	return spec.String()
}

func (r *Recipe) sqlScript(hint string) string {
	var statements []string
	for _, value := range r.Setup.Delivered(experiment.InSQLClient) {
		statements = append(statements, "SET "+sqlfile.Quote(value.Key)+" = "+sqlfile.Quote(value.Text))
	}
	plan := sqlfile.Quote(jobDir + "/" + evidence.Plan)
	statements = slices.Concat(statements, jobs.Tables, []string{"COMPILE PLAN " + plan + " FOR " + jobs.Insert(hint), "EXECUTE PLAN " + plan})
	return strings.Join(statements, ";\n") + ";\n"
}
