package rules

import (
	"fmt"

	"flinklab/harness/judge/witness"
)

var tooLate = Rule{
	Name: "too-late", Needs: Run,
	Problems: Docs{TooLate: "The key had been read before the value was given."},
	Remedy:   "Give it where the process that reads it starts.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || !v.cameWithJob() {
			return nil
		}
		set, moment := v.moment()
		switch earlier := only(v.otherLookups(), func(e witness.Event) bool { return e.Before(set) }); {
		case len(earlier) > 0:
			return v.loss(TooLate, fmt.Sprintf("set too late: %s had looked the key up before %s; %s", roles(earlier...), moment, v.instead()))
		case set.Time == 0 && v.Setup.Mode.Spec().Session:
			return v.loss(TooLate, "the session was running before the job was submitted, and did not take this from the job; "+v.instead()).inferredIf(true)
		}
		return nil
	},
}
