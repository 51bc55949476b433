package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/input/patch"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// loss is why an input had no effect.
type loss struct {
	kind, message, advice string
	evidence              []string
	inferred              bool
	// remedies are set where the reason calls for others than the kind of finding does.
	remedies []Remedy
}

// whyLost finds the reason in who won, and in which process looked the key up, when, and what it found.
func (r inputResult) whyLost() loss {
	for _, reason := range []func() (loss, bool){r.leftOutOfPod, r.brokeStartScript, r.inAnotherContainer, r.lostToAnotherSetting, r.overwrittenByFlink} {
		if why, applies := reason(); applies {
			return why
		}
	}
	winner, hasWinner := winnerOf(r.setting)
	layer := r.input.Layer
	onCommandLine := layer == setting.CLI || layer == setting.Flag
	wasRead := len(r.reads) > 0
	// A key that the cluster looked for in vain did not lose to its rival: it never got there.
	absent := !wasRead && slices.ContainsFunc(r.lookups, func(e witness.Event) bool { return e.Key == r.input.Key && !e.Found() && onCluster(e) })
	dropped := onCommandLine && !wasRead && (!winner.Layer.Is("P0") || strings.HasPrefix(r.input.Spelling, "-y"))
	because := func(kind, message string) loss { return loss{kind: kind, message: message + r.instead()} }
	switch {
	case r.input.ResetAt != "":
		return because(Overridden, "the RESET at "+r.input.ResetAt+" took it back; ")
	case hasWinner && !absent && winner.Key != r.input.Key && winner.Layer != setting.Default && !winner.Layer.Is("P1"):
		return lostTo(winner)
	case hasWinner && (winner.Layer.Is("P1") || winner.Layer == layer):
		return because(Overridden, "")
	case dropped && slices.ContainsFunc(r.lookups, inClient):
		return r.droppedByClient()
	case layer.Is("P1"), onCommandLine && r.setup.Mode.Spec().Session && !r.clientDecides():
		return r.whyJobsValueLost()
	case layer == setting.Session && r.setup.Platform.Leftover && !wasRead:
		return because(Dropped, "this command-line mode takes nothing from a session's leftover file; ")
	case layer == setting.ClientFile && !r.clientDecides():
		return because(WrongSide, fmt.Sprintf("it is in the client's file, and %s took the key from the cluster's side; ", roles(only(r.lookups, onCluster))))
	case (layer == setting.ClusterFile || layer == setting.Session) && !isUsersChoice(winner) && r.clientLookedElsewhere():
		return because(WrongSide, "it was given to the cluster, and the client, which builds the job, never had it; ")
	case dropped:
		return r.droppedByClient()
	case r.setting.Grade == verdict.Read && winner.Layer == setting.Default && slices.ContainsFunc(r.lookups, witness.Event.Found):
		return loss{kind: Overridden, message: r.observed() + " was read in its place; the run does not show who wrote that"}
	case !wasRead && len(r.lookups) > 0 && (!hasWinner || winner.Layer == setting.Default):
		why := because(NeverRead, roles(r.lookups)+" looked the key up and never found this value; ")
		parents := only(r.inputs, func(other Input) bool { return strings.HasPrefix(r.input.Key, other.Key+".") })
		why.advice, why.remedies = r.adviceOnNesting(parents), r.unnesting(parents, r.input)
		if why.advice != "" {
			why.message += ". " + cannotNest
		}
		return why
	}
	return because(Overridden, "")
}

func (r inputResult) droppedByClient() loss {
	why := loss{kind: Dropped, message: fmt.Sprintf("Flink drops %s from this kind of command line; %s", r.input.Spelling, r.instead())}
	if spec := r.setup.Mode.Spec(); r.input.Spelling == "-D" && spec.Platform.SessionFile != "" {
		why.advice = "name the target with -t " + spec.Target + ", or write -yD"
	}
	return why
}

// leftOutOfPod is for a field of a template. Flink takes those from the template's file, so no look-up tells more.
func (r inputResult) leftOutOfPod() (loss, bool) {
	why := loss{kind: Overridden, message: "the pod has another value; " + r.instead(), advice: "take it out of the template"}
	if r.setting.Observed == witness.Absent {
		why.kind, why.message, why.advice = Dropped, "the pod does not have it", "check that the command which starts the cluster gets this template"
	} else if r.catalogue.Has(r.input.Key) {
		why.advice += ", and set " + r.input.Key
	}
	why.advice = cmp.Or(r.input.Advice, why.advice)
	why.remedies = described(why.advice)
	return why, r.input.Layer == setting.PodTemplate
}

func (r inputResult) brokeStartScript() (loss, bool) {
	complaint, log := r.seen.ScriptError(r.input.Key)
	_, actsOnIt := r.setup.Mode.Spec().Platform.ShellActsOn(r.input.Key, r.input.Text)
	if complaint == "" || !actsOnIt || r.setting.Winner != setting.Default {
		return loss{}, false
	}
	why := loss{kind: Dropped, message: fmt.Sprintf("Flink's start script failed on it, and went on without: %q", complaint), evidence: []string{r.file(log)}}
	if strings.ContainsAny(r.input.Text, `"'`) {
		why.message = fmt.Sprintf("the quotes break the eval in Flink's start script (FLINK-38785), which printed %q and went on without these options", complaint)
		why.advice, why.remedies = "remove the quotes", []Remedy{rewrite(r.input, "remove the quotes", patch.Edit{Op: patch.Rewrite, Text: patch.Unquoted(r.input.Text)})}
	}
	return why, true
}

// lostToAnotherSetting is for a value that Flink had no need to read, as it has none for a fraction beside a size.
func (r inputResult) lostToAnotherSetting() (loss, bool) {
	if r.setting.Winner != setting.None || r.subject.Entry == nil || len(r.lookups) > 0 {
		return loss{}, false
	}
	for _, other := range only(r.run.Settings, func(s verdict.Setting) bool { return s.Name == r.subject.Entry.YieldsTo }) {
		if winner, found := winnerOf(other); found && winner.Layer != setting.Default {
			return lostTo(winner), true
		}
	}
	return loss{}, false
}

func lostTo(winner verdict.LayerValue) loss {
	return loss{kind: Overridden, message: fmt.Sprintf("it lost to the key %s, with %s from %s", winner.Key, winner.Value, from(winner))}
}

// restoreFlags gives the flag of bin/flink that its restore settings are taken from, by a word of their keys.
var restoreFlags = map[string]string{"unclaimed-state": "-n", "restore-mode": "-restoreMode", "claim-mode": "-claimMode"}

// overwrittenByFlink is for a value in whose place Flink's own code wrote one that no layer gave.
func (r inputResult) overwrittenByFlink() (loss, bool) {
	puts := only(r.trace.Puts(r.subject.Keys...), func(e witness.Event) bool {
		isSameOption := e.Key == r.input.Key || slices.Contains(r.catalogue.Successors(r.input.Key), e.Key) // and no rival, which Flink may only have derived
		return isSameOption && r.subject.Equal(e.Value, r.setting.Observed) && slices.ContainsFunc(r.lookups, func(read witness.Event) bool { return read.Found() && read.Key == e.Key && e.Before(read) })
	})
	if len(puts) == 0 || (r.setting.Winner != setting.Default && r.setting.Winner != setting.None) {
		return loss{}, false
	}
	put := slices.MinFunc(puts, func(a, b witness.Event) int { return cmp.Compare(a.Time, b.Time) })
	writer, bug := witness.ClassOf(put.By), "FLINK-34015"
	why := loss{kind: Overridden, message: fmt.Sprintf("%s overwrites this key with %s, in %s", roles([]witness.Event{put}), put.Value, writer)}
	if put.Key != r.input.Key {
		why.message, bug = fmt.Sprintf("%s writes %s under the newer name %s, in %s, and that name wins", roles([]witness.Event{put}), put.Value, put.Key, writer), "FLINK-39673"
	}
	for word, flag := range restoreFlags {
		if writer == "SavepointRestoreSettings" && strings.HasSuffix(put.Key, word) {
			why.message, why.advice = why.message+" ("+bug+")", "use the flag "+flag+" of bin/flink, with -s"
			why.remedies = []Remedy{r.asRestoreFlag(r.input, flag, put.Key)}
		}
	}
	return why, true
}

// moment finds where the input's value entered a configuration: in the job's code, or else in Flink's client.
func (r inputResult) moment() (witness.Event, string) {
	for _, value := range slices.Backward(r.code) {
		switch {
		case value.Key != r.input.Key || !r.input.Layer.Is("P1"):
		case r.setup.Job().Scripted:
			return value.Event, "the job's code set it"
		case value.Origin == r.input.Origin:
			return value.Event, "this line ran"
		}
	}
	if r.input.Layer == setting.Set {
		return r.firstPut(), "this statement ran"
	}
	return r.trace.Submitted, "the job was submitted"
}

func (r inputResult) firstPut() witness.Event {
	for _, put := range r.trace.Puts(r.input.Key) {
		if !onCluster(put) && r.subject.Equal(put.Value, r.input.Text) {
			return put
		}
	}
	return witness.Event{}
}

// whyJobsValueLost is for a value that came with the job. It compares the moment at which that was given with those of the look-ups.
func (r inputResult) whyJobsValueLost() loss {
	given, moment := r.moment()
	others := only(r.lookups, func(e witness.Event) bool { return !r.subject.Saw(e, r.input.Text) })
	if !r.input.Layer.Is("P1") {
		others = only(others, onCluster)
	}
	earlier := only(others, func(e witness.Event) bool { return e.Before(given) })
	elsewhere := only(others, func(e witness.Event) bool { return e.Process != given.Process })
	switch {
	case len(earlier) > 0:
		return loss{kind: TooLate, message: fmt.Sprintf("set too late: %s had looked the key up before %s; %s", roles(earlier), moment, r.instead())}
	case given.Time == 0 && r.setup.Mode.Spec().Session:
		return loss{kind: TooLate, inferred: true, message: "the session was running before the job was submitted, and did not take this from the job; " + r.instead()}
	case len(elsewhere) > 0:
		return loss{kind: WrongSide, message: fmt.Sprintf("it was given to %s, and %s never got the value; %s", roles([]witness.Event{given}), roles(elsewhere), r.instead())}
	}
	return loss{kind: Overridden, message: r.instead()}
}

func inClient(e witness.Event) bool  { return e.Role() == string(experiment.Client) }
func onCluster(e witness.Event) bool { return !inClient(e) }

// clientDecides reports whether the outcome can be the client's doing: it last read the value that won, or no one else asked.
func (r inputResult) clientDecides() bool {
	winner, _ := winnerOf(r.setting)
	return !slices.ContainsFunc(r.lookups, onCluster) || winner.Layer == setting.CLI || winner.Layer == setting.Flag ||
		slices.ContainsFunc(r.trace.LastReads(r.subject.Keys), func(e witness.Event) bool { return !onCluster(e) && r.subject.Saw(e, winner.Value) })
}

// isUsersChoice reports whether the winner is a value that the user gave for one side or process.
func isUsersChoice(winner verdict.LayerValue) bool {
	return winner.Layer.Is("P0") || winner.Layer == setting.ClientFile || winner.Layer == setting.ClusterFile || winner.Layer == setting.Env
}

func (r inputResult) clientLookedElsewhere() bool {
	return !slices.ContainsFunc(r.reads, inClient) && slices.ContainsFunc(r.lookups, inClient)
}

// instead names the winner, and claims no more for it than was seen.
func (r inputResult) instead() string {
	winner, found := winnerOf(r.setting)
	verb := r.setting.Claim()
	switch {
	case !found:
		return r.observed() + ", which you did not give, " + verb
	case winner.Layer == setting.Default:
		return "the default " + verb + strings.TrimSuffix(": "+r.setting.Value, ": ")
	case winner.Layer == setting.With:
		return fmt.Sprintf("the table's %s, %s from %s, %s", winner.Key, winner.Value, from(winner), verb)
	}
	return fmt.Sprintf("%s from %s %s", winner.Value, from(winner), verb)
}

func from(l verdict.LayerValue) string { return placeName(l.Origin) }

// roles names the processes behind some events, each once.
func roles(events []witness.Event) string {
	var names []string
	for _, e := range events {
		names = append(names, cmp.Or(experiment.Role(e.Role()).Title(), "another process"))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return strings.Replace(strings.Join(names, " and "), " and ", ", ", max(len(names)-2, 0))
}

func whatEachFound(events []witness.Event) string {
	var each []string
	for _, e := range events {
		each = append(each, roles([]witness.Event{e})+" found "+cmp.Or(e.Value, "nothing"))
	}
	return strings.Join(slices.Compact(each), ", and ")
}
