package reports

import (
	"cmp"

	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

// fewOptions is how many options of one mode a summary lists one by one.
const fewOptions = 30

// surveyAnswer is what the survey found, such as "code > cli > default; ignored: cluster-file".
func surveyAnswer(row verdict.SurveyRow) string {
	answer := row.Ranking()
	if !hasOrder(row) {
		answer = join(": ", row.Status, answer)
	}
	return join("; ", answer, around("ignored: ", setting.Join(row.Ignored, ", "), ""))
}

// surveyGroups gathers the options that got the same answer: those with an order first, and the largest group first.
func surveyGroups(rows []verdict.SurveyRow) [][]verdict.SurveyRow {
	rank := func(group []verdict.SurveyRow) int { return ifElse(hasOrder(group[0]), 0, 1) }
	return sorted(groupBy(rows, surveyAnswer), func(a, b []verdict.SurveyRow) int {
		return cmp.Or(rank(a)-rank(b), len(b)-len(a))
	})
}

// surveyDisagreements lists the measured or held options whose trace named another layer. What was measured or held stands.
func (r Report) surveyDisagreements() section {
	rows := only(r.surveyRows(), func(row verdict.SurveyRow) bool { return len(row.Disagreements) > 0 })
	return section{"Reads that disagree with what took effect", verdict.Known, each(rows, func(row verdict.SurveyRow) entry {
		return entry{Title: row.Key, Summary: surveyPlace(row), Quote: join("\n", row.Disagreements...), Evidence: row.Evidence}
	})}
}

// gradeOf is empty for an option without an answer, whose grade only says how it was looked for.
func gradeOf(row verdict.SurveyRow) string {
	return ifElse(len(row.Order)+len(row.Readers) > 0, string(row.Grade), "")
}

func optionKey(row verdict.SurveyRow) string { return row.Key }

func surveyPlace(row verdict.SurveyRow) string {
	return join(", ", "Flink "+row.Flink, row.Mode, around("submitted ", row.Submitted, ""))
}

func surveyPlaces(rows []verdict.SurveyRow) [][]verdict.SurveyRow { return groupBy(rows, surveyPlace) }
