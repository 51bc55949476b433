package conffile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSyntaxOf(t *testing.T) {
	assert.Equal(t, Legacy, SyntaxOf("/opt/flink/conf/flink-conf.yaml"))
	assert.Equal(t, Legacy, SyntaxOf("flink-conf-prod.yml"))
	assert.Equal(t, Standard, SyntaxOf("flink-conf/config.yaml"))
}

var parseCases = []struct {
	name    string
	syntax  Syntax
	content string
	entries []Entry
	ignored map[int]string // a part of the reason, by line
}{
	{"legacy", Legacy, "# 注释\r\na: 1 # c\r\n  b  :  x: y \ra: '2'", []Entry{{"a", "1", 2}, {"b", "x: y", 3}, {"a", "'2'", 4}}, nil},
	{"legacy cuts at a hash", Legacy, "p: ab#cd", []Entry{{"p", "ab", 1}}, nil},
	{"legacy slips", Legacy, "a=1\nb:1\nc：1\nd:\ne: # x\n: 1\nf:\t1\nword", nil,
		map[int]string{1: `"="`, 2: "space", 3: "full-width", 4: "no value", 5: "no value", 6: "no key", 7: "space", 8: "there is no"}},
	{"legacy mark on a key", Legacy, "\uFEFFa: 1\nb: 2", []Entry{{"b", "2", 2}}, map[int]string{1: "byte-order mark"}},
	{"legacy mark on a comment", Legacy, "\uFEFF# c\nb: 2", []Entry{{"b", "2", 2}}, nil},
	{"legacy does not nest", Legacy, "a:\n  b: 1", []Entry{{"b", "1", 2}}, map[int]string{1: "no value"}},
	{"legacy comment in GBK", Legacy, "# \xc9\xfa\xb2\xfa\na: 1", []Entry{{"a", "1", 2}}, nil},
	{"empty", Standard, "# nothing\n", nil, nil},
	{"nested and dotted", Standard, "\uFEFF# 生产\r\na:\r\n  b.c: '8' # x\r\n  d: {e: 1.20}\r\nf: 030000\r\n",
		[]Entry{{"a.b.c", "8", 3}, {"a.d.e", "1.20", 4}, {"f", "030000", 5}}, nil},
	{"lists", Standard, "a:\n- x\n- 'y z'\n- a,b\n- 1\n- '2'\n- hdfs://x/y\n- k: v\nb: []",
		[]Entry{{"a", "[x, y z, 'a,b', 1, '2', 'hdfs://x/y', {k: v}]", 1}, {"b", "[]", 9}}, nil},
	{"block scalars", Standard, "a: >-\n  x\n  y\nb: |\n  z\n", []Entry{{"a", "x y", 1}, {"b", "z\n", 4}}, nil},
	{"duplicates", Standard, "a: 1\na: 2", []Entry{{"a", "1", 1}, {"a", "2", 2}}, nil},
	{"aliases, and no merge keys", Standard, "a: &m\n  x: &v 1\nb: *m\nc:\n  <<: *m\nd: *v",
		[]Entry{{"a.x", "1", 2}, {"b.x", "1", 3}, {"c.<<.x", "1", 5}, {"d", "1", 6}}, nil},
	{"no value", Standard, "a:\nb: ~\nc: ''\nd: {}", []Entry{{"c", "", 3}}, map[int]string{1: "no value", 2: "no value"}},
	{"slips", Standard, "a:1\nb: 2\nc=3\nd: 4\ne：5", []Entry{{"b", "2", 2}, {"d", "4", 4}}, map[int]string{1: "space", 3: `"="`, 5: "full-width"}},
	{"open quote", Standard, "a: 'x\nb: 2\n", []Entry{{"b", "2", 2}}, map[int]string{1: "not YAML"}},
	{"tab", Standard, "a: 1\nb:\n\tc: 2\nd: @x\n", []Entry{{"a", "1", 1}}, map[int]string{2: "no value", 3: "not YAML", 4: "not YAML"}},
	{"control character", Standard, "a: 1\nb: \x01\nc: 2", []Entry{{"a", "1", 1}, {"c", "2", 3}}, map[int]string{2: "not YAML"}},
	{"properties", Standard, "a=1\n\nb=2\n", nil, map[int]string{1: `"="`, 3: `"="`}},
	{"template", Standard, "a: {{ x }}", nil, map[int]string{1: "template"}},
	{"two documents", Standard, "a: 1\n---\nb: 2", []Entry{{"a", "1", 1}, {"b", "2", 3}}, map[int]string{2: "second"}},
	{"line separator", Standard, "a: x\u2028y\nb: 1", []Entry{{"a", "x\u2028y", 1}, {"b", "1", 2}}, nil},
}

func TestParse(t *testing.T) {
	for _, c := range parseCases {
		t.Run(c.name, func(t *testing.T) {
			file, err := Parse([]byte(c.content), c.syntax)
			require.NoError(t, err)
			assert.Equal(t, c.entries, file.Entries)
			require.Len(t, file.Ignored, len(c.ignored))
			for _, ignored := range file.Ignored {
				require.Contains(t, c.ignored, ignored.Line)
				assert.Contains(t, map[Fault]string{NotYAML: "it is not YAML: ", NoValue: "the key has no value", MarkInKey: "a byte-order mark"}[ignored.Fault]+ignored.Detail, c.ignored[ignored.Line])
				assert.Equal(t, strings.Split(c.content, "\n")[ignored.Line-1], ignored.Text)
			}
		})
	}
}

func TestParseRefuses(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for want, content := range map[string]string{
		"limit for a configuration file": strings.Repeat("#", MaxSize+1),
		"UTF-16":                         "\xff\xfea\x00:\x00",
		"line 2 is not UTF-8":            "a: 1\n# \xc9\xfa\xb2",
		"nests deeper":                   "a: " + strings.Repeat("[", 20000),
		"alias holds itself":             "a: &a\n  b: *a",
		"expand to more":                 bomb,
		"lines are not YAML":             "a: 1\n" + strings.Repeat("b=1\n", MaxBrokenLines+1),
	} {
		_, err := Parse([]byte(content), Standard)
		assert.ErrorContains(t, err, want)
	}
}

var rewriteCases = []struct {
	name          string
	syntax        Syntax
	content, want string // the key r becomes "new", and the key x is removed, at the top or under p
}{
	{"legacy", Legacy, "r:  old  # c\r\n x: 1\r\nr: again\r\nr=1", "r:  new  # c\r\n # removed\r\nr: new\r\nr=1"},
	{"scalars", Standard, "\uFEFFr: '旧''的'  # c\r\np:\r\n  r: \"a\\\"\r\n    b\"\r\n", "\uFEFFr: new  # c\r\np:\r\n  r: new\r\n\r\n"},
	{"empty parent", Standard, "p: # c\n  # d\n  x: 1\nk: 2", "# removed # c\n  # d\n  # removed\nk: 2"},
	{"parent with another child", Standard, "p:\n  x: 1\n  k: 2", "p:\n  # removed\n  k: 2"},
	{"block scalar", Standard, "r: |- # c\n  a\n\n  # b\nk: 1", "r: new # c\n\n\n\nk: 1"},
	{"after a block scalar", Standard, "k: |+\n  a\np:\n  # c\n  x: 1\n", "k: |+\n  a\n# removed\n  # c\n  # removed\n"},
	{"block list", Standard, "r: # c\n- a\n- b\nx:\n- c\nk: 1", "r: new # c\n\n\n# removed\n\nk: 1"},
	{"flow", Standard, "p: {x: 1, 名: 2, r: [a, [b]]}", "p: { 名: 2, r: new}"},
	{"flow left empty", Standard, "p: {x: 1}\nk: 1", "# removed\nk: 1"},
	{"duplicates", Standard, "p.r: 1\np:\n  r: 2\np.r: 3", "p.r: new\np:\n  r: new\np.r: new"},
	{"anchor", Standard, "r: &a old\nk: *a\nl: &b 1\nm: *b", "r: new\nk: old\nl: &b 1\nm: *b"},
	{"through an alias", Standard, "k: &a\n  r: 1\n  s: 2\np: *a", "k: &a\n  r: 1\n  s: 2\np: {r: new, s: 2}"},
	{"anchored parent", Standard, "p: &a\n  x: 1\nk: *a", "# removed\n  # removed\nk: {x: 1}"},
	{"broken lines stay", Standard, "a=1\nr: old\nb:2", "a=1\nr: new\nb:2"},
}

func rewrite(content []byte, syntax Syntax, replace map[string]string, remove []string) ([]byte, error) {
	return Edit(content, syntax, func(entry Entry) (string, bool) {
		value, replaced := replace[entry.Key]
		if !replaced {
			value = entry.Value
		}
		return value, !slices.Contains(remove, entry.Key)
	})
}

func TestEdit(t *testing.T) {
	for _, c := range rewriteCases {
		t.Run(c.name, func(t *testing.T) {
			got, err := rewrite([]byte(c.content), c.syntax, map[string]string{"r": "new", "p.r": "new", "absent": "1"}, []string{"x", "p.x"})
			require.NoError(t, err)
			assert.Equal(t, c.want, string(got))
		})
	}
	_, err := rewrite([]byte("r: 1"), Legacy, map[string]string{"r": "a#b"}, nil)
	assert.ErrorContains(t, err, `'#'`)
}

func TestAppend(t *testing.T) {
	for _, c := range []struct {
		syntax        Syntax
		content, want string
	}{
		{Legacy, "", "k: 1\nl: a,b\n"},
		{Legacy, "\uFEFF", "\uFEFF\nk: 1\nl: a,b\n"},
		{Legacy, "a: 1\r\nk: 2", "a: 1\r\nk: 2\r\nk: 1\r\nl: a,b\r\n"},
		{Standard, "# c", "# c\nk: 1\nl: a,b\n"},
		{Standard, "---\n", "---\nk: 1\nl: a,b\n"},
		{Standard, "  a:\n    b: 1", "  a:\n    b: 1\n  k: 1\n  l: a,b\n"},
		{Standard, "a: 1\n...\n", "a: 1\nk: 1\nl: a,b\n...\n"},
		{Standard, "{\"a\": 1}", "{\"a\": 1,\n k: 1,\n l: 'a,b'}"},
		{Standard, "{}", "{k: 1,\nl: 'a,b'}"},
	} {
		got, err := Append([]byte(c.content), c.syntax, []Entry{{Key: "k", Value: "1"}, {Key: "l", Value: "a,b"}})
		require.NoError(t, err, c.content)
		assert.Equal(t, c.want, string(got))
	}
	_, err := Append([]byte("k:\n  type: x"), Standard, []Entry{{Key: "k", Value: "1"}})
	assert.ErrorContains(t, err, "twice")
}

func TestRender(t *testing.T) {
	for value, want := range map[string]string{
		"5120m": "5120m", "2": "2", "-1": "-1", "0.4": "0.4", "2.0": "2.0", "true": "true", "2 gb": "2 gb", "1d": "1d", "生产": "生产",
		"-Xmx1g -Da=b": "-Xmx1g -Da=b", "file:///a": "file:///a", "a#b": "a#b",
		"030000": "'030000'", "tRue": "'tRue'", "1.20": "'1.20'", "0.0001": "'0.0001'", "1e3": "'1e3'", "+1": "'+1'", "null": "'null'",
		"": "''", "a # b": "'a # b'", "[a]": "'[a]'", "'": "''''", " a": "' a'", "a\nb": `"a\nb"`,
	} {
		line, err := Render("k", value, Standard)
		require.NoError(t, err)
		assert.Equal(t, "k: "+want, line)
	}
	for value, want := range map[string]string{"hush#": `'#'`, "hush\n2": `'\n'`, " hush": "' ' at the start", "hush\t": `'\t' at the end`, "": "empty"} {
		_, err := Render("my.key", value, Legacy)
		require.ErrorContains(t, err, want)
		assert.Contains(t, err.Error(), "my.key")
		assert.NotContains(t, err.Error(), "hush")
	}
}
