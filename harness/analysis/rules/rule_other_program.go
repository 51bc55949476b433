package rules

import (
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

var otherProgram = Rule{
	Name: "other-program", Needs: Release,
	Notes:  Docs{verdict.NotExercised: "The key is for a program that the run does not start."},
	Remedy: "Nothing, if you run that program.",
	onValue: func(v value) *Finding {
		if !v.isUnknown || !v.isOtherPrograms() {
			return nil
		}
		return note(v.input, verdict.NotExercised, "it is a key for "+setting.ProgramOf(v.input.Key)+", which this run does not start")
	},
}

func (v value) isOtherPrograms() bool {
	return setting.ProgramOf(v.input.Key) != "" && v.Flink.Catalogue.Nearest(v.input.Key) == ""
}
