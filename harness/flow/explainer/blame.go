package explainer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"flinklab/harness/analysis/rules"
	"flinklab/harness/codec/sqlfile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/lab"
	"flinklab/scenarios"
)

// confirm runs a submission once more, without the keys that its facts suspect of a refusal or of a value that nobody gave.
// The judge reads that run, and names the keys only if it shows them to be the cause.
func (e *Explainer) confirm(ctx context.Context, l *lab.Lab, job experiment.Case, result *Result) (ran bool, err error) {
	f, c := &result.Facts, job
	if e.options.skipBlame || job.Setup.Deployment.Tool != "" || f.Flink.Catalogue == nil { // No key can be taken out of a user's containers.
		return false, nil
	}
	c.Control, c.Combination, c.Watches = true, verdict.WithoutSuspects, nil
	switch run := result.Runs[0]; {
	case run.Ending == "":
		for _, doubt := range f.Doubts() {
			c.Watches, c.Without = append(c.Watches, experiment.Watch{Key: doubt.Key}), append(c.Without, doubt.Suspects...)
		}
	case slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.Kind == verdict.Refused && f.Key == "" }):
		values := removable(f.Setup)
		if c.Without = run.Cause.Suspects(values, f.Trace(), f.Flink.Catalogue); c.Without == nil && result.RunsUsersJob() {
			c.Combination = verdict.WithoutAnyKey // That tells a fault of the job's own code from a refusal.
			for _, value := range values {
				c.Without = append(c.Without, value.Key)
			}
		}
	}
	c.ID, c.Without = c.ID+"/"+c.Combination, slices.Compact(slices.Sorted(slices.Values(c.Without)))
	if c.Setup, err = e.without(c.Setup, c.Without, l.Kit(c.Flink)); err != nil || len(c.Without) == 0 {
		return false, nil // A file that Flink cannot read has no keys to take out.
	}
	return true, l.Run(ctx, []experiment.Case{c})
}

// removable lists the values that a run can do without, and still go to the same cluster.
func removable(setup experiment.Setup) []experiment.Value {
	return slices.DeleteFunc(slices.Clone(setup.Values), func(v experiment.Value) bool {
		aims := v.Key == cmdline.KeyTarget || v.Key == setup.Mode.Spec().Platform.SessionKey
		return aims || v.Inline && !v.Layer.IsFile() && !slices.Contains([]setting.Layer{setting.CLI, setting.Flag, setting.Set}, v.Layer)
	})
}

func (e *Explainer) without(setup experiment.Setup, keys []string, k *kit.Kit) (experiment.Setup, error) {
	setup, err := scenarios.Without(setup, func(_ setting.Layer, key string) bool { return slices.Contains(keys, key) })
	// Flink starts no process without its memory, which would hide what is looked for.
	for _, stock := range k.Stock {
		if entry := witness.Resolve(stock.Key, k.Catalogue).Entry; entry != nil && entry.Required && slices.Contains(keys, stock.Key) {
			setup.Values = append(setup.Values, experiment.Value{Layer: setting.File, Key: stock.Key, Text: stock.Value, Origin: "the release's file"})
		}
	}
	user := *setup.User
	setup.User, user.Extra = &user, maps.Clone(user.Extra)
	for _, file := range e.submission.SQL() {
		lines, _ := sqlfile.Read([]byte(user.Extra[file.Path])) // It has been read before.
		for _, s := range file.Statements {
			if s.Kind == sqlfile.Set && s.To <= len(lines) && slices.Contains(keys, s.Key) {
				copy(lines[s.From-1:s.To], slices.Repeat([]string{"\n"}, s.To-s.From+1))
			}
		}
		user.Extra[file.Path] = strings.Join(lines, "")
	}
	return setup, err
}
