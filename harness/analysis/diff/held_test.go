package diff

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

func byDefault(key, observed string, grade verdict.Grade) verdict.Setting {
	s := cell(key, observed, setting.Default)
	s.Grade = grade
	return s
}

func TestADefaultThatChangesInEffectShows(t *testing.T) {
	before := ran(experiment.HeldDefaults, byDefault("threads", "2", verdict.Held), byDefault("same", "1", verdict.Held),
		byDefault("only-before", "1", verdict.Held), byDefault("not-held-after", "4", verdict.Held))
	after := ran(experiment.HeldDefaults, byDefault("threads", "8", verdict.Held), byDefault("same", "1", verdict.Held),
		byDefault("only-after", "1", verdict.Held), byDefault("not-held-after", "-1", verdict.Read))
	changes := Compare(side("1.19.3", before), side("2.3.0", after), Options{})
	require.Equal(t, []string{"value-changed threads: 2 -> 8 FAILS"}, brief(changes))
	assert.Contains(t, changes[0].Detail, "the option's own has not")
	assert.Empty(t, Compare(side("1.19.3", before), side("2.3.0"), Options{}), "a side that has learnt nothing is no gap")
}

func TestADefaultInForceIsNotComparedWithTheOptionsOwn(t *testing.T) {
	assert.Empty(t, Compare(side("1.19.3", ran("s", byDefault("threads", "-1", verdict.Read))), side("1.19.3", ran("s", byDefault("threads", "8", verdict.Held))), Options{}))
}
