package diff

import (
	"cmp"

	"flinklab/harness/judge/verdict"
)

func (c *comparison) surveys() {
	type option struct{ mode, key string }
	byKey := func(row verdict.SurveyRow) option { return option{row.Mode, row.Key} }
	byNewName := func(row verdict.SurveyRow) option {
		successor, _ := c.after.Catalogue.Lookup(row.Key)
		return option{row.Mode, cmp.Or(successor.Key, row.Key)}
	}
	for _, p := range pairUp(c.before.survey, c.after.survey, byKey, byNewName) {
		b, a := orZero(p.before), orZero(p.after)
		if (p.after == nil && c.after.lacks(b.Key)) || (p.before == nil && c.before.lacks(a.Key)) {
			continue // it is listed with the catalogue's changes
		}
		if b.Status == a.Status && b.Status == verdict.SurveyBroke {
			continue
		}
		change := Change{
			Key: cmp.Or(b.Key, a.Key), Mode: cmp.Or(b.Mode, a.Mode), Before: order(b), After: order(a),
			From: c.before.source("", b.Evidence), To: c.after.source("", a.Evidence),
		}
		gap := change
		gap.Detail = cmp.Or(a.Detail, b.Detail)
		if !c.bothDecided(rowState(p.before), rowState(p.after), gap) {
			continue
		}
		change.Grade = cmp.Or(weaker(b.Grade, a.Grade), verdict.Read)
		if a.Status == verdict.SurveyUnread {
			c.keys.Add(a.Key, "")
		} else {
			c.keys.Add(a.Key, change.Grade)
		}
		if change.Before != change.After {
			c.add(OrderChanged, change)
		} else if fell(b.Grade, a.Grade) {
			c.gradeFell(change, a.Key, b.Grade)
		}
	}
}

// lacks reports whether the release is known to have no option of its own under this key.
func (f flink) lacks(key string) bool {
	option, _ := f.Catalogue.Lookup(key)
	return f.Catalogue != nil && option.Key != key
}

func rowState(row *verdict.SurveyRow) state {
	switch {
	case row == nil:
		return absent
	case row.Status == verdict.SurveyExcluded:
		return skipped
	case row.Status == verdict.SurveyBroke || row.Status == verdict.SurveyUndecided:
		return undecided
	default:
		return decided
	}
}

func order(row verdict.SurveyRow) string {
	switch {
	case row.Status == verdict.SurveyOrdered:
		return row.Ranking()
	case row.Status == verdict.SurveySplit && row.Ranking() != "":
		return row.Status + ": " + row.Ranking()
	default:
		return row.Status
	}
}
