package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/explain"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// defaults lists the changed defaults of the options that some process of the submission looked up, on either release.
func (p Pair) defaults() (changes []Change) {
	before, after := flinkOf(p.Before), flinkOf(p.After)
	for _, difference := range diff.OptionChanges(before.Catalogue, after.Catalogue) {
		old, now := p.Own.Subject(difference.Key), p.After.Subject(difference.Key)
		lookups := slices.Concat(p.Own.Lookups(old.Keys...), p.After.Lookups(now.Keys...))
		// SSL and Kerberos are off in the sandbox, so their options count as read if the user sets any of their kind.
		mayBeRead := explain.IsOfSecurity(difference.Key) && slices.ContainsFunc(p.After.Inputs(), func(input explain.Input) bool {
			return family(input.Key) == family(difference.Key)
		})
		if difference.Kind != diff.DefaultChanged || len(lookups) == 0 && !mayBeRead || strings.HasPrefix(difference.Key, "$internal.") {
			continue
		}
		was, is := spelt(old, difference.Before), spelt(now, difference.After)
		message := fmt.Sprintf("its default changes from %s to %s", was, is)
		switch {
		case was == "" && p.measuresAlike(difference.Key): // The option now states what Flink did anyway.
			continue
		case was == "":
			message = "its option stated no default, and now states " + is
		case is == "":
			message = "its option no longer states a default; that was " + was
		}
		change := Change{Difference: difference, Finding: verdict.Finding{
			Key: difference.Key, Kind: verdict.Differs, Severity: verdict.Note, Basis: verdict.WasObserved, Evidence: []string{},
			Message: message,
		}}
		remedy := explain.Remedy{Text: fmt.Sprintf("to keep the old default, set %s: %s", cmp.Or(now.Option.Key, difference.Key), was)}
		at := slices.IndexFunc(p.After.Inputs(), func(input explain.Input) bool { return slices.Contains(now.Keys, input.Key) })
		switch {
		case at >= 0 && (len(lookups) == 0 || slices.ContainsFunc(p.After.Lookups(now.Keys...), witness.Event.Found)):
			change.Input = p.After.Inputs()[at]
			change.Finding.Origin, change.Finding.Value = change.Input.Origin, change.Input.Text
			change.Finding.Message += ", and you set it"
			remedy.Text = "keep your value"
		case was == "" || is == "" || explain.IsOfSecurity(difference.Key):
			remedy.Text = "set it yourself, if the new default does not suit you"
		}
		change.Remedies = []explain.Remedy{remedy}
		changes = append(changes, change)
	}
	return changes
}

func (p Pair) measuresAlike(key string) bool {
	old, _, hadOne := p.Before.Measure(key)
	now, _, hasOne := p.After.Measure(key)
	return hadOne && hasOne && old == now
}

// family is the first two words of a key, such as security.ssl.
func family(key string) string {
	words := strings.SplitN(key, ".", 3)
	return strings.Join(words[:min(len(words), 2)], ".")
}

func spelt(subject witness.Subject, value string) string {
	if unit := subject.Option.Type.Unit(); unit != "" && value != "" {
		return setting.Humane(subject.Option.Canonical(value), unit)
	}
	return value
}
