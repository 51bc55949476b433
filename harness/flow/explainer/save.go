package explainer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/run/lab"

	"github.com/google/renameio/v2"
)

func (e *Explainer) checkSave() error {
	save := e.options.Save
	if save == "" {
		return nil
	}
	if len(e.options.Files) > 0 {
		return explain.ErrNoScenario
	}
	if _, err := os.Stat(save); err == nil {
		return fmt.Errorf("--save %s exists, and flinklab overwrites no file of yours; name a new one", save)
	}
	if _, err := os.Stat(filepath.Dir(save)); err != nil && filepath.Dir(save) != filepath.Clean(e.options.Out) {
		return fmt.Errorf("--save: %w", err)
	}
	return nil
}

// Save writes the scenario that Run has made, if the options ask for one.
func (e *Explainer) Save(result *Result) error {
	save, err := e.options.Save, result.scenarioErr
	if save == "" {
		return nil
	}
	if err == nil {
		err = renameio.WriteFile(save, result.scenario, 0o644, renameio.WithTempDir(filepath.Dir(save)))
	}
	if err != nil {
		return fmt.Errorf("--save %s: %w", save, err)
	}
	return nil
}

// passingScenario writes what was observed as a scenario, and runs it. A test job and tokens take the place of
// the user's job and values, so only a run can tell what still holds. What does not is left out.
func (e *Explainer) passingScenario(ctx context.Context, l *lab.Lab, explanation explain.Explanation) ([]byte, error) {
	name := strings.TrimSuffix(filepath.Base(e.options.Save), filepath.Ext(e.options.Save))
	var failed []string
	for {
		text, err := explanation.Scenario(name, failed...)
		if err != nil {
			return nil, err
		}
		run, err := l.Try(ctx, name, text)
		if err != nil || run.Outcome == verdict.Pass {
			return text, err
		}
		known := len(failed)
		for _, s := range run.Settings {
			if s.Outcome != verdict.Pass && s.Outcome != verdict.Error && !slices.Contains(failed, s.Key) {
				failed = append(failed, s.Key)
			}
		}
		if len(failed) == known || run.Refusal != nil {
			return nil, fmt.Errorf("a scenario with flinklab's test job does not show what your submission did: %s", cmp.Or(run.Reason, string(run.Outcome)))
		}
	}
}
