package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/input/patch"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var overwritten = Rule{
	Name: "overwritten", Needs: Run,
	Problems: Docs{Overridden: "Flink's own code wrote another value over it."},
	Remedy:   "Use the flag that Flink takes the value from.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || v.setting.Winner != setting.Default && v.setting.Winner != setting.None {
			return nil
		}
		for _, key := range v.subject.Keys {
			if field := experiment.RequestField(key); field != "" && v.Setup.Submitter().InJobManager && v.input.Layer != setting.Request && len(v.trace.Puts(v.subject.Keys...)) > 0 {
				message := "for a jar that is run through REST, the JobManager writes the request's " + field + " over this key, even if the request has none; " + v.instead()
				return problem(v.input, Overridden, message, v.setting.Evidence...).fixedBy(described(fmt.Sprintf("give the request the field %s, with %s", field, v.input.Text)))
			}
		}
		puts := only(v.trace.Puts(v.subject.Keys...), func(e witness.Event) bool {
			isSameOption := e.Key == v.input.Key || slices.Contains(v.Flink.Catalogue.Successors(v.input.Key), e.Key) // and no rival, which Flink may only have derived
			wasRead := slices.ContainsFunc(v.lookups, func(read witness.Event) bool { return read.Found() && read.Key == e.Key && e.Before(read) })
			return isSameOption && wasRead && v.subject.Equal(e.Value, v.setting.Observed)
		})
		if len(puts) == 0 {
			return nil
		}
		put := slices.MinFunc(puts, func(a, b witness.Event) int { return cmp.Compare(a.Time, b.Time) })
		writer, bug := witness.ClassOf(put.By), "FLINK-34015"
		message := fmt.Sprintf("%s overwrites this key with %s, in %s", roles(put), put.Value, writer)
		if put.Key != v.input.Key {
			message, bug = fmt.Sprintf("%s writes %s under the newer name %s, in %s, and that name wins", roles(put), put.Value, put.Key, writer), "FLINK-39673"
		}
		for word, flag := range restoreFlags {
			if writer == "SavepointRestoreSettings" && strings.HasSuffix(put.Key, word) {
				return v.loss(Overridden, message+" ("+bug+")").advising("use the flag " + flag + " of bin/flink, with -s").fixedBy(v.asRestoreFlag(v.input, flag, put.Key))
			}
		}
		return v.loss(Overridden, message)
	},
}

// asRestoreFlag gives a restore setting by its flag. bin/flink heeds those only beside -s, so the savepoint's path moves too.
func (f *Facts) asRestoreFlag(input given.Input, flag, key string) Remedy {
	words := []string{flag, input.Text}
	if input.Text == "true" {
		words = words[:1]
	}
	r := move(input, fmt.Sprintf("give bin/flink %s in place of %s", strings.Join(words, " "), written(input)), patch.Edit{Op: patch.Add, Words: words})
	if input.Layer == setting.Flag {
		r.Text, r.Edits = "keep "+written(input), nil
	}
	r.Keys = []string{key}
	pathKey, _ := cmdline.KeyOfFlag("-s")
	for _, path := range only(f.Inputs, func(other given.Input) bool {
		return slices.Contains(f.Subject(pathKey).Keys, other.Key) && other.Layer != setting.Flag
	}) {
		r.Text += fmt.Sprintf(", and give the savepoint of %s with -s", path.Span.Place())
		r.Edits = append(r.Edits, move(path, "", patch.Edit{Op: patch.Add, Words: []string{"-s", path.Text}}).Edits...)
	}
	return r
}
