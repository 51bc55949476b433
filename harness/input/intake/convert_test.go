package intake_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/intake"
	"flinklab/harness/input/patch"
	"flinklab/harness/model/given"
)

// awkward has the pieces of values that YAML reads in another way than the older format.
var awkward = strings.Fields(`012345 1.10 1e3 0x1F 0o17 1_000 +5 -0 .5 5. .inf .NaN ~ null Null true True yes NO on 2024-01-02 12:30:45 99999999999999999999
	"quoted" 'single' " ' [a] [ ] {a} { } a,b a;b a:b : - ? * *x &x !x !!str | > % @ \ \n $X ${X} <<  é 😀 = -Dx=y s3://b/p 64m`)

func legacyFile(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var text strings.Builder
	end := pick("\n", "\n", "\r\n")
	for line := range 1 + random.IntN(12) {
		value := pick(awkward...)
		for random.IntN(3) == 0 {
			value += pick("", " ", ": ") + pick(awkward...)
		}
		key := fmt.Sprintf(pick("a.k%d", "a.k%d", "b%d", "a.k%d.deeper"), min(line, 9))
		fmt.Fprint(&text, pick("", "", "", "  ", "\t", "# ", "stray"+end), key, pick(": ", ": ", ": ", ":  ", " : ", ":"), value, pick("", "", " ", " # why", "#why"), end)
	}
	return text.String()
}

func TestFlinksLoadersReadAConvertedFileAsTheOldOne(t *testing.T) {
	submission, err := intake.Read(typed("run job.jar"))
	require.NoError(t, err)
	before, after := realFlink(t, usualRelease, submission).Classes, realFlink(t, "2.3.0", submission).Classes
	random, converted := rand.New(rand.NewPCG(23, 1)), 0
	const files = 400
	for range files {
		text := legacyFile(random)
		source := given.File("/conf/"+conffile.LegacyName, []byte(text))
		draft, err := patch.New(patch.Sources{Texts: map[string]*given.Source{source.Whole().Path: source}}).
			With(patch.Edit{Op: patch.Convert, At: given.Value{Layer: "file", Span: source.Whole()}})
		if err != nil {
			continue
		}
		content := draft.Edited()[source.Whole().Path].Content
		was, err := before.Folder(conffile.Files{conffile.LegacyName: []byte(text)})
		require.NoError(t, err)
		is, err := after.Folder(conffile.Files{conffile.StandardName: content})
		require.NoError(t, err)
		require.False(t, is.Refused, "%s", content)
		if len(was.Entries)+len(is.Entries) > 0 {
			require.Equal(t, was.Entries, is.Entries, "%s\n%s", text, content)
		}
		converted++
	}
	require.Greater(t, converted, files*9/10)
}
