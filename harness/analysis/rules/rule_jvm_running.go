package rules

import "flinklab/harness/model/setting"

var jvmRunning = Rule{
	Name: "jvm-running", Needs: Run,
	Problems: Docs{TooLate: "It is an option of a JVM that was running before the job's command was read."},
	Remedy:   "Give it in the configuration file of that JVM.",
	onValue: func(v value) *Finding {
		if !v.hasLost() || v.input.Layer != setting.CLI || !v.Setup.Mode.Spec().Session || !jvmKeys.MatchString(v.input.Key) {
			return nil
		}
		return v.loss(TooLate, "the session's JVMs, and the client's own, were running already when this command was read; "+v.instead())
	},
}
