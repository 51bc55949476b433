package probe

import (
	"maps"
	"path"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
)

// Uses says which code of a release uses each option. Uses.java writes it.
type Uses struct {
	// Constants gives the key of each option by the class and field that declare it.
	Constants map[string]string `json:"constants"`
	// Users has a checksum of the code, by key, by jar and by method.
	Users map[string]map[string]map[string]string `json:"users"`
}

// jars lists the jars that use any option, without their versions.
func (u Uses) jars() map[string]bool {
	jars := map[string]bool{}
	for _, byJar := range u.Users {
		for jar := range byJar {
			jars[diff.Unversioned(jar)] = path.Ext(jar) == ".jar"
		}
	}
	return jars
}

// changedMethods lists, by key, the methods that use an option in either release, and are not the same in both.
// A jar that only the candidate has changes nothing for those who do not add it.
func changedMethods(older, candidate Release) map[string][]string {
	type use struct{ jar, method string }
	jars := older.Uses.jars()
	usesOf := func(r Release) map[string]map[use]string {
		byKey := map[string]map[use]string{}
		for name, byJar := range r.Uses.Users {
			option, _ := r.Catalogue.Lookup(name)
			if byKey[option.Key] == nil {
				byKey[option.Key] = map[use]string{}
			}
			for jar, methods := range byJar {
				for method, checksum := range methods {
					if jars[diff.Unversioned(jar)] {
						// A method may use an option by a deprecated constant too.
						sums := append(strings.Fields(byKey[option.Key][use{diff.Unversioned(jar), method}]), checksum)
						byKey[option.Key][use{diff.Unversioned(jar), method}] = strings.Join(slices.Sorted(slices.Values(sums)), " ")
					}
				}
			}
		}
		return byKey
	}
	before, after, changed := usesOf(older), usesOf(candidate), map[string][]string{}
	for _, key := range diff.CurrentKeys(older.Catalogue) {
		successor, kept := candidate.Catalogue.Lookup(key)
		b, a := before[key], after[successor.Key]
		for _, u := range slices.Concat(slices.Collect(maps.Keys(b)), slices.Collect(maps.Keys(a))) {
			if kept && b[u] != a[u] && !slices.Contains(changed[key], u.method) {
				changed[key] = append(changed[key], u.method)
			}
		}
		slices.Sort(changed[key])
	}
	return changed
}
