package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var defaultChanged = Rule{
	Name: "default-changed", Needs: Upgrade,
	Notes:  Docs{verdict.Differs: "The new release has another default for an option that the run looked up."},
	Remedy: "Set the old default, if you want to keep it.",
	onSubmission: func(f *Facts) (found []*Finding) {
		for _, change := range diff.OptionChanges(f.Before.Flink.Catalogue, f.Flink.Catalogue) {
			isKnown := slices.ContainsFunc(f.found, func(other Finding) bool { return other.Kind == verdict.Differs && other.Key == change.Key })
			if change.Kind == diff.DefaultChanged && !internalKeys.MatchString(change.Key) && !isKnown {
				found = append(found, f.changedDefault(change))
			}
		}
		return found
	},
}

// changedDefault gives no finding for an option that no process of the submission looked up, on either release.
func (f *Facts) changedDefault(change diff.Change) *Finding {
	old, now := f.Own.Subject(change.Key), f.Subject(change.Key)
	lookups := slices.Concat(f.Own.Trace().Lookups(old.Keys...), f.trace.Lookups(now.Keys...))
	// SSL and Kerberos are off in the sandbox, so their options count as read if the user sets any of their kind.
	mayBeRead := IsOfSecurity(change.Key) && slices.ContainsFunc(f.Inputs, func(input given.Input) bool { return family(input.Key) == family(change.Key) })
	was, is := spelt(old, change.Before), spelt(now, change.After)
	message := fmt.Sprintf("its default changes from %s to %s", was, is)
	switch {
	case len(lookups) == 0 && !mayBeRead, was == "" && f.measuresAlike(change.Key): // The option may now state what Flink did anyway.
		return nil
	case was == "":
		message = "its option stated no default, and now states " + is
	case is == "":
		message = "its option no longer states a default; that was " + was
	}
	input, remedy := given.Input{}, fmt.Sprintf("to keep the old default, set %s: %s", cmp.Or(now.Option.Key, change.Key), was)
	at := slices.IndexFunc(f.Inputs, func(input given.Input) bool { return slices.Contains(now.Keys, input.Key) })
	switch {
	case at >= 0 && (len(lookups) == 0 || slices.ContainsFunc(f.trace.Lookups(now.Keys...), witness.Event.Found)):
		input, message, remedy = f.Inputs[at], message+", and you set it", "keep your value"
	case was == "" || is == "" || IsOfSecurity(change.Key):
		remedy = "set it yourself, if the new default does not suit you"
	}
	found := differs(input, change, verdict.Note, message).fixedBy(described(remedy))
	found.Key = change.Key
	return found
}

func (f *Facts) measuresAlike(key string) bool {
	old, _, hadOne := f.Before.Measure(key)
	now, _, hasOne := f.Measure(key)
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
