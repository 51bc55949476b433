package rules

import (
	"fmt"
	"regexp"
	"strings"

	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
)

var removed = Rule{
	Name: "removed", Needs: Release,
	Problems: Docs{Removed: "An earlier release had the key, and this one has not."},
	Remedy:   "Use the key that took its place, if there is one.",
	onValue: func(v value) *Finding {
		last, isRemoved := v.Flink.Catalogue.Removed(v.input.Key)
		if !isRemoved || !v.isUnknown {
			return nil
		}
		found := problem(v.input, Removed, fmt.Sprintf("Flink %s no longer supports this key; the last release that did is %s", v.Flink.Version, last))
		if replacement := v.Flink.Catalogue.Replacement(v.input.Key); replacement != "" {
			found.Advice = "the key is now " + replacement
		}
		return v.unlessJarHoldsKey(found.fixedBy(v.remediesForRemoved(v.input)...))
	},
}

func (f *Facts) remediesForRemoved(input given.Input) []Remedy {
	replacement := f.Flink.Catalogue.Replacement(input.Key)
	switch {
	case factoryKeys.MatchString(replacement):
		factory := strings.TrimSuffix(input.Text, "Factory") + "Factory"
		return []Remedy{rewrite(input, fmt.Sprintf("replace it with %s: %s", replacement, factory), patch.Edit{Op: patch.Rewrite, Keys: []string{replacement}, Text: factory})}
	case replacement != "":
		return []Remedy{rename(input, replacement)}
	case IsOfSecurity(input.Key) && input.Text != "false": // To delete the line would only hide that the protection is gone.
		text := "get the same protection in another way, and only then delete " + written(input)
		if narrower := f.narrowerKeys(input.Key); len(narrower) > 0 {
			text = "set those of " + strings.Join(narrower, " and ") + " that you need, and only then delete " + written(input)
		}
		return []Remedy{described(text)}
	}
	return []Remedy{removalForAll(input)}
}

// narrowerKeys lists the options whose keys have one more word before the last, as security.ssl.rest.enabled has.
func (f *Facts) narrowerKeys(key string) (keys []string) {
	at := strings.LastIndex(key, ".") + 1
	pattern := regexp.MustCompile("^" + regexp.QuoteMeta(key[:at]) + `[^.]+\.` + regexp.QuoteMeta(key[at:]) + "$")
	for _, option := range f.Flink.Catalogue.Options {
		if pattern.MatchString(option.Key) {
			keys = append(keys, option.Key)
		}
	}
	return keys
}
