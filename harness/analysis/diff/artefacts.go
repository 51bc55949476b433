package diff

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/setting"
)

// Artefact is a release as it lies on the disk.
type Artefact struct {
	Label, Version string
	Home           fs.FS
	Stock          []conffile.Entry
	Catalogue      *setting.Catalogue
}

// SameSeries reports whether two versions differ at most in their patch.
func SameSeries(a, b string) bool { return series(a) == series(b) }

// Artefacts lists what differs in the stock configuration, the scripts, the jars and the options.
// Within a series, whatever a user of the older release could lose by it fails.
func Artefacts(before, after Artefact) ([]Change, error) {
	old, err := filesOf(before.Home)
	if err != nil {
		return nil, err
	}
	current, err := filesOf(after.Home)
	if err != nil {
		return nil, err
	}
	options := slices.DeleteFunc(OptionChanges(before.Catalogue, after.Catalogue), func(c Change) bool {
		option, _ := before.Catalogue.Lookup(c.Key)
		// A lost name is listed under its option. The default image has the release's version in its name.
		return (c.Kind == OptionRemoved && option.Key != c.Key) || (c.Kind == DefaultChanged && strings.ReplaceAll(c.Before, before.Version, after.Version) == c.After)
	})
	changes := slices.Concat(stockChanges(before.Stock, after.Stock), fileChanges(old, current),
		lostUses(before.Catalogue, after.Catalogue), lostNames(before.Catalogue, after.Catalogue), options)
	for i, c := range changes {
		harmless := slices.Contains([]Kind{FileAdded, OptionAdded, OptionRenamed}, c.Kind) || (c.Kind == FileLost && path.Ext(c.Key) != ".jar")
		changes[i].Fails = c.Fails || (!harmless && SameSeries(before.Version, after.Version))
		changes[i].From, changes[i].To = Source{Flink: before.Label}, Source{Flink: after.Label}
	}
	return changes, nil
}

func stockChanges(before, after []conffile.Entry) (changes []Change) {
	for _, p := range pairUp(before, after, func(e conffile.Entry) string { return e.Key }) {
		b, a := orZero(p.before), orZero(p.after)
		change := Change{Kind: StockChanged, Key: a.Key, Before: b.Value, After: a.Value}
		if p.after == nil {
			change.Key = b.Key
		}
		// Of a long list, such as the JVM's options, the words that differ say more than the whole.
		if lost, added := differing(strings.Fields(b.Value), strings.Fields(a.Value)); strings.Count(b.Value, " ") > 2 && len(lost)+len(added) > 0 {
			change.Before, change.After, change.Detail = strings.Join(lost, " "), strings.Join(added, " "), "only the words that differ are shown"
		}
		if b.Value != a.Value || p.before == nil || p.after == nil {
			changes = append(changes, change)
		}
	}
	return changes
}

var jarVersion = regexp.MustCompile(`-\d+\.\d+[\w.]*(-SNAPSHOT|-rc\d+)?\.jar$`)

// Unversioned is a jar's path without its version.
func Unversioned(jar string) string { return jarVersion.ReplaceAllString(jar, ".jar") }

// filesOf gives the jars with no lines, and the scripts and the logging files with those that are no comments.
func filesOf(home fs.FS) (map[string][]string, error) {
	files := map[string][]string{}
	return files, fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		isText := strings.HasPrefix(name, "bin/") || path.Ext(name) == ".sh" || (strings.HasPrefix(name, "conf/") && path.Ext(name) != ".yaml")
		switch {
		case err != nil || entry.IsDir():
			return err
		case path.Ext(name) == ".jar":
			files[Unversioned(name)] = nil
		case isText:
			text, err := fs.ReadFile(home, name)
			files[name] = slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool {
				line = strings.TrimSpace(line)
				return line == "" || (line[0] == '#' && !strings.HasPrefix(line, "#!"))
			})
			return err
		}
		return nil
	})
}

func fileChanges(before, after map[string][]string) (changes []Change) {
	for _, p := range pairUp(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)), func(name string) string { return name }) {
		switch {
		case p.after == nil:
			changes = append(changes, Change{Kind: FileLost, Key: *p.before, Before: *p.before})
		case p.before == nil:
			changes = append(changes, Change{Kind: FileAdded, Key: *p.after, After: *p.after})
		case !slices.Equal(before[*p.before], after[*p.after]):
			lost, added := differing(before[*p.before], after[*p.after])
			change := Change{Kind: ScriptChanged, Key: *p.before, Before: strings.Join(lost, "\n"), After: strings.Join(added, "\n")}
			if len(lost)+len(added) == 0 {
				change.Detail = "it has the same lines in another order"
			}
			changes = append(changes, change)
		}
	}
	return changes
}

// differing gives the lines or words that only one side has.
func differing(before, after []string) (lost, added []string) {
	for _, p := range pairUp(before, after, func(text string) string { return text }) {
		if p.after == nil {
			lost = append(lost, strings.TrimSpace(*p.before))
		} else if p.before == nil {
			added = append(added, strings.TrimSpace(*p.after))
		}
	}
	return lost, added
}
