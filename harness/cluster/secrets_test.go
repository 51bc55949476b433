package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/experiment"
)

func TestHideParameters(t *testing.T) {
	assert.JSONEq(t, `{"execution-config":{"user-config":{"db":"******","pin.secret":"******","token":"flinklab-hidden-1","n":"1"}}}`,
		hideParameters(`{"execution-config":{"user-config":{"db":"jdbc:x://h/d?password=made-up","pin.secret":"made-up","token":"flinklab-hidden-1","n":"1"}}}`))
}

func TestOnlyTheMasksOfGivenValuesCanBeChecked(t *testing.T) {
	// Java's UUID.nameUUIDFromBytes of "a" and of "b".
	const a, b = "masked:0cc175b9-c0f1-36a8-b1c3-99e269772661", "masked:92eb5ffe-e6ae-3fec-bad7-1c777531578f"
	salted := func(salt string) []string {
		return strings.Fields(string(saltMasks([]byte(a+" "+b+" "+b), []experiment.Value{{Text: "a"}}, salt)))
	}
	one := salted("one")
	assert.Equal(t, a, one[0])
	assert.Equal(t, one[1], one[2], "equal secrets stay equal")
	assert.NotContains(t, []string{b, salted("other")[1]}, one[1])
}
