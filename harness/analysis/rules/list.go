package rules

import "slices"

// opening and closing have the rules on the submission as a whole. Their findings stand before and after those on single values.
var (
	opening = []Rule{noSuchAction, willRefuse, refused, unreachable, localCluster, cutOff, jobFailed, standInFailed, notAsExpected}
	closing = []Rule{neverPassed, closedModules, rounded, missingAPI, valueChanged, defaultChanged, notAsGiven, notAsDeclared, nothingRuns}
)

// topics has the rules on single values, and is the one place that says which of them speaks:
// of each topic, the first rule that applies.
var topics = [][]Rule{
	// The key.
	{operatorsKey, imagesKey, keyGone, removed, keyRenamed, oldName, deprecated, otherProgram, loggingKey, unknownKey},
	// The value.
	{badValue, bareNumber},
	// What it needs of its surroundings.
	{noFileSystem, unknownName, outOfReach, noSuchCommand},
	// What became of it. First comes what is known without a run, then what counted, then what may yet count, then why it lost.
	{
		cutShort, connector, requestField, unknownField, clientIgnores, ignoredLine, ignoredFile, unknownOption, notPassedOn, afterJar, afterLastJob, missedSession, unused, notTested,
		noSuchTarget, repeatedKey, entrypoint,
		changedByOther, idle, hinted, sizingFlags, partlyRead,
		unread, notExercised, replicas, adjusted,
		podTemplate, startScript, otherContainer, clientsFile, overwritten, overridden, jvmRunning, ownBackend, dropped, tooLate, wrongSide, outranked, adjustedRival, neverFound, causeUnknown,
	},
	// What the logs say of it.
	{warned},
}

// All lists the rules.
func All() []Rule { return slices.Concat(opening, slices.Concat(topics...), closing) }
