package suite

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
)

// heldDefaults gives a case for each scene, which sets no option under test and watches all that have witnesses.
// Unless all are to be learnt, those are the ones that the cache has, or the nearest shipped release.
func (s Selection) heldDefaults(ctx context.Context, l *lab.Lab) (cases []experiment.Case, err error) {
	k, err := l.Open(ctx, s.Flinks[0])
	if err != nil {
		return nil, err
	}
	keys := learn.Unmeasured(k.Catalogue)
	if _, lacking := l.Recall(k, keys); !s.LearnAll {
		for _, trial := range lacking {
			if len(trial.Carried) == 0 {
				keys = slices.DeleteFunc(keys, func(key string) bool { return key == trial.Key })
			}
		}
	}
	learnt, err := l.Learn(ctx, k, keys)
	if err != nil {
		return nil, err
	}
	for _, scene := range learn.Scenes {
		c := experiment.Case{
			ID: fmt.Sprintf("%s/%s/%s/%s", experiment.HeldDefaults, k.Flink.Label, learn.Mode, scene.Name), Scenario: experiment.HeldDefaults, Combination: scene.Name,
			About: "What Flink's live objects hold where no layer sets an option.", Flink: k.Flink.Label, Setup: scene.Setup(learn.Mode, k.Catalogue, nil), Surveys: true,
		}
		for _, key := range slices.Sorted(maps.Keys(learnt)) {
			isSet := slices.ContainsFunc(c.Setup.Values, func(v experiment.Value) bool { return v.Key == key })
			if one := learnt[key]; one.Scene == scene.Name && len(one.Witnesses) > 0 && !isSet {
				c.Watches, c.Setup.Named = append(c.Watches, experiment.Watch{Key: key, ByFields: true}), append(c.Setup.Named, key)
			}
		}
		if len(c.Watches) > 0 {
			cases = append(cases, c)
		}
	}
	return cases, nil
}
