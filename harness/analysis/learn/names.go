package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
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

// sharedWords counts the words from the end of a key that a field's name has. A name such as "enabled" is read with its class's.
func sharedWords(key string, w evidence.Witness) int {
	others := stemsOf(w)
	return len(slices.DeleteFunc(stems(keyEnd(key)), func(stem string) bool { return !slices.Contains(others, stem) }))
}

func stemsOf(w evidence.Witness) []string {
	class, own, _ := strings.Cut(witness.FieldName(w.Field), ".")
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

// prune keeps the witnesses that are named after the option, if there are any. It drops a field that is only another name
// for one of the rest: the same inner field, as seen from an object that refers to it.
func prune(key string, witnesses []evidence.Witness) []evidence.Witness {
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
		return gauge.MatchString(w.Field) || isRaised || isOutnamed || isTurnedOff
	})
	return slices.DeleteFunc(slices.Clone(kept), func(w evidence.Witness) bool {
		_, inner, isInner := strings.Cut(w.Field, "/")
		return isInner && slices.ContainsFunc(kept, func(other evidence.Witness) bool {
			return other.Role == w.Role && strings.HasSuffix(other.Field, "."+inner)
		})
	})
}
