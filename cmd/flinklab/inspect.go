package main

import (
	"os"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/flow/inspector"
	"flinklab/harness/flow/saved"
	"flinklab/harness/run/rest"
)

type inspectFlags struct {
	inputFlags
	output  outputFlags
	inspect inspector.Options
}

func inspectCommand() *cobra.Command {
	var f inspectFlags
	c := &cobra.Command{
		Use:   "inspect URL [--conf DIR] [--script FILE | -f FILE | -- ARGS] [--expect KEY=VALUE]...",
		Short: "Say what is in force in a running cluster, and where that differs from what you meant",
		Long: "Say what is in force for each job and TaskManager of a running cluster, and where that differs from what the cluster\n" +
			"declares, from your files, or from --expect. URL is the address of Flink's web page. Only GET is sent, and only there.\n" +
			"Credentials come from " + rest.TokenVariable + ", or from " + rest.UserVariable + " and " + rest.PasswordVariable + ".",
		Example: `  flinklab inspect http://localhost:8081
  flinklab inspect https://ingress.example.com/orders --conf conf/ --script submit.sh
  flinklab inspect localhost:8081 --job orders --expect parallelism.default=8`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.addInputs(c)
	f.output.add(c)
	flags, o := c.Flags(), &f.inspect
	flags.SetInterspersed(true) // The URL comes first.
	flags.StringArrayVar(&o.Expect, "expect", nil, "`KEY=VALUE` that has to be in force; may be repeated")
	flags.StringVar(&o.Job, "job", "", "keep to the job with this `name` or id")
	flags.StringVar(&o.Endpoint.CAFile, "ca", "", "a PEM `file` with certificates to trust")
	flags.DurationVar(&o.Endpoint.Timeout, "timeout", rest.DefaultTimeout, "the deadline for each request")
	flags.StringVar(&o.Out, "out", "", "an empty `folder` for the evidence and reports (default: a new one in flinklab-runs)")
	// These only serve a run. They are taken, so that a command line of explain can be used as it is.
	for _, name := range []string{"hadoop-conf", "yarn-properties", "jar", "lib", "include", "python", "flink", "sha512", "mode"} {
		_ = flags.MarkHidden(name)
	}
	return c
}

func (f *inspectFlags) run(c *cobra.Command, args []string) error {
	if len(args) > 1 && c.ArgsLenAtDash() != 1 {
		return badinput.Errorf("inspect takes one URL; the arguments of bin/flink go after --")
	}
	inputs, err := f.options(c, args[1:])
	if err != nil {
		return err
	}
	options := f.inspect
	options.Tool, options.Command = toolVersion(), append([]string{"flinklab"}, os.Args[1:]...)
	options.Endpoint.URL = args[0]
	options.Endpoint.Token, options.Endpoint.User, options.Endpoint.Password = os.Getenv(rest.TokenVariable), os.Getenv(rest.UserVariable), os.Getenv(rest.PasswordVariable)
	options.Inputs = inputs.Request
	folder, err := inspector.Run(c.Context(), options)
	if err != nil {
		return err
	}
	dir := string(folder)
	return f.output.showSaved(c, saved.Runs{Dirs: []string{dir}}, dir, dir)
}
