package reports

import (
	"slices"

	"flinklab/harness/judge/verdict"
)

// meaning explains one of flinklab's own words.
type meaning struct{ Word, Text string }

// meanings has every word that a page may show without a sentence around it, in the order of its legend.
var meanings = []meaning{
	// Layers.
	{"cli", "-D on the command line that submits the job"},
	{"flag", "the option's own flag, such as -p"},
	{"request", "a field or query parameter of the REST request that runs the jar"},
	{"request-config", "the flinkConfiguration of that request"},
	{"gateway-session", "the properties of a session of the SQL gateway"},
	{"session", "the command line that starts the cluster"},
	{"code", "a Configuration in the job's code"},
	{"setter", "a setter in the job's code, such as setParallelism"},
	{"operator", "a setter on one operator of the job"},
	{"table", "the TableConfig in the job's code"},
	{"set", "a SET statement in SQL"},
	{"statement", "the executionConfig of a statement, in the SQL gateway"},
	{"hint", "a hint in SQL, such as STATE_TTL"},
	{"with", "a table's WITH option or OPTIONS hint"},
	{"deploy", "a key of the platform, such as yarn.* or kubernetes.*"},
	{"manifest", "a field of a FlinkDeployment's spec"},
	{"pod-template", "a field or variable of the pod template"},
	{"manifest-config", "a FlinkDeployment's flinkConfiguration"},
	{"operator-defaults", "the Kubernetes operator's own default configuration"},
	{"properties", "FLINK_PROPERTIES, given to Flink's image"},
	{"env", "an environment variable of Flink's"},
	{"file", "the configuration file of both client and cluster"},
	{"client-file", "the client's configuration file"},
	{"cluster-file", "the cluster's configuration file"},
	{"stock", "the file that comes with the release"},
	{"harness", "a value that flinklab added, to run the job"},
	{"default", "Flink's own default"},

	// Winners that are no layers.
	{"none", "no layer gave the value that was seen"},
	{"tie", "several layers gave the value that was seen"},
	{"split", "Flink's processes got their values from different layers"},
	{"unread", "no process read a value for the key"},

	// Grades.
	{"measured", "the running system was seen to use the value"},
	{"held", "a live object of Flink's has the value, so it took effect"},
	{"read", "Flink's code fetched the value, and may not have used it"},
	{"declared", "a log or a REST listing echoes the value, which proves nothing"},

	// Outcomes.
	{string(verdict.Pass), "it is as expected"},
	{string(verdict.Fail), "it is not as expected"},
	{string(verdict.Known), "it is not as expected, because of a listed bug of Flink's"},
	{string(verdict.Observed), "it was seen, and nothing was expected"},
	{string(verdict.Inconclusive), "the evidence does not decide it"},
	{string(verdict.Error), "the run broke down before it could be seen"},
	{string(verdict.Skip), "it was not tested"},
	{changedMark, "it differs between the two sides"},

	// What a survey finds.
	{verdict.SurveyOrdered, "the layers that count were found, strongest first"},
	{verdict.SurveyReplaced, "Flink read only a value that it had set itself"},
	{verdict.SurveyBroke, "setting it broke the cluster"},
	{verdict.SurveyExcluded, "the survey does not try it"},
	{verdict.SurveyUndecided, "the evidence does not give an order"},

	// The labels of the published report, which rank nothing.
	{"P0", "a label for the command line, not a rank"},
	{"P1", "a label for the job's code, not a rank"},
	{"P2", "a label for the platform's keys, not a rank"},
	{"P3", "a label for files and variables, not a rank"},
	{"P4", "a label for defaults, not a rank"},
}

const changedMark = "changed"

func hasMeaning(word string) bool {
	return slices.ContainsFunc(meanings, func(m meaning) bool { return m.Word == word })
}
