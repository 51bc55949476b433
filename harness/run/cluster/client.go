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

// AddClient hands the job to the setup's submitter.
// The target is empty where the client is to find the cluster by itself. Aim goes with the target.
func (r *Recipe) AddClient(action, target string, aim ...string) {
	submitter := r.Setup.Submitter()
	switch {
	case r.Setup.Platform.NoTarget || target == "":
		aim = nil
	case submitter.RunsSQL:
		aim = append([]string{"-Dexecution.target=" + target}, aim...)
	default:
		aim = append([]string{"-t", target}, aim...)
	}
	args := slices.Concat(aim, r.JobArgs())
	var step Step
	switch submitter {
	case experiment.REST:
		step = r.requestStep()
	case experiment.Gateway:
		step = r.gatewayStep(args)
	case experiment.SQLClient:
		if r.job.Scripted {
			r.addFile(sqlScript, strings.Join(r.statements(), ";\n")+";\n")
			args = append(args, "-f", sqlScript)
		}
		step = r.sqlStep("sql-client.sh", args)
	default:
		step = r.flinkStep(action, args)
	}
	r.Job.Steps = append(r.Job.Steps, step)
}

func (r *Recipe) sqlStep(script string, args []string) Step {
	step := r.Step(experiment.Client, script, append(args, r.Setup.Args...)...)
	if r.Kit.FetchedGateway() {
		step.Env = append(step.Env, "FLINK_OPT_DIR="+ownOptDir)
	}
	return step
}

func (r *Recipe) flinkStep(action string, args []string) Step {
	setup := r.Setup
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
	return r.Step(experiment.Client, "flink", slices.Concat([]string{cmp.Or(setup.Action, action)}, args, setup.Args, program, setup.ProgramArgs)...)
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

func (r *Recipe) addFile(name, text string) {
	r.Job.Files = append(r.Job.Files, sandbox.File{Path: name, Content: []byte(text)})
}

// addJobFiles writes what the job is to set in code.
func (r *Recipe) addJobFiles() {
	for _, name := range slices.Sorted(maps.Keys(r.job.Extra)) {
		r.addFile(name, r.job.Extra[name])
	}
	if r.job.Scripted && !r.Setup.Submitter().RunsSQL {
		r.addFile(specDir+"/"+jobs.SpecFile, r.spec())
	}
}

func (r *Recipe) hint() (text string) {
	for _, value := range r.Setup.ToGive(setting.Hint) {
		text = value.Text
	}
	return text
}

func (r *Recipe) spec() string {
	var spec jobs.Spec
	if !r.named[jobNameKey] {
		spec.Set("name", jobs.Name)
	}
	for _, value := range r.Setup.ToGive(setting.Code, setting.Setter, setting.Operator, setting.Table) {
		spec.Set(string(value.Layer)+"/"+value.Key, value.Text)
	}
	if r.Setup.TestJob == experiment.SQLJob {
		spec.SetSQL(r.hint())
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

// statements are the test job in SQL.
func (r *Recipe) statements() (statements []string) {
	for _, value := range r.Setup.Delivered(experiment.InSQLClient) {
		statements = append(statements, "SET "+sqlfile.Quote(value.Key)+" = "+sqlfile.Quote(value.Text))
	}
	plan := sqlfile.Quote(jobDir + "/" + evidence.Plan)
	return slices.Concat(statements, jobs.Tables, []string{"COMPILE PLAN " + plan + " FOR " + jobs.Insert(r.hint()), "EXECUTE PLAN " + plan})
}
