package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/setting"
)

// The findings here follow from how a key or a value is spelt, so they hold even if Flink refused to run.

// checkKey reports old, removed and unknown names. For a key that the release does not know, that is all there is to say.
func (sub *submission) checkKey(input Input) (known bool) {
	// The key of a setter or a flag is flinklab's word for it, and not the user's.
	typed := !slices.Contains([]setting.Layer{setting.Setter, setting.Operator, setting.Env, setting.With, setting.PodTemplate}, input.Layer) &&
		(input.Spelling == "" || strings.HasSuffix(input.Spelling, "D"))
	if !typed || input.Partial || (input.Kind != "" && input.Kind != verdict.NotTested) {
		return true
	}
	option, isOption := sub.catalogue.Lookup(input.Key)
	last, removed := sub.catalogue.Removed(input.Key)
	switch {
	case removed:
		finding := sub.problem(input, Removed, fmt.Sprintf("Flink %s no longer supports this key; the last release that did is %s", sub.flink.Version, last))
		if replacement := sub.catalogue.Replacement(input.Key); replacement != "" {
			finding.Advice = "the key is now " + replacement
		}
		return false
	case isOption && option.Key != input.Key && slices.Contains(option.Old, input.Key):
		sub.note(input, OldName, "an old name of "+cmp.Or(strings.Join(sub.catalogue.Successors(input.Key), " and of "), option.Key))
	case isOption && option.Deprecated && option.Key == input.Key:
		sub.note(input, Deprecated, "Flink "+sub.flink.Version+" marks this option as deprecated")
	case !sub.catalogue.Has(input.Key) && !slices.ContainsFunc(sub.trace.Lookups(input.Key), witness.Event.Found):
		sub.reportUnknown(input)
		return false
	}
	return true
}

func (sub *submission) reportUnknown(input Input) {
	nearest, program := sub.catalogue.Nearest(input.Key), setting.ProgramOf(input.Key)
	message := "not an option of Flink " + sub.flink.Version
	switch {
	case nearest != "":
		if strings.EqualFold(nearest, input.Key) {
			message += ", whose keys are case-sensitive"
		}
		sub.problem(input, UnknownKey, message+"; the nearest is "+nearest)
	case program != "":
		sub.note(input, verdict.NotExercised, "it is a key for "+program+", which this run does not start")
	case sub.looksLikeOption(input.Key):
		// Code that did not run here may read a key of its own.
		input.Inferred = sub.setup.Job().Scripted || sub.seen == nil || sub.seen.Record.Idle != "" || sub.seen.Record.Failure != nil
		sub.problem(input, UnknownKey, message+", and nothing in this run read it")
	default:
		sub.note(input, UnknownKey, message+"; it counts only if your own code or a plugin reads it, which this run did not see")
	}
}

// looksLikeOption reports whether an unknown key was meant for Flink: it is close to an option, or starts as several do.
func (sub *submission) looksLikeOption(key string) bool {
	const several = 5
	first, _, dotted := strings.Cut(strings.ToLower(key), ".")
	alike := only(sub.catalogue.Options, func(o setting.Option) bool { return strings.HasPrefix(o.Key, first+".") && !o.IsOfTable() })
	return dotted && (len(alike) >= several || sub.catalogue.Nearest(key) != "")
}

var lifetime = regexp.MustCompile(`ttl|retention`)

// checkValue reports a value that is not of its option's type, or that lacks a unit.
func (sub *submission) checkValue(input Input) {
	option, isOption := sub.catalogue.Lookup(input.Key)
	if !isOption || input.Kind != "" || input.Stray != "" || input.Layer == setting.With || input.Layer == setting.PodTemplate {
		return
	}
	_, parses := option.Type.Canonical(input.Text)
	refused := sub.run.Ending == verdict.Refused && slices.Contains(sub.run.Blamed, input.Key) && strings.Contains(sub.run.Cause.Messages, "'"+input.Text+"'")
	switch {
	case refused && strings.Contains(sub.run.Cause.Messages, "Could not parse"):
		sub.problem(input, BadValue, "Flink cannot read this as "+option.Describe(), sub.run.Evidence...)
	case !parses && !option.List && input.Text != "" && !slices.ContainsFunc(sub.trace.Lookups(input.Key), func(e witness.Event) bool { return e.Is(input.Text) }):
		finding := sub.note(input, BadValue, "this does not look like "+option.Describe()+", so Flink may refuse it where it comes to read it")
		finding.Severity, finding.Basis = verdict.Problem, verdict.Inferred
	default:
		sub.checkUnit(input, option)
	}
}

// checkUnit reports a number without a unit, unless it looks like a deliberate count of bytes or milliseconds.
func (sub *submission) checkUnit(input Input, option setting.Option) {
	input.Inferred = true // Whether the number was meant so cannot be observed.
	n, err := strconv.ParseInt(strings.TrimSpace(input.Text), 10, 64)
	if err != nil || n <= 0 || input.Layer == setting.Setter {
		return
	}
	var usual int64
	if option.Default != nil {
		usual, _ = strconv.ParseInt(option.Canonical(*option.Default), 10, 64) // a default that is no number counts as none
	}
	const mebibyte, second, farBelow = 1 << 20, 1000, 100
	switch {
	case option.Type == setting.Memory && n < mebibyte && (usual == 0 || usual >= mebibyte):
		sub.note(input, BareNumber, fmt.Sprintf("a number without a unit counts bytes, so this is %d bytes; for megabytes write %dm", n, n))
	case option.Type != setting.Duration:
	case lifetime.MatchString(option.Key), usual == 0 && n%second != 0, n <= usual/farBelow:
		seconds := strconv.FormatFloat(float64(n)/second, 'f', -1, 64)
		sub.note(input, BareNumber, fmt.Sprintf("a number without a unit counts milliseconds, so this is %s s; for seconds write %ds", seconds, n))
	}
}

// adviceOnNesting is for old names that other keys of the user's start with. Flink writes its configuration as nested YAML
// for a platform. It then fails on such a pair, or loses the longer key.
func (sub *submission) adviceOnNesting(suspects []Input) string {
	var edits []string
	for _, input := range sub.nestedOldNames(suspects) {
		option, _ := sub.catalogue.Lookup(input.Key)
		edits = append(edits, fmt.Sprintf("%s for %s (%s)", option.Key, input.Key, input.Origin))
	}
	if len(edits) == 0 {
		return ""
	}
	return "write " + strings.Join(edits, " and ") + ", since " + cannotNest
}

const cannotNest = "Flink cannot nest a key and those that start with it in one YAML file"

func (sub *submission) nestedOldNames(suspects []Input) []Input {
	return only(suspects, func(input Input) bool {
		option, known := sub.catalogue.Lookup(input.Key)
		return known && option.Key != input.Key && slices.ContainsFunc(sub.inputs, func(other Input) bool { return strings.HasPrefix(other.Key, input.Key+".") })
	})
}

// checkSplit reports a value that a blank has cut in two.
func (sub *submission) checkSplit(input Input) {
	if input.Stray != "" {
		sub.problem(input, BadValue, fmt.Sprintf("the value ends at the blank, and Flink takes the next word, %s, for the jar", input.Stray))
	}
}
