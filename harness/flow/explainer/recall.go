package explainer

import (
	"context"
	"fmt"
	"os"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/analysis/rules"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

const cachedRuns = "base-runs"

// RunOrRecall is Run with its evidence in out, for a submission whose files have this digest. The cache keeps a run that has an answer.
// The lab must have hidden nothing yet, so that it gives the same tokens as it did then.
func (e *Explainer) RunOrRecall(ctx context.Context, l *lab.Lab, digest, out string) (result *Result, recalled bool, err error) {
	var key string
	e.recall = func(facts rules.Facts) *Result {
		key = experiment.Digest([]any{digest, l.Conditions(), facts.Flink.Artefact, facts.ImageNotRun, texts(secret.Shown(l.Secrets(), facts.UserInputs))})
		entry, found := l.Cache().Find(cachedRuns, key)
		if !found || os.CopyFS(out, os.DirFS(entry.Dir)) != nil {
			return nil
		}
		explanation, err := explain.Load(out, evidence.Folder(out), reports.Word)
		if recalled = err == nil; !recalled {
			_ = os.RemoveAll(out) // If this fails, the run says that the folder is in use.
			return nil
		}
		l.Secrets().Learn(texts(explanation.Facts.UserInputs)) // No other text may get one of its tokens.
		return &Result{Explanation: explanation, Folder: evidence.Folder(out)}
	}
	if result, err = e.explain(ctx, l.Another(out)); err != nil || recalled || len(result.Incomplete) > 0 || result.Runs[0].Outcome == verdict.Error {
		return result, recalled, err
	}
	_, err = l.Cache().Ensure(ctx, cachedRuns, key, func(dir string) error { return os.CopyFS(dir, os.DirFS(out)) })
	return result, false, err
}

func texts(inputs given.UserInputs) (all []string) {
	for _, input := range inputs.Inputs {
		all = append(all, fmt.Sprint(input.Layer, " ", input.Key, " ", input.Text))
	}
	return all
}
