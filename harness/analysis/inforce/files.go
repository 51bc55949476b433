package inforce

import (
	"fmt"
	"maps"
	"slices"

	"flinklab/harness/input/secret"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// loaded gives what Flink's loader makes of a side's files, by key and by who gets the file. The last line of a key counts.
func (s Side) loaded() map[string]given.Input {
	entries := map[string]given.Input{}
	for _, input := range s.Inputs {
		if input.Layer.IsFile() && input.Key != "" && input.Form == given.Setting && !input.Is(given.NoSetting, given.FileNotRead) {
			for _, side := range []setting.Layer{setting.ClientFile, setting.ClusterFile} {
				if input.Layer == side || input.Layer == setting.File {
					entries[fmt.Sprint(input.Key, "\x00", input.To, side)] = input
				}
			}
		}
	}
	return entries
}

func (c *comparer) files() {
	before, after := c.before.loaded(), c.after.loaded()
	all := maps.Clone(after)
	maps.Copy(all, before)
	for _, place := range slices.Sorted(maps.Keys(all)) {
		key := all[place].Key
		was, hadIt := before[place]
		is, hasIt := after[place]
		change := Change{Key: key, Keys: []string{key}, Before: asLoaded(was), After: asLoaded(is)}
		isListed := func(other Change) bool {
			return other.Key == key && other.Before.From == change.Before.From && other.After.From == change.After.From
		}
		switch {
		case slices.ContainsFunc(c.InFiles[max(len(c.InFiles)-1, 0):], isListed), slices.ContainsFunc(c.NotCompared[max(len(c.NotCompared)-1, 0):], isListed):
		case hadIt && hasIt && c.cannotTell(was.Text, is.Text):
			change.Why = hiddenTwice
			c.NotCompared = append(c.NotCompared, change)
		case hadIt != hasIt || !c.isSame(key, was.Text, is.Text):
			c.InFiles = append(c.InFiles, change)
		}
	}
}

func asLoaded(input given.Input) Value {
	if input.Key == "" {
		return Value{Text: NotSet}
	}
	return Value{Text: input.Text, From: verdict.LayerValue{Layer: input.Layer, Key: input.Key, Value: input.Text, Origin: input.Origin()}}
}

const hiddenTwice = "its value is hidden, and two commands do not hide a text alike"

func (c *comparer) cannotTell(before, after string) bool {
	return (c.before.OwnTokens || c.after.OwnTokens) && (secret.HasToken(before) || secret.HasToken(after))
}

// isSame compares two texts under either release's type, since an option's type can change.
func (c *comparer) isSame(key, before, after string) bool {
	return slices.ContainsFunc([]Side{c.before, c.after}, func(side Side) bool { return side.subject(key).Equal(before, after) })
}
