// Package validate compares a release candidate with an earlier release, in stages, the cheapest first.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/badinput"
	"flinklab/harness/flow/saved"
	"flinklab/harness/interrupt"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

// Request is what the user asked to validate.
type Request struct {
	Candidate, Against string            // as --flink takes them; Against may be empty
	Modes              []experiment.Mode // all, if none is named
	Quick              bool
}

// stage is one part of a validation.
type stage struct {
	name string
	// runs is about how many submissions are left to do, on both sides.
	runs    int
	compare func(ctx context.Context) (saved.Stage, error)
}

type validation struct {
	Request
	options          lab.Options
	older, candidate *side
	record           saved.Validation
	out              evidence.Folder
	told             map[[2]string]bool
}

// Run validates a candidate, and gives the folder that holds the result. That is empty if nothing was begun.
// An interrupt is no error: the result then says what is missing, and the same request goes on from there.
func Run(ctx context.Context, options lab.Options, request Request) (string, error) {
	v := &validation{Request: request, options: options, told: map[[2]string]bool{}}
	if err := v.open(ctx); err != nil {
		return "", err
	}
	stages, err := v.plan(ctx)
	if err != nil {
		return "", err
	}
	interrupt.Delay() // From here on, an interrupted command goes on to save its report.
	if err := v.begin(); err != nil {
		return "", err
	}
	v.announce(stages)
	for _, s := range stages {
		started := time.Now()
		var result saved.Stage
		if result, err = s.compare(ctx); err != nil || ctx.Err() != nil {
			break
		}
		result.Name, result.Seconds = s.name, time.Since(started).Round(time.Millisecond).Seconds()
		v.record.Stages = append(v.record.Stages, result)
		v.tell(result.Changes)
	}
	v.record.State = evidence.Finished
	if err != nil || ctx.Err() != nil {
		v.record.State = evidence.Interrupted
	}
	if ctx.Err() != nil {
		err = nil
	}
	return string(v.out), errors.Join(err, v.out.WriteJSON(saved.ValidationFile, v.record))
}

// open gets both releases, and checks what the machine lacks before either is run.
func (v *validation) open(ctx context.Context) (err error) {
	options := v.options
	options.Out, options.Shard = "", evidence.Shard{}
	if v.candidate, err = openSide(ctx, "after", v.Candidate, options, v.Modes); err != nil {
		return err
	}
	if v.Against == "" {
		if v.Against, err = v.candidate.lab.ReleaseBefore(ctx, v.candidate.kit); err != nil {
			return badinput.Errorf("%w; name one with --against", err)
		}
	}
	// The checksum is the candidate's. If auto chose the runtime again, the sides might get different JDKs.
	options.SHA512, options.Sandbox.Runtime = "", v.candidate.lab.RuntimeName()
	if v.older, err = openSide(ctx, "before", v.Against, options, v.Modes); err != nil {
		return err
	}
	v.older.recalls = true
	flink, older := v.candidate.kit.Flink, v.older.kit.Flink
	if flink.Digest == older.Digest {
		v.options.Progress.Note("The candidate has the same files as Flink " + older.Label + ", so only chance can differ.")
	} else if flink.Version.LessThan(older.Version) {
		v.options.Progress.Note("The candidate is older than Flink " + older.Label + ", so every change is shown backwards.")
	}
	v.record = saved.Validation{Format: evidence.Format, Tool: v.options.Tool, Command: v.options.Command, Started: time.Now(), Shard: v.options.Shard, Stock: v.options.Stock}
	v.record.SHA512, v.record.CheckedAgainst = flink.SHA512, flink.CheckedAgainst
	for i, s := range []*side{v.older, v.candidate} {
		if v.record.Sides[i], err = s.lab.Artefact(s.kit); err != nil {
			return err
		}
	}
	return nil
}

// plan lists the stages of this shard. Stages are dealt out in turn, so that every shard gets the same whatever its cache holds.
func (v *validation) plan(ctx context.Context) (own []stage, err error) {
	modes := v.Modes
	if len(modes) == 0 {
		modes = v.candidate.lab.Usable()
	}
	for _, mode := range experiment.Modes {
		lacks := cmp.Or(v.older.kit.Release.LacksMode(mode), v.candidate.kit.Release.LacksMode(mode))
		if lacks != "" && slices.Contains(v.Modes, mode) {
			return nil, badinput.Errorf("%s; leave out --mode %s", lacks, mode)
		} else if !slices.Contains(modes, mode) && lacks == "" {
			v.record.NotRun = append(v.record.NotRun, string(mode))
		}
	}
	all, err := v.stages(ctx, modes)
	for i, s := range all {
		v.record.Plan = append(v.record.Plan, s.name)
		if shard := v.options.Shard; shard.Count == 0 || i%shard.Count == shard.Index-1 {
			own = append(own, s)
		}
	}
	return own, err
}

// begin claims a folder: one in which the same validation was cut short, or else a new one.
func (v *validation) begin() (err error) {
	dir, folders := "", []string{v.options.Out}
	if v.options.Out == "" {
		folders, _ = filepath.Glob(filepath.Join(evidence.DefaultParent, "*")) // the pattern is well-formed
	}
	for _, folder := range folders {
		var earlier saved.Validation
		isSame := evidence.Folder(folder).ReadVersioned(saved.ValidationFile, &earlier) == nil && earlier.IsPartOf(v.record) && earlier.Shard == v.record.Shard
		// One that is marked as running was killed, or is still going. Only the user can tell which.
		if isSame && (earlier.State == evidence.Interrupted || (earlier.State == evidence.Running && v.options.Out != "")) {
			dir = folder
		}
	}
	if dir != "" {
		v.options.Progress.Note("Going on from what is saved in " + dir)
	} else if dir, err = evidence.Create(v.options.Out); err != nil {
		return err
	}
	v.out, v.older.out, v.candidate.out, v.record.State = evidence.Folder(dir), dir, dir, evidence.Running
	catalogue, err := os.Open(v.candidate.kit.CatalogueFile)
	if err != nil {
		return err
	}
	defer func() { _ = catalogue.Close() }()
	return errors.Join(v.out.Copy(evidence.CatalogueFile(v.candidate.kit.Flink.Label), catalogue), v.out.WriteJSON(saved.ValidationFile, v.record))
}

func (v *validation) announce(stages []stage) {
	const perRun = 13 * time.Second // of one core
	runs := 0
	for _, s := range stages {
		runs += s.runs
	}
	minutes := int(time.Duration(runs)*perRun/time.Duration(v.candidate.lab.Jobs())/time.Minute) + 1
	v.options.Progress.Note(fmt.Sprintf("Validating Flink %s against %s will take about %s, in %s.",
		v.candidate.kit.Flink.Label, v.older.kit.Flink.Label, reports.Plural(minutes, "minute"), reports.Plural(len(stages), "stage")))
}

// tell shows the changes that fail, each once, as soon as they are certain.
func (v *validation) tell(changes []diff.Change) {
	for _, change := range changes {
		if id := [2]string{string(change.Kind), cmp.Or(change.Key, change.Scenario)}; change.Fails && !v.told[id] {
			v.told[id] = true
			v.options.Progress.Note("Found " + reports.ChangeInWords(change))
		}
	}
}
