package patch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/input/patch"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

func at(layer setting.Layer, origin, spelling, key, text string) patch.Target {
	return patch.Target{Value: experiment.Value{Layer: layer, Key: key, Text: text, Origin: origin}, Spelling: spelling}
}

func inFile(origin, key string) patch.Target { return at(setting.File, origin, "", key, "") }

const (
	nested = "a:\n  b: 1 # one\n  c:\n    d: 2\nsecret.key: hunter2\n"
	slots  = "taskmanager.numberOfTaskSlots"
	memory = "taskmanager.memory.process.size"
)

var ytm = patch.Target{Value: experiment.Value{Layer: setting.Flag, Key: memory, Text: "6144m", Origin: "run.sh:1"}, Spelling: "-ytm", Typed: "6144"}

// An empty after means that the edit is refused.
var edits = []struct {
	name, file, before, after string
	edit                      patch.Edit
}{
	{"a parent that is left empty goes too", "config.yaml", nested, "a:\n  b: 1 # one\nsecret.key: hunter2\n", patch.Edit{At: inFile("config.yaml:4", "a.c.d")}},
	{
		"a rename stays under its parent", "config.yaml", nested, strings.Replace(nested, "b: 1", "x.y: 1", 1),
		patch.Edit{Op: patch.Rewrite, At: inFile("config.yaml:2", "a.b"), Keys: []string{"a.x.y"}},
	},
	{
		"a rename leaves its parent", "config.yaml", nested + "z: 1\n", "a:\n  c:\n    d: 2\nsecret.key: hunter2\nz: 1\ne.f: 1\n",
		patch.Edit{Op: patch.Rewrite, At: inFile("config.yaml:2", "a.b"), Keys: []string{"e.f"}},
	},
	{"two successors", "config.yaml", "z: 1\na.b: true\n", "z: 1\nc: true\nd: true\n", patch.Edit{Op: patch.Rewrite, At: inFile("config.yaml:2", "a.b"), Keys: []string{"c", "d"}}},
	{"a rename to a key that is there", "config.yaml", "a: 1\nb: 2\n", "", patch.Edit{Op: patch.Rewrite, At: inFile("config.yaml:1", "a"), Keys: []string{"b"}}},
	{"a value is put where its key stands", "config.yaml", nested, strings.Replace(nested, "d: 2", "d: 7", 1), patch.Edit{Op: patch.Put, At: inFile("config.yaml", ""), Keys: []string{"a.c.d"}, Text: "7"}},
	{"a line is repaired", "flink-conf.yaml", "z: 1\na.b=4\n", "z: 1\na.b: 4\n", patch.Edit{Op: patch.Repair, At: inFile("flink-conf.yaml:2", "a.b")}},
	{
		"the older format is converted", "flink-conf.yaml", "s.key: hunter2\na: 1\nb: *.x\nloose\na: 2\n", "s.key: hunter2\nb: '*.x'\n# loose\na: 2\n",
		patch.Edit{Op: patch.Convert, At: inFile("flink-conf.yaml", "")},
	},
	{"a flag becomes -D", "run.sh", "flink run -ytm 6144 job.jar\n", "flink run -D" + memory + "=6144m job.jar\n", patch.Edit{Op: patch.Rewrite, At: ytm, Spelling: "-D"}},
	{"its variable stays", "run.sh", "M=6144\nflink run -ytm $M job.jar\n", "M=6144\nflink run -D" + memory + "=${M}m job.jar\n", patch.Edit{Op: patch.Rewrite, At: ytm, Spelling: "-D"}},
	{
		"a line of its own goes", "run.sh", "flink run \\\n  -ys 4 \\\n  job.jar --pw hunter2\n", "flink run \\\n  job.jar --pw hunter2\n",
		patch.Edit{At: at(setting.Flag, "run.sh:2", "-ys", slots, "4")},
	},
	{
		"an option in a variable", "run.sh", "X=\"-Da.b=1 -Dc.d=2\"\nflink run $X job.jar\n", "X=\"-Da.b=1\"\nflink run $X job.jar\n",
		patch.Edit{At: at(setting.CLI, "run.sh:1", "-D", "c.d", "2")},
	},
	{
		"an option that another job has too", "run.sh", "X=\"-Dc.d=2\"\nY=\"$X -p 2\"\nflink run $Y job.jar\nflink run $X other.jar\n", "",
		patch.Edit{At: at(setting.CLI, "run.sh:1", "-D", "c.d", "2")},
	},
	{
		"an option of another job", "run.sh", "K=c.d\nflink run -D$K=2 job.jar\nflink run -Dc.d=$N other.jar\n", "",
		patch.Edit{At: at(setting.CLI, "run.sh:2", "-D", "c.d", "2")},
	},
	{
		"a quoted option in an array", "run.sh", "X=(\"-Da.b=1 s\" -p 2)\nflink run \"${X[@]}\" job.jar\n", "X=(-Da.c=\"1 s\" -p 2)\nflink run \"${X[@]}\" job.jar\n",
		patch.Edit{Op: patch.Rewrite, At: at(setting.CLI, "run.sh:1", "-D", "a.b", "1 s"), Keys: []string{"a.c"}},
	},
	{
		"an option moves before a jar in a variable", "run.sh", "#!/bin/sh\nflink run $APP \\\n  -Dx=1 \\\n  -Da.b=1\n", "#!/bin/sh\nflink run -Da.b=1 $APP \\\n  -Dx=1 \\\n\n",
		patch.Edit{Op: patch.Hoist, At: at(setting.CLI, "run.sh:4", "-D", "a.b", "1")},
	},
	{
		"a split value is quoted", "run.sh", "flink run -Da.b=2 gb job.jar\n", "flink run -Da.b='2 gb' job.jar\n",
		patch.Edit{Op: patch.Join, At: at(setting.CLI, "run.sh:1", "-D", "a.b", "2"), Text: "gb"},
	},
	{"an unknown option goes with its value", "run.sh", "flink run -yn 3 job.jar\n", "flink run job.jar\n", patch.Edit{At: at(setting.Flag, "run.sh:1", "argument", "-yn", "3")}},
	{"a comment is no option", "run.sh", "# -ys 4\n. ./options.sh\n", "", patch.Edit{At: at(setting.Flag, "run.sh:1", "-ys", slots, "4")}},
	{
		"two options could be meant", "run.sh", "N=4\nflink run -ys $N a.jar\nflink run -ys $N b.jar\n", "",
		patch.Edit{At: at(setting.Flag, "run.sh:1", "-ys", slots, "4")},
	},
	{
		"a SET is renamed", "job.sql", "SET 'a.b' = '1';\n", "SET 'a.c' = '1';\n",
		patch.Edit{Op: patch.Rewrite, At: at(setting.Set, "job.sql:1", "", "a.b", "1"), Keys: []string{"a.c"}},
	},
	{"a line with more on it", "job.sql", "SET 'a.b' = '1'; SET 'c' = '2';\n", "", patch.Edit{At: at(setting.Set, "job.sql:1", "", "a.b", "1")}},
}

// Each edit is made on the file as it is, with CRLF, and without its last newline. GNU patch has to agree with the draft.
func TestEditsAndTheirDiffs(t *testing.T) {
	for _, c := range edits {
		for form, save := range map[string]func(string) string{
			"clean":      func(text string) string { return text },
			"CRLF":       func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"no newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		} {
			t.Run(c.name+", "+form, func(t *testing.T) {
				dir := t.TempDir()
				path := filepath.Join(dir, "my conf", c.file)
				require.NoError(t, os.Mkdir(filepath.Dir(path), 0o755))
				require.NoError(t, os.WriteFile(path, []byte(save(c.before)), 0o644))
				sources := patch.Sources{Files: map[string][]byte{path: []byte(save(c.before))}, Script: filepath.Join(dir, "my conf", "run.sh"), Command: "run.sh:2"}
				draft, err := patch.New(sources).With(c.edit)
				if c.after == "" {
					require.Error(t, err)
					return
				}
				require.NoError(t, err)
				edited := draft.Files()[path]
				if form == "no newline" {
					assert.ElementsMatch(t, strings.Fields(c.after), strings.Fields(string(edited.Content)))
				} else {
					assert.Equal(t, save(c.after), string(edited.Content))
				}

				diff, in := draft.Diff(dir)
				assert.NotContains(t, diff, "hunter2")
				apply := exec.CommandContext(t.Context(), "patch", "-p1")
				apply.Dir, apply.Stdin = in, strings.NewReader(diff)
				output, err := apply.CombinedOutput()
				require.NoError(t, err, "%s\n%s", output, diff)
				if edited.Name != "" {
					assert.NoFileExists(t, path)
					path = filepath.Join(filepath.Dir(path), edited.Name)
				}
				patched, err := os.ReadFile(path)
				require.NoError(t, err)
				assert.Equal(t, string(edited.Content), string(patched))
			})
		}
	}
}

func TestOriginsGoBackToTheUsersLines(t *testing.T) {
	draft, err := patch.New(patch.Sources{Files: map[string][]byte{"/conf/config.yaml": []byte("a: 1\nb: 2\nc: 3\n")}}).With(
		patch.Edit{At: inFile("config.yaml:1", "a")}, patch.Edit{Op: patch.Rewrite, At: inFile("config.yaml:3", "c"), Text: "4"})
	require.NoError(t, err)
	origin, touched := draft.Before("config.yaml:1")
	assert.Equal(t, "config.yaml:2", origin)
	assert.False(t, touched)
	origin, touched = draft.Before("config.yaml:2")
	assert.Equal(t, "config.yaml:3", origin)
	assert.True(t, touched)
	_, in := draft.Diff("/elsewhere")
	assert.Equal(t, "/conf", in)
}

func TestTypedArgumentsAreEditedToo(t *testing.T) {
	sources := patch.Sources{Command: patch.CommandLine, Args: []string{"run", "job.jar", "it's $HOME", "-Da.b=1 s"}}
	draft, err := patch.New(sources).With(patch.Edit{Op: patch.Hoist, At: at(setting.CLI, patch.CommandLine, "-D", "a.b", "1 s")})
	require.NoError(t, err)
	args, _, err := draft.Typed()
	require.NoError(t, err)
	assert.Equal(t, []string{"run", "-Da.b=1 s", "job.jar", "it's $HOME"}, args)
}

func TestAnExcerptShowsOnlyTheSetting(t *testing.T) {
	for line, want := range map[string]string{
		`  a.b: '30s'  # hunter2`:                     `a.b: '30s'`,
		`  --pw hunter2 -Da.b=30s \`:                  `… -Da.b=30s`,
		`PW=hunter2 flink run -Da.b=30s -u root`:      `… -Da.b=30s …`,
		`TIMEOUT=${TIMEOUT:-30s}`:                     `TIMEOUT=${TIMEOUT:-30s}`,
		`{a.b: 30s,password:hunter2}`:                 `{a.b: …`,
		`-Da.b=30s '$ecret'`:                          `-Da.b=30s …`,
		`--pw '!!!' -Da.b=30s`:                        `… -Da.b=30s`,
		`env.enableCheckpointing(p.get("interval"));`: ``,
	} {
		assert.Equal(t, want, patch.Excerpt(line, "a.b", "30s", "-D"), line)
	}
}

func TestAValueThatMovesKeepsItsVariable(t *testing.T) {
	draft := patch.New(patch.Sources{Script: "/run.sh", Command: "run.sh:2", Files: map[string][]byte{
		"/run.sh": []byte("SP=${1:-/sp-1}\nflink run -Da.b=\"$SP\" job.jar\n"), "/config.yaml": []byte("z: 1\n"),
	}})
	remove := patch.Edit{At: at(setting.CLI, "run.sh:1", "-D", "a.b", "/sp-1")}
	moved, err := draft.With(remove, patch.Edit{Op: patch.Add, Words: []string{"-s", "/sp-1"}})
	require.NoError(t, err)
	assert.Contains(t, string(moved.Files()["/run.sh"].Content), `flink run -s "$SP" job.jar`)

	_, err = draft.With(remove, patch.Edit{Op: patch.Put, At: inFile("config.yaml", ""), Keys: []string{"a.b"}, Text: "/sp-1"})
	assert.ErrorContains(t, err, "your script works its value out")
}
