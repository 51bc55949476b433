package inforce

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

const parallelism = "parallelism.default"

func (s Side) subject(key string) witness.Subject {
	return witness.Resolve(key, s.Flink.Catalogue, experiment.Mode(s.Mode))
}

// keys has one key for each setting that was given on a side, is measured, or has a witness. A user's spelling comes first.
func (c *comparer) keys() (keys []string) {
	var all []string
	for _, input := range slices.Concat(c.after.Inputs, c.before.Inputs) {
		if input.Form == given.Setting && !input.IsKeylessOption() && !input.Is(given.NoSetting) {
			all = append(all, witness.KeyOf(input.Candidate()))
		}
	}
	for _, entry := range witness.Table {
		if !entry.Sweeping && !strings.Contains(entry.Keys[0], "*") {
			all = append(all, entry.Keys[0])
		}
	}
	all = slices.Concat(all, slices.Sorted(maps.Keys(c.before.Flink.Learnt)), slices.Sorted(maps.Keys(c.after.Flink.Learnt)))
	// A new name means nothing to the older release, so the name that both know is taken.
	done := map[string]bool{"": true, cmdline.KeyTarget: true}
	for _, key := range all {
		if !c.before.Flink.Catalogue.Has(key) {
			names := c.after.subject(key).Keys
			key = names[max(slices.IndexFunc(names, c.before.Flink.Catalogue.Has), slices.Index(names, key), 0)]
		}
		if name := c.after.subject(key).Name; !done[name] {
			keys, done[name] = append(keys, key), true
		}
	}
	return keys
}

func (c *comparer) runs() {
	keys := c.keys()
	before, after := c.before.Judge(keys), c.after.Judge(keys)
	if len(before) != len(after) {
		c.Changes = append(c.Changes, Change{Key: "jobs", Before: counted(len(before)), After: counted(len(after))})
	}
	for job := range min(len(before), len(after)) {
		for _, was := range before[job].Settings {
			if at := slices.IndexFunc(after[job].Settings, func(is verdict.Setting) bool { return is.Key == was.Key }); at >= 0 {
				c.setting(was, after[job].Settings[at], after[job].Job)
			}
		}
		c.operators(before[job], after[job])
	}
}

func counted(n int) Value { return Value{Text: strconv.Itoa(n), Grade: verdict.Measured} }

func (c *comparer) setting(was, is verdict.Setting, job string) {
	subject := c.after.subject(is.Key)
	change := Change{
		Key: is.Key, At: job, Before: valueOf(was), After: valueOf(is),
		Keys: slices.Concat(subject.Keys, c.before.subject(was.Key).Keys), Physical: subject.Entry != nil && subject.Entry.Physical,
	}
	if !subject.IsMeasuredOnJob() {
		change.At = ""
	}
	isGiven := slices.ContainsFunc(slices.Concat(was.Layers, is.Layers), isUsers)
	untested := slices.IndexFunc(slices.Concat(c.before.Inputs, c.after.Inputs), func(input given.Input) bool { return input.Is(given.Untested) && change.IsOf(input.Key) })
	switch shownBefore, shownAfter := isShown(was), isShown(is); {
	case untested >= 0:
		change.Why = "the runs had a stand-in for its value"
	case shownBefore && shownAfter && c.cannotTell(was.Observed, is.Observed):
		change.Why = hiddenTwice
	case shownBefore && shownAfter:
		if change.Why = c.whyUnlike(was, is, change); change.Why == "" {
			c.Compared++
			if c.differ(was, is, change) {
				c.Changes = append(c.Changes, change)
			}
		}
	// Another release may lack the measurement, where the same one can only have stopped or begun to use the setting.
	case c.isOneRelease() && (isMeasured(was) && is.Outcome == verdict.Skip || isMeasured(is) && was.Outcome == verdict.Skip):
		c.Compared, c.Changes = c.Compared+1, append(c.Changes, change)
	case isGiven || isMeasured(was) || isMeasured(is):
		change.Why = c.whyNotShown(was, is)
	}
	if change.Why != "" {
		change.Before, change.After = c.before.given(change), c.after.given(change)
		c.NotCompared = append(c.NotCompared, change)
	}
}

func (c *comparer) isOneRelease() bool { return c.before.Flink.Version == c.after.Flink.Version }

func isUsers(l verdict.LayerValue) bool {
	return l.Layer != setting.Default && l.Layer != setting.Harness
}

func isShown(s verdict.Setting) bool {
	return s.Grade != "" && s.Winner != setting.Unread && s.Outcome == verdict.Observed
}

func isMeasured(s verdict.Setting) bool { return isShown(s) && s.Grade == verdict.Measured }

// whyUnlike says why two values cannot be held against each other. A read that found nothing shows the option's own default,
// which need not be the value in force.
func (c *comparer) whyUnlike(was, is verdict.Setting, change Change) string {
	if was.Grade != is.Grade && !change.Before.IsGiven() && !change.After.IsGiven() && !c.isSame(is.Key, was.Observed, is.Observed) {
		return "only one run shows the default that is in force"
	}
	return ""
}

func (c *comparer) whyNotShown(was, is verdict.Setting) string {
	s, where := was, "either run"
	switch {
	case isShown(was):
		s, where = is, c.after.Name
	case isShown(is):
		where = c.before.Name
	}
	if s.Winner == setting.Unread {
		return "nothing read it in " + where
	}
	return strings.TrimSuffix(fmt.Sprintf("it was not seen in %s: %s", where, cmp.Or(s.Reason, is.Reason, was.Reason)), ": ")
}

func (c *comparer) differ(was, is verdict.Setting, change Change) bool {
	if was.Key != parallelism && was.Grade == is.Grade && !slices.Equal(otherValues(was), otherValues(is)) {
		return true
	}
	if !change.Before.IsGiven() && !change.After.IsGiven() && is.Unit == "" && diff.Steady(is.Key, was.Observed) == diff.Steady(is.Key, is.Observed) {
		return false
	}
	// A stand-in or a digest may differ from run to run, where the line behind it does not.
	sameLine := change.Before.IsGiven() && was.Grade == verdict.Read && is.Grade == verdict.Read && change.Before.From.Value == change.After.From.Value
	return !sameLine && !c.isSame(is.Key, was.Observed, is.Observed)
}

// otherValues lists what single operators got, where that is not the value of the whole.
func otherValues(s verdict.Setting) (values []string) {
	for _, part := range s.Parts {
		if s.Grade == verdict.Measured && part.Observed != s.Observed {
			values = append(values, setting.Humane(part.Observed, s.Unit))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func valueOf(s verdict.Setting) Value {
	if !isShown(s) {
		return Value{Text: map[bool]string{true: NotInUse, false: "not seen"}[s.Outcome == verdict.Skip || s.Winner == setting.Unread]}
	}
	v := Value{Text: cmp.Or(setting.Humane(s.Observed, s.Unit), NotSet), Observed: s.Observed, Unit: s.Unit, Grade: s.Grade, Evidence: s.Evidence}
	if others := otherValues(s); len(others) > 0 && s.Key != parallelism {
		v.Text += " (" + strings.Join(others, " or ") + " at some operators)"
	}
	if winner, found := s.WinningValue(); found && isUsers(winner) {
		v.From = winner
	}
	return v
}

// given is the last value that the side gives for a setting, whether or not it wins.
func (s Side) given(change Change) Value {
	for _, input := range slices.Backward(s.Inputs) {
		if change.IsOf(input.Key) && !input.IsMistake() {
			return asLoaded(input)
		}
	}
	return Value{Text: NotSet}
}

// operators compares each vertex's parallelism. One that only follows the job's is no change of its own.
func (c *comparer) operators(before, after verdict.Run) {
	if len(before.Graph) == 0 || len(after.Graph) == 0 { // A test job's operators are not the user's.
		return
	}
	if len(before.Graph) != len(after.Graph) {
		change := Change{Key: "chains of operators", At: after.Job, Before: counted(len(before.Graph)), After: counted(len(after.Graph))}
		if change.Why = "the job's graph has another shape, so its operators were not compared one by one"; c.isOneRelease() {
			c.Changes = append(c.Changes, Change{Key: change.Key, At: change.At, Before: change.Before, After: change.After})
		}
		c.NotCompared = append(c.NotCompared, change)
		return
	}
	whole := slices.IndexFunc(c.Changes, func(change Change) bool { return change.IsOf(parallelism) && change.At == after.Job })
	for i, is := range after.Graph {
		change := Change{Key: "parallelism", At: is.Name, Keys: c.after.subject(parallelism).Keys, Before: ofVertex(before.Graph[i]), After: ofVertex(is)}
		follows := whole >= 0 && c.Changes[whole].Before.Observed == change.Before.Observed && c.Changes[whole].After.Observed == change.After.Observed
		if change.Before.Observed != change.After.Observed && !follows {
			c.Changes = append(c.Changes, change)
		}
	}
}

func ofVertex(vertex verdict.Vertex) Value {
	v := Value{Text: vertex.Parallelism, Observed: vertex.Parallelism, Grade: verdict.Measured}
	if len(vertex.Sources) > 0 && isUsers(vertex.Sources[0]) {
		v.From = vertex.Sources[0]
	}
	return v
}
