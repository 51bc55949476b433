package learn

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
)

// A field can follow an option without holding it: a count that comes out the same in the test job, or a switch that depends
// on others too. Names help to rule those out. They never make a witness of a field that did not follow.

var (
	word = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// emptyWords stand in the names of too many options and fields to tell anything.
	emptyWords = []string{"enabl", "is", "use", "mode", "type", "num", "numbe", "of", "on", "per", "to", "with", "as"}
	lowerBound = regexp.MustCompile(`[.-]min$`)
	// gauge matches the fields in which the JDK's own pools and buffers count how full they are.
	gauge = regexp.MustCompile(`/(largestPoolSize|capacity|limit|position|size|count)~$`)
)

// stems gives the start of each telling word of a name.
func stems(name string) (all []string) {
	const stemLength = 5
	for _, found := range word.FindAllString(name, -1) {
		stem := strings.TrimSuffix(strings.ToLower(found), "s")
		if stem = stem[:min(len(stem), stemLength)]; len(stem) > 1 && !slices.Contains(emptyWords, stem) {
			all = append(all, stem)
		}
	}
	return all
}

// keyEnd is the last part of a key that says something.
func keyEnd(key string) string {
	for _, part := range slices.Backward(strings.Split(key, ".")) {
		if len(stems(part)) > 0 {
			return part
		}
	}
	return key
}

func isNamedAfter(key string, w evidence.Witness) bool { return sharedWords(key, w) > 0 }

// nameRulesOutChance asks more of a field that can change, since statistics have names such as "max" too.
func nameRulesOutChance(key string, w evidence.Witness) bool {
	if !canChange(w) {
		return isNamedAfter(key, w)
	}
	end := stems(keyEnd(key))
	return sharedWords(key, w) == len(end) && slices.ContainsFunc(end, func(stem string) bool { return stem != "min" && stem != "max" })
}

// canChange reports whether a field is not final.
func canChange(w evidence.Witness) bool { return strings.HasSuffix(w.Field, "~") }

// isClass reports whether a witness is the class of a field's object. The names of those classes count as the field's.
func isClass(w evidence.Witness) bool { return strings.Contains(w.Field, "/(type)") }

// remoteness is lowest for the witnesses that say most: a value in the cluster, then a class there, and last what the client has.
func remoteness(w evidence.Witness) (steps int) {
	if isClass(w) {
		steps++
	}
	if w.Role == string(experiment.Client) {
		steps += 2
	}
	return steps
}

// prune keeps the witnesses that say most about an option.
func prune(key string, witnesses []evidence.Witness) (kept []evidence.Witness) {
	for steps := 0; steps <= 3 && len(kept) == 0; steps++ {
		kept = bestNamed(key, slices.DeleteFunc(slices.Clone(witnesses), func(w evidence.Witness) bool { return remoteness(w) != steps }))
	}
	return kept
}

// sharedWords counts the words from the end of a key that a field's name has. A name such as "enabled" is read with its class's.
func sharedWords(key string, w evidence.Witness) int {
	others := stemsOf(w)
	return len(slices.DeleteFunc(stems(keyEnd(key)), func(stem string) bool { return !slices.Contains(others, stem) }))
}

func stemsOf(w evidence.Witness) []string {
	class, own, _ := strings.Cut(witness.FieldName(w.Field), ".")
	if isClass(w) {
		own += " " + strings.Join(slices.Collect(maps.Keys(w.Means)), " ")
	}
	if len(stems(own)) == 0 {
		own = class
	}
	return stems(cmp.Or(w.Member, own))
}

// namesAnother reports whether a field lacks a word from the end of the key, and has one that the whole key lacks.
func namesAnother(key string, w evidence.Witness) bool {
	isForeign := func(stem string) bool { return !slices.Contains(stems(key), stem) }
	return sharedWords(key, w) < len(stems(keyEnd(key))) && slices.ContainsFunc(stemsOf(w), isForeign)
}

// bestNamed keeps the witnesses that are named after the option, if there are any. It drops a field that is only another name
// for one of the rest: the same inner field, as seen from an object that refers to it.
func bestNamed(key string, witnesses []evidence.Witness) []evidence.Witness {
	most := 0
	for _, w := range witnesses {
		most = max(most, sharedWords(key, w))
	}
	kept := slices.DeleteFunc(slices.Clone(witnesses), func(w evidence.Witness) bool {
		// A result that a lower bound has raised follows the bound's markers, but it is not the bound.
		isRaised := lowerBound.MatchString(key) && !slices.Contains(stems(witness.FieldName(w.Field)), "min")
		// A switch has so few values that much else follows it, so only its best names count.
		isOutnamed := sharedWords(key, w) < min(most, 1) || (w.Means != nil && sharedWords(key, w) < most)
		// A switch may turn another feature off, whose field then follows it the wrong way round.
		isTurnedOff := cmp.Or(w.Means["false"], w.Means["FALSE"]) == "true" && namesAnother(key, w)
		// What an object has done so far may depend on a switch too.
		isState := w.Means != nil && canChange(w) && strings.Contains(w.Field, "/") && !isClass(w) && namesAnother(key, w)
		return gauge.MatchString(w.Field) || isRaised || isOutnamed || isTurnedOff || isState
	})
	return slices.DeleteFunc(slices.Clone(kept), func(w evidence.Witness) bool {
		_, inner, isInner := strings.Cut(w.Field, "/")
		return isInner && slices.ContainsFunc(kept, func(other evidence.Witness) bool {
			return other.Role == w.Role && strings.HasSuffix(other.Field, "."+inner)
		})
	})
}
