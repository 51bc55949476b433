package scenarios

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
)

// checkAlone finds the mistakes that show before any Flink is fetched.
func (s *Scenario) checkAlone(problems *Problems) {
	if slices.ContainsFunc(s.Layers, func(g Given) bool { return !slices.Contains(setting.Layers, g.Layer) }) {
		return // a misspelt layer would seem to set nothing
	}
	r := s.readWith(release.Release{Version: semver.New(2, 0, 0, "", "")}, nil, problems)
	r.checkLayers()
	r.checkTypes()
	for i, expectation := range s.Expect {
		for _, rule := range expectation.Rules {
			// What a literal file sets depends on the release that reads it.
			if len(s.Files) == 0 && (len(s.Layers) > 0 || !s.broken) {
				r.checkRule(i, rule)
			}
		}
	}
}

// check finds the mistakes that show with this Flink. It says why the scenario is skipped, or nothing.
func (r *reading) check() (skip string) {
	if !r.flink.In(r.Flink) {
		return "the scenario is for Flink " + r.Flink
	}
	r.checkLayers()
	r.checkTypes()
	for key, at := range r.unknownKeys() {
		if r.BuiltIn {
			return "this Flink has no option " + key
		}
		if r.problems.full() {
			break
		}
		r.problems.add(at, `Flink %s has no option %s%s. If you mean an unknown key, list it under "unknown"`, r.flink.Version, key, r.hintFor(key))
	}
	return ""
}

// checkLayers refuses what no Flink could be given.
func (r *reading) checkLayers() {
	var layers []setting.Layer
	byKey := map[string][]value{}
	for _, v := range r.values {
		if layers = append(layers, v.Layer); v.Inline {
			continue // raw arguments and literal files may repeat a key
		}
		for _, earlier := range byKey[v.Key] {
			if earlier.Layer == v.Layer || sameSide(earlier.Layer, v.Layer) {
				r.problems.add(v.at, "%s is already set for this side by %s, on line %d; use client-file and cluster-file, or files for a literal duplicate",
					v.Key, earlier.Layer, earlier.at.Line)
			}
		}
		byKey[v.Key] = append(byKey[v.Key], v)
	}
	submitter, chooser := experiment.SubmitterFor(layers)
	for _, v := range r.values {
		if slices.Contains(submitter.Lacks, v.Layer) {
			r.problems.add(v.at, "the layer %s goes through %s, which has no layer %s", chooser, submitter.Title, v.Layer)
		}
	}
	expectedAs := map[string]string{}
	for i, subject := range r.subjects {
		at := r.Expect[i].At
		if err := subject.CheckView(); err != nil {
			r.problems.add(at, "%v", err)
		}
		if first, taken := expectedAs[subject.FullName()]; taken {
			r.problems.add(at, "%s and %s name one setting; expect it once", first, r.Expect[i].Key)
		} else {
			expectedAs[subject.FullName()] = r.Expect[i].Key
		}
		if r.Subsets && slices.ContainsFunc(r.given[i], func(v value) bool { return v.Inline }) {
			r.problems.add(at, "subsets cannot take %s out of args or of a literal file; give it under layers", r.Expect[i].Key)
		}
	}
	if r.YARN.Leftover && slices.ContainsFunc(r.Modes, func(m experiment.Mode) bool { return m.Spec().Session && m.Spec().Platform.SessionFile != "" }) {
		r.problems.add(r.At, "a yarn-session writes its own .yarn-properties file over a leftover one; use omit-target to have it read")
	}
}

// unknownKeys yields the keys that this Flink does not have, and that the scenario does not list as unknown.
func (r *reading) unknownKeys() iter.Seq2[string, Position] {
	listed := map[string]bool{}
	for _, key := range r.Unknown {
		listed[key] = true
	}
	return func(yield func(string, Position) bool) {
		visit := func(key string, at Position) bool {
			return listed[key] || r.catalogue.Has(key) || podtemplate.IsOwnKey(key) || yield(key, at)
		}
		for _, v := range r.values {
			if !visit(v.Key, v.at) {
				return
			}
		}
		for _, expectation := range r.Expect {
			key, _, _ := strings.Cut(expectation.Key, "@")
			if !visit(cmp.Or(setting.Variables[key], key), expectation.At) {
				return
			}
		}
	}
}

// hintFor says what an unknown key may have meant, ready to follow a message.
func (r *reading) hintFor(key string) string {
	if last, removed := r.catalogue.Removed(key); removed {
		hint := "; it was removed after Flink " + last
		if replacement := r.catalogue.Replacement(key); replacement != "" {
			hint += ", and is now " + replacement
		}
		return hint
	}
	if nearest := r.catalogue.Nearest(key); nearest != "" {
		return "; the nearest is " + nearest
	}
	return ""
}

// checkTypes refuses values that are not of their option's type, unless Flink's own refusal is wanted.
// Raw arguments and literal files are left alone: they are the way to give Flink anything at all.
func (r *reading) checkTypes() {
	if r.expectsRefusal() || r.broken {
		return
	}
	for _, v := range r.values {
		option, known := r.catalogue.Lookup(v.Key)
		if r.catalogue == nil {
			entry := witness.Resolve(v.Key, nil).Entry
			known = entry != nil && entry.Keys[0] == v.Key
			if known {
				option = setting.Option{Type: entry.Type}
			}
		}
		// The test job's setters take - for _ in a constant.
		isConstant := v.Layer == setting.Setter && option.Takes(strings.ReplaceAll(v.Text, "-", "_"))
		if known && !v.Inline && !isConstant && !option.Takes(v.Text) {
			why := cmp.Or(slipIn(v.Text), fmt.Sprintf(`; it takes %s. If Flink is to refuse it, give the field "refused"`, option.Describe()))
			r.problems.add(v.at, "Flink cannot read %q for %s%s", v.Text, v.Key, why)
		}
	}
}
