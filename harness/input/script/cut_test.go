package script

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/model/given"
)

func TestWhereBashEndsACommandEarly(t *testing.T) {
	for text, want := range map[string]string{
		"flink run \\\n -p 2 \\ \n \"$JAR\"\n":                             "2 blank-after-slash",
		"flink run \\\n -p 2\n -Da=b \\\n a.jar\n":                         "2 ends-early",
		"flink run \\\n -p 2 \\\n\n lib/a.jar\n":                           "2 ends-early",
		"flink run \\\n -p 2 \\\n# -Da=b \\\n -Dc=d a.jar\n":               "2 ends-early",
		"flink run -p 2 \\ # two\n -Dc=d a.jar\n":                          "1 ends-early",
		"nohup flink run a.jar\n  --input x > log 2>&1 &\n":                "1 ends-early",
		"cd x && flink run -p 2\n -Da=b a.jar\n":                           "1 ends-early",
		"OPTS='-Da=b'\nflink run -p 2\n $OPTS a.jar\n":                     "2 ends-early",
		"go() { flink run \"$@\"; }\ngo -p 2 \\\t\n a.jar\n":               "2 blank-after-slash",
		"#!/bin/bash\r\nflink run a.jar\r\n":                               "1 windows-line-ends",
		"# a comment\r\nflink run \\\n a.jar\nJAR=b.jar\necho -n done\n":   "",
		"flink run a.jar # in C:\\ \nrm a.jar\n":                           "",
		"f() { flink run a.jar; }\nif true; then f; fi\n./upload.sh a.jar": "",
	} {
		found, err := Parse(given.Text("s.sh", []byte(text)), nil)
		require.NoError(t, err)
		got := ""
		for _, cut := range found.Cuts {
			got += fmt.Sprint(cut.Place.Line, " ", cut.Reason.Code)
		}
		assert.Equal(t, want, got, text)
	}
}
