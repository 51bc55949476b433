package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"flinklab/harness/badinput"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/dist"
	"flinklab/harness/run/lab"
	"flinklab/harness/sandbox"
	"flinklab/harness/text/progress"
	"flinklab/harness/text/suggest"
)

const defaultFlink = "1.19.3"

// oneOf is a flag that takes one of a few words.
type oneOf struct {
	value   *string
	choices []string
}

func (o oneOf) String() string { return *o.value }
func (o oneOf) Type() string   { return strings.Join(o.choices, "|") }
func (o oneOf) Set(word string) error {
	if !slices.Contains(o.choices, word) {
		return fmt.Errorf("%s", suggest.Hint(word, o.choices))
	}
	*o.value = word
	return nil
}

// modeList is a flag that may be repeated, or take several modes with commas.
type modeList []experiment.Mode

func (m *modeList) String() string { return "" }
func (m *modeList) Type() string   { return "mode" }
func (m *modeList) Set(words string) error {
	for word := range strings.SplitSeq(words, ",") {
		if !slices.Contains(experiment.Modes, experiment.Mode(word)) {
			return fmt.Errorf("%s", suggest.Hint(word, experiment.Modes))
		}
		*m = append(*m, experiment.Mode(word))
	}
	return nil
}

// allows is true of every mode where none is named.
func (m modeList) allows(mode experiment.Mode) bool { return len(m) == 0 || slices.Contains(m, mode) }

// single is a flag that holds one value. pflag alone would keep the last of several, in silence.
type single struct {
	pflag.Value
	given []string
}

func (s *single) Set(text string) error {
	s.given = append(s.given, text)
	return s.Value.Set(text)
}

func watchForRepeat(flag *pflag.Flag) {
	_, isSlice := flag.Value.(pflag.SliceValue)
	if _, isModes := flag.Value.(*modeList); !isSlice && !isModes {
		flag.Value = &single{Value: flag.Value}
	}
}

// refuseRepeats names no value, since that may be a secret.
func refuseRepeats(c *cobra.Command) (err error) {
	c.Flags().Visit(func(flag *pflag.Flag) {
		if s, is := flag.Value.(*single); is && len(slices.Compact(s.given)) > 1 {
			err = fmt.Errorf("--%s takes one value, and is given %d", flag.Name, len(s.given))
		}
	})
	return err
}

// labFlags are the flags of every command that needs a Flink or a sandbox.
type labFlags struct {
	lab.Options
	flinks []string
	modes  modeList
}

func (f *labFlags) addSandbox(c *cobra.Command) {
	f.Sandbox.Runtime = sandbox.Auto
	c.Flags().Var(oneOf{&f.Sandbox.Runtime, []string{sandbox.Auto, sandbox.Docker, sandbox.Local}}, "runtime", "the kind of sandbox")
	c.Flags().StringVar(&f.Sandbox.Image, "image", "", "the base `image` for docker, with a JDK and bash")
	c.Flags().StringVar(&f.Sandbox.JavaHome, "java-home", "", "the JDK's `folder`, for local")
	c.Flags().StringVar(&f.Kubernetes, "kubernetes", "", "the `folder` with etcd, kube-apiserver and kube-controller-manager")
	c.Flags().StringVar(&f.Operator, "kubernetes-operator", "", "the Kubernetes operator: a `version`, a folder with its jars, or image:NAME (default "+dist.DefaultOperator+")")
	c.Flags().BoolVar(&f.Offline, "offline", false, "never download; use the cache alone")
}

func (f *labFlags) addFlink(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.flinks, "flink", nil,
		"a `version`, series, latest, folder, .tgz, URL or image:NAME; may be repeated (default "+defaultFlink+")")
	c.Flags().StringVar(&f.SHA512, "sha512", "", "the `checksum` that a .tgz or URL must have")
}

func (f *labFlags) addMode(c *cobra.Command, usage string) {
	c.Flags().Var(&f.modes, "mode", usage+"; may be repeated")
}

func (f *labFlags) addRunning(c *cobra.Command) {
	f.addSandbox(c)
	c.Flags().StringVar(&f.Out, "out", "", "an empty `folder` for the evidence and reports (default: a new one in flinklab-runs)")
	c.Flags().IntVar(&f.Jobs, "jobs", 0, "sandboxes side by side (default: as cores and memory allow)")
	c.Flags().IntVar(&f.Retries, "retries", 0, "further attempts after an error; a mismatch is never tried again")
	c.Flags().DurationVar(&f.Timeout, "timeout", lab.DefaultTimeout, "the deadline for each phase of a submission")
	c.Flags().BoolVar(&f.NoSnapshots, "no-snapshots", os.Getenv("FLINKLAB_NO_SNAPSHOTS") != "", "do not look into Flink's live objects. The first run is quicker, and most options are then only known to have been read")
	c.Flags().BoolVar(&f.Stock, "stock", false, "tune nothing: Flink's own JVM flags and intervals")
}

func (f *labFlags) specs() []string {
	if len(f.flinks) == 0 {
		return []string{defaultFlink}
	}
	return f.flinks
}

// with calls work with a lab whose progress goes to stderr. Progress has ended when it returns, so results may follow.
func (f *labFlags) with(ctx context.Context, work func(*lab.Lab) error) error {
	return f.withOptions(func(options lab.Options) error {
		l, err := lab.New(ctx, options)
		if err != nil {
			return err
		}
		return work(l)
	})
}

func (f *labFlags) withOptions(work func(lab.Options) error) error {
	if f.Jobs < 0 || f.Retries < 0 || f.Timeout < 0 {
		return badinput.Errorf("--jobs, --retries and --timeout cannot be negative")
	}
	reporter, stop := progress.New(os.Stderr)
	defer stop()
	options := f.Options
	options.Progress, options.Tool = reporter, toolVersion()
	if options.Command == nil {
		options.Command = commandLine()
	}
	return work(options)
}

// commandLine is this call of flinklab, as evidence and reports record it.
func commandLine() []string { return withoutCredentials(append([]string{"flinklab"}, os.Args[1:]...)) }

// urlSecrets are the parts of a URL that may hold a password or a token.
var urlSecrets = regexp.MustCompile(`(://)[^/]*@|(://[^?]*)\?.*`)

func withoutCredentials(args []string) []string {
	for i, arg := range args {
		args[i] = urlSecrets.ReplaceAllString(urlSecrets.ReplaceAllString(arg, "$1$2"), "$1$2")
	}
	return args
}
