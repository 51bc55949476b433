package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// disagreement says that one process holds or read different values of an option.
type disagreement string

func (d disagreement) Error() string { return string(d) }

// hold raises a decision by reads to one by the fields of live objects. Where those prove nothing, it leaves the decision as it is.
func (d *decision) hold(seen *witness.Evidence) error {
	live, fromCode, err := seen.Holdings(d.subject.Option.Key, d.subject.Learnt, d.subject.GivenKeys)
	if err != nil || len(live) == 0 {
		return err
	}
	trace, err := seen.Trace()
	if err != nil {
		return err
	}
	h := holder{decision: d, kind: d.subject.Learnt[d.subject.Option.Key].Type, trace: trace, live: live, fromCode: fromCode, idle: seen.Record.Idle != ""}
	if !h.isTelling() {
		return nil
	}
	d.Grade, d.Evidence = Held, append([]string{evidence.SnapshotFile}, d.Evidence...)
	for _, holding := range live {
		d.Fields = append(d.Fields, Field{Process: holding.Process, Name: holding.Field, Value: h.observed(holding.Value)})
	}
	switch {
	case h.disagrees():
		d.Observed, d.Value = "", ""
		return disagreement("the fields that follow this option disagree: " + h.describe())
	case !h.agreesWithReads(), h.Winner != setting.Default && len(h.handedOver(live[0].Value)) > 0:
		h.decide()
	}
	return nil
}

// holder compares the values that are held with the candidates and the reads.
type holder struct {
	*decision
	kind           setting.Type
	trace          *witness.Trace
	live, fromCode []witness.Holding
	idle           bool // the tasks did not run
}

func (h holder) is(text, held string) bool { return witness.HeldCanonical(h.kind, text) == held }

// observed spells a held value as a read of it would be, also where Flink declares a duration, a size or a choice as text.
func (h holder) observed(held string) string {
	if h.kind == h.subject.Option.Type {
		return held
	}
	if same := h.matching(func(v experiment.Value) bool { return h.is(v.Text, held) }); len(same) > 0 {
		return h.subject.Canonical(h.candidates[same[0]].Text)
	}
	return h.humane(held)
}

func (h holder) humane(held string) string { return setting.Humane(held, h.kind.Unit()) }

func (h holder) all(fits func(witness.Holding) bool) bool {
	return !slices.ContainsFunc(h.live, func(holding witness.Holding) bool { return !fits(holding) })
}

// isTelling reports whether the fields can speak for the option in this run.
func (h holder) isTelling() bool {
	isKnown := func(holding witness.Holding) bool {
		return holding.Value != "" && len(h.matching(func(v experiment.Value) bool { return h.is(v.Text, holding.Value) })) > 0
	}
	switch {
	case h.Winner == setting.Unread: // The object may have been made with a constant, for a feature that is off.
		return h.kind != setting.Text && h.all(func(holding witness.Holding) bool { return len(h.handedOver(holding.Value)) > 0 })
	case h.kind == setting.Text && !h.all(isKnown): // Flink may have written the text anew.
		return false
	case h.all(func(holding witness.Holding) bool { return len(h.handedOver(holding.Value)) > 0 }):
		return true
	case h.idle && h.lacksARole(): // The tasks might have got another value.
		return false
	case !h.all(isKnown) && h.readASpecialNumber(), h.readAnUntriedChoice():
		return false
	}
	// A process that read another value, and has none of the fields, may well use that value.
	// The client's read only serves the cluster if that never looks the key up by itself.
	lookups := h.trace.LastReads(h.subject.Keys)
	clusterLooks := slices.ContainsFunc(lookups, func(e witness.Event) bool { return e.Role() != string(experiment.Client) })
	return !slices.ContainsFunc(lookups, func(read witness.Event) bool {
		isCovered := slices.ContainsFunc(h.live, func(holding witness.Holding) bool {
			return holding.Process == read.Process || h.is(read.Value, holding.Value)
		})
		return read.Found() && !isCovered && clusterLooks
	})
}

// lacksARole reports whether some kind of process has witnesses, and none of them was found in it.
func (h holder) lacksARole() bool {
	return slices.ContainsFunc(h.subject.Learnt[h.subject.Option.Key].Witnesses, func(w evidence.Witness) bool {
		return h.all(func(holding witness.Holding) bool { return witness.RoleOf(holding.Process) != w.Role })
	})
}

// readAnUntriedChoice reports whether a word was read that the witnesses were not learnt with. It may be another name for one that they were.
func (h holder) readAnUntriedChoice() bool {
	return slices.ContainsFunc(h.trace.LastReads(h.subject.Keys), func(read witness.Event) bool {
		return read.Found() && h.kind == setting.Enum && !slices.ContainsFunc(h.subject.Learnt[h.subject.Option.Key].Witnesses, func(w evidence.Witness) bool {
			return w.Means == nil || slices.Contains(slices.Collect(maps.Values(w.Means)), witness.HeldCanonical(h.kind, read.Value))
		})
	})
}

// readASpecialNumber reports whether zero or less was read. No marker is like that, and Flink often holds another number for it.
func (h holder) readASpecialNumber() bool {
	return slices.ContainsFunc(h.trace.LastReads(h.subject.Keys), func(read witness.Event) bool {
		number, err := strconv.ParseFloat(witness.HeldCanonical(h.kind, read.Value), 64)
		return read.Found() && err == nil && number <= 0
	})
}

func (h holder) handedOver(value string) []witness.Holding {
	return slices.DeleteFunc(slices.Clone(h.fromCode), func(holding witness.Holding) bool { return holding.Value != value })
}

func (h holder) disagrees() bool {
	return !h.all(func(a witness.Holding) bool {
		return h.all(func(b witness.Holding) bool { return a.Process != b.Process || a.Value == b.Value })
	})
}

func (h holder) describe() string {
	var each []string
	for _, holding := range h.live {
		role := cmp.Or(experiment.Role(witness.RoleOf(holding.Process)).Title(), "the "+holding.Process)
		each = append(each, fmt.Sprintf("%s has %s in %s", holding.Field, h.humane(holding.Value), role))
	}
	return strings.Join(slices.Compact(each), ", ")
}

// agreesWithReads reports whether the winner of the reads has the value that is held. Those then tell apart the layers that give it alike.
func (h holder) agreesWithReads() bool {
	winners := h.winners()
	return !h.subject.ByFields && h.Winner != setting.Split && len(winners) > 0 &&
		h.all(func(holding witness.Holding) bool { return h.is(h.candidates[winners[0]].Text, holding.Value) })
}

// decide names the winner by the fields alone.
func (h holder) decide() {
	fellBack := h.Winner == setting.Default
	h.clearWinner()
	h.Reads, h.Parts, h.doubt = h.Parts, nil, ""
	var sources []int
	for _, holding := range h.live {
		if slices.ContainsFunc(h.Parts, func(p Part) bool { return p.Where == holding.Process }) {
			continue
		}
		sources = h.sourcesOfHeld(holding, fellBack)
		h.Parts = append(h.Parts, Part{Where: holding.Process, Observed: h.observed(holding.Value), Winner: h.layerOf(sources), Origin: h.originOf(sources), Reader: holding.Field})
		h.markWinner(sources)
	}
	first := h.Parts[0]
	if !h.all(func(holding witness.Holding) bool { return holding.Value == h.live[0].Value }) {
		h.markSplit(h.Unit)
		return
	}
	h.Winner, h.Observed, h.Value = first.Winner, first.Observed, h.humane(h.live[0].Value)
	h.markWinner(sources)
	h.noteTie("", sources, h.Value)
}

// sourcesOfHeld finds the candidates behind a held value. It adds one where the job's code, or Flink itself, is known to have made the value.
func (h holder) sourcesOfHeld(holding witness.Holding, fellBack bool) []int {
	equal := func(v experiment.Value) bool { return v.Text != "" && h.is(v.Text, holding.Value) }
	// A value that no process ever read only happens to be the same.
	wasRead := slices.ContainsFunc(h.trace.Lookups(h.subject.Keys...), func(e witness.Event) bool { return e.Found() && h.is(e.Value, holding.Value) })
	given := h.matching(func(v experiment.Value) bool {
		return v.Layer != setting.Default && equal(v) && (wasRead || v.Layer.IsJobCode())
	})
	byDefault := h.matching(func(v experiment.Value) bool { return v.Layer == setting.Default && equal(v) })
	add := func(value experiment.Value) []int {
		if !slices.Contains(h.candidates, value) {
			h.addCandidates(value)
		}
		return []int{slices.Index(h.candidates, value)}
	}
	text := h.humane(holding.Value)
	switch fromCode := h.handedOver(holding.Value); {
	case h.subject.ByFields && len(given) > 0:
		return append(given, byDefault...)
	case len(fromCode) > 0: // The code may have a value of its own, or may have taken it from a layer that gives the same.
		return append(given, add(experiment.Value{Layer: setting.Setter, Key: h.subject.Option.Key, Text: text, Origin: fromCode[len(fromCode)-1].Origin})...)
	case len(given) > 0:
		return given
	case len(byDefault) == 0 && fellBack:
		return add(defaultOf(h.subject, text, "derived by Flink"))
	}
	return byDefault
}
