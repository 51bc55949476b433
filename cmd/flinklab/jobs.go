package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/flow/explainer"
	"flinklab/harness/flow/repository"
	"flinklab/harness/flow/saved"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/intake"
	"flinklab/harness/input/project"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

func (f *inputFlags) addEnv(c *cobra.Command) {
	c.Flags().StringVar(&f.env, "env", "", "of the jobs that are found, take those of this `environment`")
}

// names gives the arguments as the paths or the names of jobs, unless the call names its inputs itself.
func (f *inputFlags) names(c *cobra.Command, args []string) (names []string, areNames bool, err error) {
	hasInputs := func() bool {
		return slices.ContainsFunc([]string{"file", "conf", "cluster-conf", "script", "request"}, c.Flags().Changed)
	}
	if hasInputs() || len(args) > 0 && (c.ArgsLenAtDash() == 0 || isCommand(args)) {
		if f.env != "" {
			return nil, false, badinput.Errorf("--env chooses among the jobs that are found, so it does not go with inputs that you name")
		}
		return nil, false, nil
	}
	// The words of bin/flink end flinklab's own flags. Names do not.
	c.Flags().SetInterspersed(true)
	if err := cmp.Or(c.Flags().Parse(args), refuseRepeats(c)); err != nil {
		return nil, false, badinput.Wrap(c.FlagErrorFunc()(c, err))
	}
	if hasInputs() {
		return nil, false, badinput.Errorf("give either paths and names, or --conf, --script and -f")
	}
	return c.Flags().Args(), true, nil
}

// isCommand reports whether some arguments are those of one of Flink's scripts. A folder may be called flink or run.
func isCommand(args []string) bool {
	info, err := os.Stat(args[0])
	_, isProgram := cmdline.ProgramOf(args[0])
	return (err != nil || !info.IsDir()) && (isProgram || args[0] == "run" || args[0] == "run-application") && len(args) > 1
}

// find gives the jobs below some paths that have one of the names.
func (f *inputFlags) find(c *cobra.Command, paths, names []string) (jobs repository.Jobs, err error) {
	if jobs.Options, err = f.options(c, nil); err != nil {
		return jobs, err
	}
	for _, flag := range []string{"command", "session", "hadoop-conf", "yarn-properties", "include", "python", "code", "mode"} {
		if c.Flags().Changed(flag) {
			return jobs, badinput.Errorf("--%s is for one job: give it with --conf, --script or -f, or list the job in %s", flag, project.FileName)
		}
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if jobs.Project, err = project.Find(f.request.Vars, paths...); err == nil {
		err = jobs.RequireJobs()
	}
	if err == nil {
		err = jobs.Has(names, f.env)
	}
	if err != nil {
		return jobs, badinput.Wrap(err)
	}
	if slices.ContainsFunc(paths, func(path string) bool { return intake.IsWithin(path, jobs.Root) }) {
		jobs.All, jobs.IsWhole = jobs.Jobs, len(names) == 0 && f.env == ""
	}
	jobs.Jobs = jobs.Select(names, f.env)
	if jar := f.request.Jar; jar != "" && len(jobs.Jobs) > 1 {
		return jobs, badinput.Errorf("--jar is for one job, and here are %d; %s has a jar for each", len(jobs.Jobs), project.FileName)
	} else if jar != "" {
		jobs.Jobs[0].Request.Jar = jar
	}
	if len(names) > 0 {
		jobs.Unread = nil
	}
	return jobs, nil
}

// named gives the job that the flags name, or one for each --script.
func (f *inputFlags) named(c *cobra.Command, args []string) (jobs repository.Jobs, err error) {
	scripts := append(f.scripts, "")[:max(len(f.scripts), 1)]
	f.scripts = nil
	jobs.Options, err = f.options(c, args)
	for _, script := range scripts {
		job := project.Job{Name: script, Request: jobs.Options.Request}
		job.Request.Script, job.Request.Libs = script, nil
		job.Listing, _ = intake.List(job.Request) // The command says what is wrong with it.
		jobs.Jobs = append(jobs.Jobs, job)
	}
	return jobs, err
}

// selected gives the jobs that explain and upgrade are to run.
func (f *inputFlags) selected(c *cobra.Command, args []string) (repository.Jobs, error) {
	names, areNames, err := f.names(c, args)
	switch {
	case err != nil:
		return repository.Jobs{}, err
	case len(f.scripts) > 1:
		return repository.Jobs{}, badinput.Errorf("%s takes one --script; with none, it takes the names of jobs", c.Name())
	case areNames:
		return f.find(c, []string{project.Root(".")}, names)
	}
	return f.named(c, args)
}

// answer runs a command's flow for each job. Of several, each has its evidence in a folder of its own.
// There is a report whenever there is something to show, also beside an error.
func (f *inputFlags) answer(c *cobra.Command, kind reports.Kind, jobs repository.Jobs, run func(*explainer.Explainer, *lab.Lab) (reports.Report, error)) (report reports.Report, err error) {
	err = f.with(c.Context(), func(l *lab.Lab) error {
		if len(jobs.Jobs) == 1 {
			flow, err := explainer.Read(jobs.OptionsOf(jobs.Jobs[0]))
			if err == nil {
				report, err = run(flow, l)
			}
			return err
		}
		out, err := evidence.Create(f.Out)
		if err != nil {
			return err
		}
		report, err = jobs.Each(c.Context(), kind, out, func(name string, flow *explainer.Explainer) (reports.Report, error) {
			l.Note("Running " + name)
			l.Secrets().NextJob()
			own, err := run(flow, l.Another(filepath.Join(out, repository.FolderOf(name))))
			if err == nil {
				err = saved.Write(own.Root, nil, own)
			}
			return own, err
		})
		return err
	})
	return report, err
}
