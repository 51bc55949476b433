package explainer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/culprit"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/lab"
	"flinklab/scenarios"
)

// mostProbes is how many further runs may be spent on finding the keys behind a refusal.
const mostProbes = 12

// blameSearch runs a refused submission again without some of its keys. The judge reads those runs, and names the keys.
type blameSearch struct {
	lab     *lab.Lab
	kit     *kit.Kit
	refused experiment.Case
	cause   witness.Cause

	results map[string]bool
	err     error
}

func findBlame(ctx context.Context, l *lab.Lab, refused experiment.Case, cause witness.Cause) error {
	if refused.Setup.Deployment.Tool != "" {
		return nil // No key can be taken out of a user's containers.
	}
	k := l.Kit(refused.Flink)
	s := &blameSearch{lab: l, kit: k, refused: refused, cause: cause, results: map[string]bool{}}
	isGone := func(without []string) bool { return s.isGone(ctx, without) }
	likely, others := suspects(refused.Setup, k.Catalogue)
	for _, keys := range [][]string{likely, slices.Concat(likely, others)} {
		if len(keys) > 0 && isGone(keys) {
			isGone(culprit.Fewest(keys, isGone))
			break
		}
	}
	return s.err
}

// suspects lists the keys that can be left out. Old names come first, and keys that also start other keys, since YAML cannot nest those.
func suspects(setup experiment.Setup, catalogue *setting.Catalogue) (likely, others []string) {
	for _, value := range setup.Values {
		key := value.Key
		removable := value.Layer.IsFile() || value.Layer == setting.CLI || value.Layer == setting.Flag || !value.Inline
		aims := key == cmdline.KeyTarget || key == setup.Mode.Spec().Platform.SessionKey
		if !removable || aims || slices.Contains(likely, key) || slices.Contains(others, key) {
			continue
		}
		option, known := catalogue.Lookup(key)
		startsAnother := slices.ContainsFunc(setup.Values, func(v experiment.Value) bool { return strings.HasPrefix(v.Key, key+".") })
		if startsAnother || (known && (option.Key != key || option.Deprecated)) {
			likely = append(likely, key)
		} else {
			others = append(others, key)
		}
	}
	return likely, others
}

// isGone reports whether the submission gets past its failure without these keys.
func (s *blameSearch) isGone(ctx context.Context, without []string) bool {
	without = slices.Sorted(slices.Values(without))
	name := strings.Join(without, "\n")
	gone, tried := s.results[name]
	if !tried && len(s.results) < mostProbes && s.err == nil && ctx.Err() == nil {
		gone, s.err = s.probe(ctx, without)
		s.results[name] = gone
	}
	return gone
}

func (s *blameSearch) probe(ctx context.Context, without []string) (gone bool, err error) {
	c := s.refused
	c.Control, c.Without, c.Watches = true, without, nil
	c.Combination = fmt.Sprintf("without-keys-%d", len(s.results)+1)
	c.ID += "/" + c.Combination
	c.Setup, err = scenarios.Without(c.Setup, func(_ setting.Layer, key string) bool { return slices.Contains(without, key) })
	if err != nil {
		return false, nil // A file that Flink cannot read has no keys to take out.
	}
	// Flink starts no process without its memory, which would hide the failure that is looked for.
	for _, stock := range s.kit.Stock {
		entry := witness.Resolve(stock.Key, s.kit.Catalogue).Entry
		if entry != nil && entry.Required && slices.Contains(without, stock.Key) {
			c.Setup.Values = append(c.Setup.Values, experiment.Value{Layer: setting.File, Key: stock.Key, Text: stock.Value, Origin: "the release's file"})
		}
	}
	if err := s.lab.Run(ctx, []experiment.Case{c}); err != nil {
		return false, err
	}
	judge, err := verdict.Open(evidence.Folder(s.lab.Folder()), s.lab.Folder())
	if err != nil {
		return false, err
	}
	first, _ := judge.Evidence(s.refused.ID, "")
	probe, ran := judge.Evidence(c.ID, "")
	if !ran {
		return false, nil
	}
	free, known := probe.IsFreeOf(s.cause, len(first.Record.Phases))
	return free && known, nil
}
