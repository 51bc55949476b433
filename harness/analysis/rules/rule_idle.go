package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var idle = Rule{
	Name: "idle", Needs: Run,
	Problems: Docs{NoEffect: "It is an option of a feature that another setting has replaced or turned off."},
	Remedy:   "Keep the one of the two settings that you meant.",
	onValue: func(v value) *Finding {
		row, other, found := v.idler()
		switch s := v.setting; {
		case !found, v.standing == won && s.Grade != verdict.Read, v.hasLost() && v.hasWinner() && v.winner.Layer != setting.Default:
			return nil
		case row.by == managedRocksDB:
			return v.idleCache()
		case other.Key == "" || v.subject.Option.Type == setting.Boolean && v.subject.Equal(v.input.Text, "false"):
			return nil
		case v.standing == won:
			return v.idleBeside(other, "Flink reads it all the same").inferredIf(true)
		case s.Outcome == verdict.Skip:
			return v.idleBeside(other, s.Reason)
		}
		return v.idleBeside(other, "the run had no use for it")
	},
}

// idler is a setting beside some of whose values Flink has no use for some keys.
type idler struct {
	keys *regexp.Regexp
	by   string
	// needs is the value that the keys need. It may name a group of keys.
	needs string
}

const managedRocksDB = "state.backend.rocksdb.memory.managed"

var idlers = []idler{
	{regexp.MustCompile(`^restart-strategy\.([^.]+)\..*`), "restart-strategy.type", "$1"},
	{regexp.MustCompile(`^execution\.checkpointing\.(unaligned\..*|aligned-checkpoint-timeout)$`), "execution.checkpointing.mode", "EXACTLY_ONCE"},
	{regexp.MustCompile(`^state\.backend\.(rocksdb|forst)\..*`), "state.backend.type", "$1"},
	{regexp.MustCompile(`^state\.backend\.rocksdb\.block\.cache-size$`), managedRocksDB, "false"},
	{regexp.MustCompile(`^table\.exec\.mini-batch\.(allow-latency|size)$`), "table.exec.mini-batch.enabled", "true"},
}

// idler finds the setting whose value in this run leaves no use for this one. The input is zero if that value is not the user's.
func (v value) idler() (row idler, other given.Input, found bool) {
	if v.standing != won && v.standing != lost || len(v.Runs) > 1 { // Another job may have had a use for it.
		return row, other, false
	}
	for _, row := range idlers {
		by, key := v.Subject(row.by), v.subject.Option.Key
		if !row.keys.MatchString(key) {
			continue
		}
		other, isGiven := v.rivalOf(given.Input{Value: given.Value{Key: row.by}})
		if strings.Contains(by.Canonical(other.Text), ".") {
			continue // A class of the user's own may be built on any backend.
		}
		if !isGiven && row.by == managedRocksDB || isGiven && !by.Equal(other.Text, row.keys.ReplaceAllString(key, row.needs)) {
			return row, other, true
		}
	}
	return row, other, false
}

// idleBeside is only a note for a file's value that one job has no use for.
func (v value) idleBeside(other given.Input, seen string, evidence ...string) *Finding {
	message := fmt.Sprintf("it has no effect, because %s is %s at %s: %s", other.Key, other.Text, other.Span.Place(), seen)
	found := problem(v.input, NoEffect, message, append(evidence, v.setting.Evidence...)...)
	if v.input.Layer.IsFile() && !other.Layer.IsFile() {
		found.Severity = verdict.Note
	}
	return found.fixedBy(removalOr(v.input, fmt.Sprintf("%s; if you meant it to count, change %s instead", removal(v.input).Text, other.Key)))
}

func (v value) idleCache() *Finding {
	caches := v.Evidence.BlockCaches()
	if len(caches) == 0 || slices.ContainsFunc(caches, func(l witness.Line) bool { return v.subject.Equal(l.Text, v.input.Text) }) ||
		slices.ContainsFunc(v.Inputs, func(other given.Input) bool { return fixedRocksDBKeys.MatchString(other.Key) }) {
		return nil
	}
	message := fmt.Sprintf("it has no effect, because %s is true: RocksDB's cache is a share of the managed memory, and has %s bytes", managedRocksDB, caches[0].Text)
	return problem(v.input, NoEffect, message, v.file(caches[0].File)).
		fixedBy(removalOr(v.input, removal(v.input).Text+"; if you meant it to count, set "+managedRocksDB+" to false instead"))
}
