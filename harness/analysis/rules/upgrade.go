package rules

import (
	"cmp"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

// findingIdentity is the same for a finding on two releases. Its line may have moved.
type findingIdentity struct {
	kind, key, value, message string
	severity                  verdict.Severity
}

func identityOf(f verdict.Finding) findingIdentity {
	identity := findingIdentity{kind: f.Kind, key: f.Key, value: f.Value, severity: f.Severity}
	if f.Key == "" {
		identity.message = f.Message
	}
	return identity
}

func identities(findings []Finding) map[findingIdentity]bool {
	all := map[findingIdentity]bool{}
	for _, f := range findings {
		all[identityOf(f.Finding)] = true
	}
	return all
}

// isChange reports whether the upgrade is what causes a finding, and then says how a diff would give it.
func (f *Facts) isChange(found *Finding) bool {
	switch {
	case found.Change.Kind != "":
		return found.Kind != OldName || !f.hadOne[identityOf(found.Finding)]
	case f.hadOne[identityOf(found.Finding)], found.Severity != verdict.Problem, found.Kind == UnknownKey && !found.Input.IsKeylessOption():
		return false
	case found.Kind == verdict.Refused:
		found.Change = diff.Change{Kind: diff.NewRefusal, Key: found.Key, Before: "accepted", After: found.Message}
	default:
		found.Change = diff.Change{Kind: diff.WinnerChanged, Key: found.Key, Before: found.Value}
	}
	return true
}

// differs makes a finding on a value that is another than it was on the earlier release.
func differs(input given.Input, change diff.Change, severity verdict.Severity, message string, evidence ...string) *Finding {
	found := note(input, verdict.Differs, message, evidence...)
	found.Key, found.Severity, found.Change = cmp.Or(input.Key, change.Key), severity, change
	return found
}
