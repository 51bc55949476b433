// Package explainer takes a user's own submission from its inputs to its explanation: it reads them, asks Flink about them, runs them, and explains the run.
package explainer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/user"
	"slices"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/badinput"
	"flinklab/harness/input/intake"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/ask"
	"flinklab/harness/run/lab"
)

// Options say what to explain.
type Options struct {
	intake.Request
	// DefaultFlink is used where the inputs point at no installation.
	DefaultFlink string
	// Save is the file for a scenario, if one is wanted. Out is the folder for the evidence, if one is named.
	Save, Out string
	// Fix means that the fixes are tried, and written as a patch.
	Fix bool
	// Command is flinklab's own command line.
	Command []string

	// skipBlame leaves a refusal that names no key as it is.
	skipBlame bool
}

// Explainer explains one submission.
type Explainer struct {
	options    Options
	submission *intake.Submission
	// sourceFiles lists, by name, the files among which the job's code is looked for.
	sourceFiles map[string][]string
}

// Result is an explanation, and the folder of its evidence.
type Result struct {
	explain.Explanation
	Folder evidence.Folder

	// brief has the user's own values, and shown is the same with tokens.
	brief, shown explain.Brief
	scenario     []byte
	scenarioErr  error
}

// Read checks all that can be checked before anything is fetched. Every error is the user's to fix.
func Read(options Options) (*Explainer, error) {
	e := &Explainer{options: options}
	if err := e.read(); err != nil {
		return nil, e.inputError(err)
	}
	return e, nil
}

func (e *Explainer) read() (err error) {
	request := e.options.Request
	request.Environment = os.Environ()
	request.Leftover, err = sessionFile(request.Leftover)
	if err != nil {
		return err
	}
	if err := e.checkSave(); err != nil {
		return err
	}
	e.submission, err = intake.Read(request)
	return err
}

// sessionFile is the named file, or else the one that a session of this user's may have left.
func sessionFile(named string) (string, error) {
	if named != "" {
		_, err := os.Stat(named)
		return named, err
	}
	me, err := user.Current()
	if err != nil {
		return "", nil // a user without a name has no such file
	}
	return experiment.PlatformWithSessionFile().SessionFile + me.Username, nil
}

func (e *Explainer) inputError(err error) error {
	return badinput.Wrap(errors.New(secret.InMessage(err.Error(), e.options.Command)))
}

// Run runs the submission and explains it. There is a result whenever there is something to explain, also beside an error.
func (e *Explainer) Run(ctx context.Context, l *lab.Lab) (*Result, error) {
	result, err := e.explain(ctx, l)
	if result == nil {
		return nil, err
	}
	e.place(result.Explanation, e.draft())
	if e.options.Save != "" {
		result.scenario, result.scenarioErr = e.passingScenario(ctx, l, result.Explanation)
	}
	review := explain.Review{Findings: result.Findings}
	if e.options.Fix && err == nil {
		review.Later, review.Patch, err = e.fix(ctx, l, result)
	}
	result.Findings, result.Patch = slices.Concat(review.Findings, review.Later), review.Patch
	return result, errors.Join(err, result.Folder.WriteJSON(evidence.ReviewFile, review))
}

func (e *Explainer) explain(ctx context.Context, l *lab.Lab) (*Result, error) {
	job, brief, err := e.prepare(ctx, l, nil)
	if err != nil {
		return nil, err
	}
	l.Secrets().LearnFromUser(brief, job, jobSettings(job.Setup))
	l.Secrets().LearnDeployment(job.Setup.Deployment)
	runErr := l.Run(ctx, []experiment.Case{job})
	folder := evidence.Folder(l.Folder())
	if folder == "" {
		return nil, runErr
	}
	result, shown := &Result{Folder: folder, brief: brief}, l.Secrets().JSON(brief)
	if err := errors.Join(folder.WriteJSON(evidence.ExplainFile, shown), json.Unmarshal(shown, &result.shown)); err != nil {
		return nil, errors.Join(runErr, err)
	}
	explanation, err := explain.Load(string(folder), folder)
	if err == nil && !e.options.skipBlame && explanation.Runs[0].Ending == verdict.Refused && len(explanation.Runs[0].Blamed) == 0 {
		runErr = errors.Join(runErr, findBlame(ctx, l, job, explanation.Runs[0].Cause))
		explanation, err = explain.Load(string(folder), folder)
	}
	if err != nil {
		return nil, errors.Join(runErr, err)
	}
	result.Explanation = explanation
	return result, runErr
}

// questions asks the classes of a release more about a submission.
type questions func(*kit.Kit, *ask.Classes, experiment.Case, explain.Brief) error

// prepare gets the Flink, asks its classes how they read the inputs, and makes the case.
// With further questions for the classes, the case is not to be run, so what only a run needs may be missing.
func (e *Explainer) prepare(ctx context.Context, l *lab.Lab, further questions) (job experiment.Case, brief explain.Brief, err error) {
	if err := e.submission.ChooseFlink(l.Images(ctx)); err != nil {
		return job, brief, e.inputError(err)
	}
	spec, needs := cmp.Or(e.submission.Flink, e.options.DefaultFlink), e.submission.Needs()
	platforms := slices.DeleteFunc(slices.Clone(needs.Modes), func(mode experiment.Mode) bool { return further != nil && mode.Spec().Platform.Mentions == nil })
	if err := l.Preflight([]string{spec}, platforms...); err != nil {
		return job, brief, err
	}
	k, err := l.Open(ctx, spec)
	if err != nil {
		return job, brief, err
	}
	if needs.SQLClient && further == nil {
		if err := l.RequireSQLClient(ctx, k); err != nil {
			return job, brief, err
		}
	}
	classes, err := l.Classes(ctx, k, needs)
	if err != nil {
		return job, brief, err
	}
	defer func() { _ = classes.Close() }() // The sandbox ends with this process at the latest.
	job, brief, err = e.submission.Case(intake.Flink{
		Label: k.Flink.Label, Release: k.Release, Catalogue: k.Catalogue, Stock: k.Stock, Classes: classes,
		HasPyFlink: k.HasPyFlink(), TryPython: func(python experiment.Python) error { return l.TryPython(ctx, python) },
	})
	if _, unanswered := errors.AsType[ask.Error](err); err != nil && !unanswered {
		return job, brief, e.inputError(err)
	}
	if err == nil && further != nil {
		err = further(k, classes, job, brief)
	}
	l.Secrets().LearnFromUser() // The error may quote the user's inputs, so the stricter rules apply to it.
	return job, brief, l.Secrets().Error(err)
}
