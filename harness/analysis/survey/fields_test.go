package survey

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

func (f *fake) learnt() map[string]evidence.Learnt {
	learnt := map[string]evidence.Learnt{}
	for _, option := range f.options {
		field := evidence.Witness{Role: "jobmanager", Field: "Holder." + option.Key, Factor: "1"}
		if option.Type == setting.Boolean {
			field.Factor, field.Means = "", map[string]string{"true": "true", "false": "false"}
		}
		if f.pretends[option.Key].held != nil {
			learnt[option.Key] = evidence.Learnt{Type: option.Type, Witnesses: []evidence.Witness{field}}
		}
	}
	return learnt
}

// snapshot gives no field to an option whose order is empty.
func (f *fake) snapshot(c experiment.Case) evidence.Snapshot {
	var lines []learn.Line
	for _, option := range f.options {
		text, found := strongest(c, option.Key, f.pretends[option.Key].held)
		if !found {
			text = *option.Default
		}
		if len(f.pretends[option.Key].held) > 0 {
			lines = append(lines, learn.Line{Process: "jobmanager-1", Field: "Holder." + option.Key, Kind: evidence.Number, Value: option.Canonical(text)})
		}
	}
	return learn.Keep(lines, f.learnt(), nil)
}

func TestAnOptionWithWitnessesIsRankedByThem(t *testing.T) {
	f := newFake(t)
	ofCluster := order{setting.Session, setting.ClusterFile}
	for key, kind := range map[string]setting.Type{"some.timeout": setting.Duration, "some.switch": setting.Boolean} {
		byDefault := map[setting.Type]string{setting.Duration: "5 s", setting.Boolean: "false"}[kind]
		f.add(key, kind, byDefault, pretence{readers: map[string]order{"jobmanager": ofCluster}, held: ofCluster})
	}
	f.add("absent.timeout", setting.Duration, "5 s", pretence{readers: map[string]order{"jobmanager": ofCluster}, held: order{}})
	rows, _ := f.survey()
	for key, grade := range map[string]verdict.Grade{"some.timeout": verdict.Held, "some.switch": verdict.Held, "absent.timeout": verdict.Read} {
		assert.Equal(t, "ordered session > cluster-file > default", answer(rows[key]), key)
		assert.Equal(t, grade, rows[key].Grade, key)
	}
	assert.Contains(t, rows["absent.timeout"].Detail, "its fields did not decide")
}

func TestALayerThatIsReadAndNotHeldIsIgnored(t *testing.T) {
	f := newFake(t)
	f.add("some.timeout", setting.Duration, "5 s", pretence{
		readers: map[string]order{"jobmanager": {setting.Code, setting.ClusterFile}}, held: order{setting.Code},
	})
	rows, _ := f.survey()
	row := rows["some.timeout"]
	assert.Equal(t, "ordered code > default", answer(row))
	assert.Contains(t, row.Ignored, setting.ClusterFile)
	assert.Equal(t, []string{"what was held shows default, but the jobmanager last read cluster-file, in Reader.read"}, row.Disagreements)
}
