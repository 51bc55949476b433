package conffile

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var anyText = rapid.OneOf(rapid.String(), rapid.StringMatching(`[-a01.e:#'"\\ \n\t,\[\]{}&*!|>%@?~$;=名\x{2028}]{0,6}`))

func TestRenderThenParseGivesTheTextBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			key := rapid.OneOf(rapid.Just("a.b"), rapid.StringN(1, 20, -1)).Draw(t, "key")
			value, syntax := anyText.Draw(t, "value"), Syntax(rapid.IntRange(0, 1).Draw(t, "syntax"))
			line, err := Render(key, value, syntax)
			if err != nil {
				require.Equal(t, Legacy, syntax)
				continue
			}
			file, err := Parse([]byte(line), syntax)
			require.NoError(t, err)
			require.Equal(t, File{Entries: []Entry{{key, value, 1}}}, file)
		}
	})
}

// drawMapping writes a block mapping in the forms that files take. "~" stands for the indentation.
func drawMapping(t *rapid.T, indent string) string {
	forms := []string{" 1", " '名 '' x' # c", " \"a\n~ b\"", " a\n~ b", " |+\n~ a\n", " >- # c\n~  a\n~  b", "\n~- a\n~- b # c", " [a,\n~ b]",
		" {a: 1, b: {c: x}, d: [y]}", " !!str 1", " &v z", " *v", " *m", " &m\n~ e: 1\n~ f: *v", "\n~ # c\n~ text"}
	var out strings.Builder
	for range rapid.IntRange(1, 3).Draw(t, "keys") {
		fmt.Fprintf(&out, "%s%s:", indent, rapid.SampledFrom([]string{"a", "b", "a.b", "'c'", "键"}).Draw(t, "key"))
		if len(indent) < 6 && rapid.Bool().Draw(t, "nested") {
			out.WriteString("\n" + drawMapping(t, indent+"  "))
		} else {
			out.WriteString(strings.ReplaceAll(rapid.SampledFrom(forms).Draw(t, "form"), "~", indent) + "\n")
		}
	}
	return out.String()
}

func TestRewriteLeavesOtherEntriesAndLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := "v: &v 1\nm: &m\n  k: 2\n" + drawMapping(t, "")
		content = strings.ReplaceAll(content, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
		before, err := Parse([]byte(content), Standard)
		require.NoError(t, err)
		require.Empty(t, before.Ignored)
		replaced, removed := rapid.SampledFrom(before.Entries).Draw(t, "replaced").Key, rapid.SampledFrom(before.Entries).Draw(t, "removed").Key
		value := anyText.Draw(t, "value")

		got, err := rewrite([]byte(content), Standard, map[string]string{replaced: value}, []string{removed})
		require.NoError(t, err, content)

		want := slices.DeleteFunc(before.Entries, func(e Entry) bool { return e.Key == removed })
		for i := range want {
			if want[i].Key == replaced {
				want[i].Value = value
			}
		}
		after, err := Parse(got, Standard)
		require.NoError(t, err)
		require.Equal(t, File{Entries: want}, after)
		require.Len(t, linesOf(string(got)), len(linesOf(content)))
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add(c.content, c.syntax == Legacy)
	}
	for _, c := range rewriteCases {
		f.Add(c.content, c.syntax == Legacy)
	}
	f.Fuzz(func(t *testing.T, content string, legacy bool) {
		syntax := Standard
		if legacy {
			syntax = Legacy
		}
		file, err := Parse([]byte(content), syntax)
		if err != nil {
			return
		}
		same, err := Edit([]byte(content), syntax, func(e Entry) (string, bool) { return e.Value, true })
		require.NoError(t, err)
		require.Equal(t, content, string(same))
		if edited, err := Edit([]byte(content), syntax, func(e Entry) (string, bool) { return "v", e.Line%2 == 0 }); err == nil {
			after, err := Parse(edited, syntax)
			require.NoError(t, err)
			require.Len(t, after.Entries, len(slices.DeleteFunc(file.Entries, func(e Entry) bool { return e.Line%2 != 0 })))
		}
		if extended, err := Append([]byte(content), syntax, []Entry{{Key: "added", Value: "1"}}); err == nil {
			after, err := Parse(extended, syntax)
			require.NoError(t, err)
			require.Equal(t, "added", after.Entries[len(after.Entries)-1].Key)
		}
	})
}
