package rules

import (
	"fmt"
	"strconv"
	"strings"

	"flinklab/harness/model/setting"
)

var bareNumber = Rule{
	Name: "bare-number", Needs: Release,
	Notes:  Docs{"bare-number": "A number has no unit, and is implausible as bytes or milliseconds."},
	Remedy: "Add the unit.",
	onValue: func(v value) *Finding {
		input := v.input
		option, isOption := v.Flink.Catalogue.Lookup(input.Key)
		n, err := strconv.ParseInt(strings.TrimSpace(input.Text), 10, 64)
		if !isOption || !input.IsJudged() || !input.HasKnownText() || input.Layer == setting.Setter || err != nil || n <= 0 {
			return nil
		}
		var usual int64
		if option.Default != nil {
			usual, _ = strconv.ParseInt(option.Canonical(*option.Default), 10, 64) // A default that is no number counts as none.
		}
		const mebibyte, second, farBelow = 1 << 20, 1000, 100
		var message string
		switch {
		case option.Type == setting.Memory && n < mebibyte && (usual == 0 || usual >= mebibyte):
			message = fmt.Sprintf("a number without a unit counts bytes, so this is %d bytes; for megabytes write %dm", n, n)
		case option.Type == setting.Duration && (lifetimeKeys.MatchString(option.Key) || usual == 0 && n%second != 0 || n <= usual/farBelow):
			seconds := strconv.FormatFloat(float64(n)/second, 'f', -1, 64)
			message = fmt.Sprintf("a number without a unit counts milliseconds, so this is %s s; for seconds write %ds", seconds, n)
		default:
			return nil
		}
		return note(input, "bare-number", message).inferredIf(true) // Whether the number was meant so cannot be observed.
	},
}
