package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/inforce"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

var valueChanged = Rule{
	Name: "value-changed", Needs: Upgrade,
	Problems: Docs{verdict.Differs: "Another value is in force on the new release, or its loader reads a line in another way."},
	Remedy:   "Set the old value, if you want to keep it.",
	onSubmission: func(f *Facts) (found []*Finding) {
		compared := inforce.Compare(f.Before.Side("Flink "+f.Before.Flink.Version), f.Side("Flink "+f.Flink.Version))
		// One size that differs changes all that are worked out from it.
		resized := slices.ContainsFunc(compared.Changes, func(c inforce.Change) bool { return c.Physical && isGiven(c) }) ||
			slices.ContainsFunc(f.found, func(c Finding) bool {
				return c.Severity == verdict.Problem && strings.Contains(c.Key, "manager.") && c.Kind != Removed
			})
		for _, change := range compared.Changes {
			isKnown := slices.ContainsFunc(f.found, func(other Finding) bool {
				return change.IsOf(other.Key) && (other.NoEffect || other.Change.Kind == diff.DefaultChanged && change.After.Grade != verdict.Measured)
			})
			if !isKnown && (isGiven(change) || !change.Physical || !resized) {
				found = append(found, f.changed(compared, change))
			}
		}
		for _, change := range compared.InFiles {
			isKnown := slices.ContainsFunc(compared.Changes, func(c inforce.Change) bool { return c.IsOf(change.Key) }) ||
				slices.ContainsFunc(f.found, func(other Finding) bool { return other.Key == change.Key })
			// A line that a fix has renamed is gone under its old key, and new under its other.
			isLost := change.Before.IsGiven() && !change.After.IsGiven() && slices.ContainsFunc(f.Inputs, func(input given.Input) bool { return input.Is(given.FileNotRead) })
			if !isKnown && (isLost || change.Before.IsGiven() && change.After.IsGiven()) {
				found = append(found, f.loadedOtherwise(compared, change))
			}
		}
		return found
	},
}

func isGiven(c inforce.Change) bool { return c.Before.IsGiven() || c.After.IsGiven() }

func (f *Facts) changed(compared inforce.Comparison, c inforce.Change) *Finding {
	input, change, severity := given.Input{}, c.AsDiff(), verdict.Problem
	text := fmt.Sprintf("to keep the old value, set %s: %s", c.Key, c.Before.Text)
	message := fmt.Sprintf("%s (%s) on %s, but %s (%s) on %s", c.Before.Text, c.Before.Place(), compared.Before, c.After.Text, c.After.Place(), compared.After)
	switch {
	case c.Key == "parallelism":
		text = fmt.Sprintf("to keep the old value, give this operator the parallelism %s", c.Before.Text)
	case c.After.IsGiven():
		input, text = f.inputOf(c.After.From), fmt.Sprintf("to keep the old value, give %s here", c.Before.Text)
	case c.Before.IsGiven():
		// The user's line may still be there, and lose to something else.
		input, text = f.Before.inputOf(c.Before.From), fmt.Sprintf("to keep the old value, see to it that %s counts on %s", c.Before.Text, compared.After)
	default:
		change.Kind = diff.DefaultChanged
		message = fmt.Sprintf("you do not set it, and the run has %s on %s, but %s on %s", c.Before.Text, compared.Before, c.After.Text, compared.After)
		if c.After.Grade != verdict.Measured {
			severity = verdict.Note
		}
	}
	if c.At != "" {
		message = c.At + ": " + message
	}
	return differs(input, change, severity, message, c.After.Evidence...).fixedBy(described(text))
}

func (f *Facts) loadedOtherwise(compared inforce.Comparison, c inforce.Change) *Finding {
	message := fmt.Sprintf("Flink's loader makes %s of it on %s, but %s on %s", c.Before.Text, compared.Before, c.After.Text, compared.After)
	text := "put the value in single quotes"
	if !c.After.IsGiven() {
		message, text = fmt.Sprintf("Flink's loader has it on %s, but not on %s", compared.Before, compared.After), "move it to the file that is read"
	}
	return differs(f.Before.inputOf(c.Before.From), c.AsDiff(), verdict.Problem, message).fixedBy(described(text))
}
