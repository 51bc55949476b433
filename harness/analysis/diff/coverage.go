package diff

import (
	"cmp"
	"slices"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// Compared gives, by key, the best grade at which an option was compared. That is empty if both sides ran with it, and it was not read.
type Compared map[string]verdict.Grade

// Add notes that an option was compared.
func (c Compared) Add(key string, grade verdict.Grade) {
	if c[key] == "" || c[key] == verdict.Read {
		c[key] = cmp.Or(grade, c[key])
	}
}

// Coverage counts the options that a user can set, each under its current name. Without a catalogue there is none.
func (c Compared) Coverage(catalogue *setting.Catalogue) *verdict.Coverage {
	if catalogue == nil {
		return nil
	}
	n := &verdict.Coverage{Of: "options"}
	current := Compared{}
	for key, grade := range c {
		if option, known := catalogue.Lookup(key); known {
			current.Add(option.Key, grade)
		}
	}
	for _, key := range CurrentKeys(catalogue) {
		n.Total++
		switch current[key] {
		case "":
			n.NotTested++
		case verdict.Read:
			n.Read++
		default:
			n.InForce++
		}
	}
	return n
}

// WithoutAnswered drops the doubts about options that are known to have changed.
func WithoutAnswered(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(doubt Change) bool {
		return doubt.Kind == NotVerified && slices.ContainsFunc(changes, func(c Change) bool { return c.Fails && c.Key == doubt.Key })
	})
}

// CurrentKeys lists the options that a user can set, less those that are only an old name of another.
func CurrentKeys(catalogue *setting.Catalogue) (keys []string) {
	for _, option := range catalogue.Options {
		if current, _ := catalogue.Lookup(option.Key); option.IsSettable() && current.Key == option.Key {
			keys = append(keys, option.Key)
		}
	}
	return keys
}
