package verdict

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// In this run the file gives 61000 and -D gives 62000. The first case is on Standalone, where the file wins.
const (
	heldSnapshot  = "held-standalone/snapshot.json"
	heldWitnesses = "witnesses/1.19.3.json"
)

func TestWhatTheFieldsHoldDecides(t *testing.T) {
	cell := copyOf(t, "held").cell("held", heartbeat)
	assert.Equal(t, "pass file 61000", cell.brief())
	assert.Equal(t, Held, cell.Grade)
	assert.Equal(t, "took effect", cell.Claim())
	assert.Contains(t, cell.Fields, Field{Process: "taskmanager-1", Name: "HeartbeatManagerImpl.heartbeatTimeoutIntervalMs", Value: "61000"})

	// The reads still say 61000. No process read 62000, so -D gets no credit for it.
	for held, want := range map[string]string{"50000": "fail default 50000", "7": "fail none 7", "62000": "fail none 62000"} {
		cell := copyOf(t, "held").replace(heldSnapshot, `"61000"`, `"`+held+`"`, -1).cell("held", heartbeat)
		assert.Equal(t, want, cell.brief())
		assert.Equal(t, "61000", cell.Reads[0].Observed)
	}
}

func TestFieldsThatDisagreeAreShownAndDoNotDecide(t *testing.T) {
	cell := copyOf(t, "held").replace(heldSnapshot, `"61000"`, `"50000"`, 1).cell("held", heartbeat)
	assert.Equal(t, Inconclusive, cell.Outcome)
	assert.Empty(t, cell.Winner)
	assert.Regexp(t, `disagree: \S+ has 50000 in the JobManager, \S+ has 61000 in the JobManager`, cell.Reason)
}

func TestProcessesThatHoldDifferentValuesAreSplit(t *testing.T) {
	const inTaskManager = "\"taskmanager-1\",\n   \"kind\": \"number\",\n   \"value\": "
	cell := copyOf(t, "held").replace(heldSnapshot, inTaskManager+`"61000"`, inTaskManager+`"50000"`, -1).cell("held", heartbeat)
	assert.Equal(t, "fail split jobmanager: 61000, taskmanager: 50000", cell.brief())
}

func TestAnAbsentFieldProvesNothing(t *testing.T) {
	const inTaskManager = "\"taskmanager-1\",\n   \"kind\": \"number\""
	for name, r := range map[string]recording{
		"no snapshot": copyOf(t, "held").remove(heldSnapshot),
		"no value":    copyOf(t, "held").replace(heldSnapshot, `"number"`, `"constant"`, -1),
		// The TaskManager read 61000, and may well use it.
		"in one process": copyOf(t, "held").replace(heldSnapshot, inTaskManager, `"taskmanager-1", "kind": "constant"`, -1).replace(heldSnapshot, `"61000"`, `"50000"`, -1),
	} {
		cell := r.cell("held", heartbeat)
		assert.Equal(t, "pass file 61000", cell.brief(), name)
		assert.Equal(t, Read, cell.Grade, name)
	}
}

func TestTheJobManagerAloneProvesNothingWhereNoTaskRan(t *testing.T) {
	const inTaskManager = "\"taskmanager-1\",\n   \"kind\": \"number\""
	r := copyOf(t, "held").replace(heldSnapshot, inTaskManager, `"taskmanager-1", "kind": "constant"`, -1)
	assert.Equal(t, Held, r.cell("held", heartbeat).Grade)
	assert.Equal(t, Read, r.replace("held-standalone/record.json", `"setup":`, `"idle": "its tasks wait for slots", "setup":`, 1).cell("held", heartbeat).Grade)
}

func TestAnotherNumberThatIsHeldForZeroProvesNothing(t *testing.T) {
	r := copyOf(t, "held").replace(heldSnapshot, `"61000"`, `"9223372036854775807"`, -1)
	for _, file := range []string{"run.json", "held-standalone/record.json", "held-standalone/trace/jobmanager-1.jsonl", "held-standalone/trace/taskmanager-1.jsonl"} {
		r = r.replace(file, "61000", "0", -1)
	}
	cell := r.cell("held", heartbeat)
	assert.Equal(t, "pass file 0", cell.brief())
	assert.Equal(t, Read, cell.Grade)
}

func TestTwoValuesThatOneMethodReadsAreLeftToTheFields(t *testing.T) {
	const (
		trace = "held-standalone/trace/taskmanager-1.jsonl"
		read  = `{"event":"read","key":"heartbeat.timeout","by":"org.apache.flink.runtime.heartbeat.HeartbeatServices.fromConfiguration","value":`
		put   = `{"event":"put","key":"heartbeat.timeout","value":"61000"}`
	)
	twice := func(between string) recording {
		return copyOf(t, "held").replace(trace, read, read+`"62000"}`+between+read, 1)
	}
	cell := twice("").remove(heldSnapshot).cell("held", heartbeat)
	assert.Equal(t, Inconclusive, cell.Outcome)
	assert.Empty(t, cell.Winner)
	assert.Equal(t, "HeartbeatServices read both 62000 and 61000, and the run does not show which it used", cell.Reason)

	assert.Equal(t, "pass file 61000", twice("").cell("held", heartbeat).brief())
	assert.Equal(t, "pass file 61000", twice(put).remove(heldSnapshot).cell("held", heartbeat).brief(), "the value has changed in between")
}

func TestAWrongFieldInTheSavedWitnessesDoesNotPass(t *testing.T) {
	for name, r := range map[string]recording{
		"another option's": copyOf(t, "held").replace(heldWitnesses, "heartbeat.HeartbeatServicesImpl.heartbeatTimeout", "checkpoint.CheckpointCoordinator.minPauseBetweenCheckpoints", 1),
		"made up":          copyOf(t, "held").replace(heldWitnesses, "heartbeatTimeoutIntervalMs", "noSuchField", -1),
		"another unit":     copyOf(t, "held").replace(heldWitnesses, `"factor": "1"`, `"factor": "1000"`, -1),
		"lost":             copyOf(t, "held").remove(heldWitnesses),
		"cut off":          copyOf(t, "held").replace(heldSnapshot, "]", "", 1),
	} {
		assert.Equal(t, Inconclusive, r.cell("held", heartbeat).Outcome, name)
	}
}
