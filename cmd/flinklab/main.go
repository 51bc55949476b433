// Command flinklab finds out by experiment which layer of Apache Flink's configuration wins.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"flinklab/harness/badinput"
	"flinklab/harness/interrupt"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/sandbox"
	"flinklab/harness/text/progress"
	"flinklab/reports"
	"flinklab/scenarios"
)

// version is set when a package is built.
var version string

const (
	exitBadInput    = 2
	exitInterrupted = 130
)

// exitCode ends a command with no further message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	sandbox.Init()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ended := make(chan int, 1)
	go func() { ended <- execute(ctx) }()
	select {
	case code := <-ended:
		if ctx.Err() == nil {
			os.Exit(code)
		}
	case <-ctx.Done():
		stop() // A second signal kills the process, and its sandboxes end with it.
		idle := make(chan struct{})
		go func() { interrupt.Wait(); close(idle) }()
		select {
		case <-ended:
		case <-idle:
		}
	}
	fmt.Fprintln(os.Stderr, "flinklab: interrupted")
	os.Exit(exitInterrupted)
}

func execute(ctx context.Context) int {
	started := false
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "flinklab",
		Short: "Find out by experiment which layer of Flink's configuration wins",
		Long:  "flinklab finds out by experiment which of your Apache Flink settings count, and what to change about the others.",
		Example: `  flinklab check                                      # the mistakes in every job of a repository
  flinklab explain --conf conf/ --script submit.sh    # what takes effect, on a cluster in a sandbox`,
		Version: toolVersion(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error {
			err := refuseRepeats(c)
			started = err == nil
			return err
		},
	}
	addGroup(root, "Your own job and cluster:", checkCommand(), explainCommand(), planCommand(), upgradeCommand(), inspectCommand(), initCommand())
	addGroup(root, "Flink itself, and its releases:", validateCommand(), runCommand(), surveyCommand(), diffCommand(), bisectCommand(), reportCommand())
	addGroup(root, "Writing scenarios:", listCommand(), lintCommand(), schemaCommand())
	addGroup(root, "This machine:", doctorCommand(), fetchCommand(), cleanCommand())
	command, err := root.ExecuteContextC(ctx)
	code, isCode := errors.AsType[exitCode](err)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err == nil || isCode:
		return int(code)
	case !started:
		fmt.Fprintf(os.Stderr, "flinklab: %s\nSee '%s --help'.\n", printable(err), command.CommandPath())
		return exitBadInput
	}
	if _, located := errors.AsType[scenarios.Problems](err); located {
		fmt.Fprintln(os.Stderr, printable(err))
		return exitBadInput
	}
	fmt.Fprintln(os.Stderr, "flinklab:", printable(err))
	if badinput.Is(err) || errors.Is(err, evidence.ErrOccupied) {
		return exitBadInput
	}
	return reports.ExitUndecided
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, c := range commands {
		c.GroupID = title
		c.Flags().VisitAll(watchForRepeat)
	}
	root.AddCommand(commands...)
}

func printable(err error) string {
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for i, line := range lines {
		lines[i] = progress.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func toolVersion() string {
	if info, found := debug.ReadBuildInfo(); version == "" && found {
		return info.Main.Version
	}
	return version
}
