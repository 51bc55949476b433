package saved

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/judge/evidence"
)

func TestOnlyTheSameValidationIsResumedOrMerged(t *testing.T) {
	first := Validation{Tool: "v1", Plan: []string{"artefacts", "probes"}, Sides: [2]evidence.Artefact{{SHA256: "a", JDK: "17"}, {SHA256: "b", JDK: "17"}}}
	later := first
	later.State, later.Shard, later.Stages = evidence.Interrupted, evidence.Shard{Index: 2, Count: 2}, []Stage{{Name: "probes"}}
	assert.True(t, later.IsPartOf(first))

	for name, change := range map[string]func(*Validation){
		"candidate":     func(v *Validation) { v.Sides[1].SHA256 = "c" },
		"older release": func(v *Validation) { v.Sides[0].SHA256 = "c" },
		"JDK":           func(v *Validation) { v.Sides[1].JDK = "11" },
		"flinklab":      func(v *Validation) { v.Tool = "v2" },
		"tuning":        func(v *Validation) { v.Stock = true },
		"stages":        func(v *Validation) { v.Plan = v.Plan[:1] },
		"modes":         func(v *Validation) { v.NotRun = []string{"yarn-session"} },
	} {
		other := first
		change(&other)
		assert.False(t, other.IsPartOf(first), name)
	}
}
