package script

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"flinklab/harness/model/given"

	"github.com/stretchr/testify/require"
)

// grammar makes scripts. <name> stands for one of that rule's choices, and # for a number that is new each time.
// The reader cannot know $U, $V, the output of "outside", or which files there are.
var grammar = map[string][]string{
	"v": {"A", "B", "C"}, "a": {"X", "Y"}, "n": {"I", "J"}, "digit": {"0", "1", "2", "3"},
	"plain": {"a", "b", "ab", "-p", "1", "k=v", "a.b.c", "p/q.jar", "./p//q/", "a,b", "a,,b,", "x:y", "é"},
	"text":  {"<plain>", "<plain> <plain>", " <plain>  <plain> ", "", "<plain> , <plain>"},
	"expansion": {
		"${<v>}", "${<v>}", "${<v>}", "${<v>}", "${1}", "${2}", "${#}", "${@}", "${*}", "${U}", "${V}", "$(outside)", "${<n>}",
		"${<v>:-<operand>}", "${<v>-<operand>}", "${<v>:+<operand>}", "${<v>+<operand>}", "${<v>:=<plain>}", "${2:-<operand>}", "${NONE:-<operand>}",
		"${#<v>}", "${<v>#*.}", "${<v>%%.*}", "${<v>##*/}", "${<v>/a/<plain>}", "${<v>//,/ }", "${<v>:1:2}", "${<v>^^}", "${<v>%$<v>}",
		"${<a>[@]}", "${<a>[*]}", "${<a>[<digit>]}", "${<a>}", "${#<a>[@]}", "${<a>[@]:1}", "${<a>[@]/a/z}", "${!<a>[@]}", "${@:2}", "${M[<key>]}",
		"$((<sum>))", "$(echo <word>)", "$(echo <word> <word>)", "`echo $<v>`", `$(dirname "./$<v>")`, `$(basename "p/$<v>" .jar)`, "$(pwd)", "${PWD}",
		"$(if <condition>; then echo a; else echo b; fi)", "$( <condition> && exit; echo a)", "${!REF}",
		"${@: -1}", "${<a>[-1]:-z}", "${<a>[<n>]}", "${<v>: -1}", "${<v>/#a/$<v>}", "${<v>%\"$<v>\"}", "${<v>:-'a b'}", "${<v>:-a\\ b}", "${<v>,}", "${*:1:1}", "${#1}", "${1#-}",
		"${<a>[*]:-<plain>}", "${<a>[@]#a}", "${@:-<plain>}", "${1+\"$@\"}", "$?", "$(echo -n a; echo b)", "$(echo a >&2; echo \"$<v>\"; echo)", "$(cd \"$ROOT/sub\" && pwd)", "$(h <word>)",
	},
	"key":     {"k", "l"},
	"operand": {"<plain>", "<plain> <plain>", `"<text>"`, "$<v>", `"$<v>"`, ""},
	"sum":     {"<n>+1", "$<n>*2", "<n>++", "<n>+=2", "<n>>1?4:5", "<n>+W", "<n>=W", "7/2"},
	"piece":   {"<plain>", "<plain>", "'<text>'", `"<text>"`, "<expansion>", "<expansion>", `"<expansion>"`, `"<expansion>"`, `"<text><expansion>"`, `\ `, `\$`, `"\"\a\\"`, `$'a\tb'`, `'$A'`, `\*`},
	"word":    {"<piece>", "<piece>", "<piece>", "<piece><piece>"},
	"arg":     {"<word>", "<word>", "<word>", "<word>", "<word>", "<word>", "<word>", "<word>", "{a,b}<plain>", "{1..2}", "~/x", "s*", "su?", `${<a>[@]+"${<a>[@]}"}`},
	"args":    {"<arg>", "<arg> <arg>", "<arg> \\\n  <arg> <arg>"},
	"condition": {
		"true", "false", "[ -e /dev/null ]", "[ -e /none ]", "[ -e /dev/null ]", "[ -e /none ]", `[ -n "$<v>" ]`, "[ -z $<v> ]", `[ "$<v>" = <word> ]`, "[ $<n> -lt 2 ]", "[ ${#} -gt 1 ]",
		"[[ $<v> == a* ]]", "[[ $<v> != <plain> && -n $<v> ]]", `[[ $<v> == "$<v>" ]]`, "! test <word>", "((<sum>))", "[[ $<v> =~ a ]]",
		"[ <word> ]", `[ ! -z "$<v>" ]`, `[ "$<v>" != "" -a -n "$1" ]`, "[[ -v <v> ]]", "[[ $<v> < b ]]", `[[ "$<v>" == ?\* ]]`, "[[ $<v> == [a-k]* || ! $<v> ]]", "[[ $<n> -ge 1 ]]", "h <word> >/dev/null",
	},
	"call": {"flink run j.jar id# <args>"},
	"simple": {
		"<call>", "<call>", "<call>", "<call>", "<call>", `flink run j.jar id# "$A" $B "$C" "${X[@]}" $I "$@"`, `flink run j.jar id# $A "$B" $C ${Y[@]} $J $1`,
		"<v>=<word>", "<v>=<word>", "<v>=<word>", "<v>+=<word>", `A="$A <plain>"`, `B="$B <plain>"`, "<v>=<word> <v>=<word>", "<v>=a:~/b",
		"<a>=(<args>)", "<a>+=(<args>)", "<a>[<digit>]=<word>", "<a>=()", "unset '<a>[0]'", "M[<key>]=<word>",
		"export <v>", "export <v>=<word>", "export A=<word> B=$A", "export -n <v>", "unset <v>", "declare -x <v>=<word>", "declare -u C", `export "<v>=<plain>"`, "set -a", "set +a",
		"<v>=<word> <call>", "<v>+=<plain> <call>", "env <v>=<plain> <call>", "env -u <v> <call>", "command <call>", "<call> | cat", "<v>=$(<call>)",
		"set -- <args>", "set a <args>", "shift", "shift 2", "((<sum>))", "let <n>++", ": <word>", "IFS=,", "IFS=', '", "unset IFS", "OLD=$IFS; IFS=:; <call>; IFS=$OLD",
		`cd "$ROOT/sub"`, "cd ..; cd \"$ROOT\"", `pushd "$ROOT/sub" >/dev/null`, "popd >/dev/null", `cd "$ROOT"; cd - >/dev/null`,
		"read -r <v> <<< <word>", `read -ra <a> <<< "$<v>"`, "printf -v <v> %s <word>", `. "$ROOT/lib.sh"`, `source "$ROOT/lib.sh" <args>`,
		"<v>=$(cat <<E\n<text> $<v> \\$ \"\\\" \\\n<plain>\nE\n)", "<v>=$(cat <<-'E'\n\t<text> $A\n\t\\$b\n\tE\n)", "cat >/dev/null <<E\nflink run j.jar never\nE",
		"unset IFS; LINE='flink run j.jar'; $LINE id# <args>", "CMD=(flink run j.jar id#); \"${CMD[@]}\" <args>", "<call> & wait", "{ <v>=<word>; } | cat", "(exec <call>)", "timeout 9 <call>",
		"IFS=$'\\n'", "IFS=", "IFS=$U", "mapfile -t <a> <<< <word>", "OPTIND=1; while getopts p: O -p 4; do <v>=$OPTARG; done", "declare -n R#=<v>; R#=<plain>", "unset -f h",
		"declare -i J", "declare +x <v>", "typeset <v>=<word>", "<v>=<plain> eval '<v>=1'", "<a>=([0]=<plain> [2]=<plain>)", "<a>=<word>", "<a>+=<plain>", "unset <a>", `set -- "$@" <arg>`, "set --",
		`eval "<v>='<text>'"`, `eval 'flink run j.jar id# $<v>' <plain>`, `bash -c 'flink run j.jar id# "$<v>" $1' name <word>`, "bash <<E\nflink run j.jar id# <plain> \\$<v>\nE",
	},
	"statement": {
		"<simple>", "<simple>", "<simple>", "<simple>", "<simple>", "<simple>", "<simple>", "<simple>", "f <args>", "<v>=<plain> g <args>",
		"<condition> && { <block>\n}", "<condition> || { <block>\n}", "<condition> && <v>=<word> || <v>=<word>", "( <block>\n)",
		"if <condition>; then <block>\nfi", "if <condition>; then <block>\nelif <condition>; then <block>\nelse <block>\nfi",
		// The subject is one piece, since bash 5.2 fails to match a* with "${EMPTY//x/y}"a.
		"case <piece> in a*|1) <block>\n;; '') <block>\n;& <plain>) <block>\n;;& *) <block>\nesac",
		"for <v> in <args>; do <body>\ndone", "for <v>; do <body>\ndone", "for ((K#=0; K#<2; K#++)); do <body>\ndone",
		"N#=0; while ((N#++ < W)); do <body>\ndone", "N#=0; until [ $N# = 2 ]; do N#=$((N#+1)); <body>\ndone",
		"while [ ${#} -gt 0 ]; do <v>=$1; shift; done", "if <condition>; then g() { <v>=<plain>; }; fi", "<condition> && <condition> && <condition> && exit",
		"while [[ $# -gt 0 ]]; do case $1 in -p|one) <v>=$2; shift;; a*) break;; *) <a>+=(\"$1\");; esac; shift; done", "while read -r <v>; do <body>\ndone <<< <word>",
	},
	"block":    {"<simple>", "<simple>\n<simple>", "<statement>\n<simple>"},
	"body":     {"<block>", "A=$B; B=$C; C=<plain>", "<block>\n<condition> && <jump>\n<simple>", "for L in 1 2; do <condition> && <jump> 2\n<simple>\ndone\n<simple>"},
	"jump":     {"break", "continue"},
	"local":    {"<simple>", "<simple>", "local <v>", "local <v>=<word>", "local A=$1 B=$A", "local <a>=(<args>)", "<condition> && return", "<condition> && local <v>=<plain>"},
	"function": {"<local>\n<local>\n<simple>"},
	"lib":      {"<v>=<word>\n<condition> && return\n<v>=<word>\n"},
	"script": {"A=<plain> B='<text>' C= I=0 J=2 X=(<plain> '<text>') Y=() REF=<v>; declare -A M=([k]=1)\nh() { [ -z \"$1\" ] && return 1; echo \"$1\"; }\ng() { <function>\n}\nf() { <function>\ng <args>\n}\n" +
		"<statement>\n<statement>\n<statement>\n<statement>\n<statement>\n<call>\nflink run j.jar id# \"$A\" \"$B\" \"$C\" \"${X[@]}\" \"$I\" \"$@\"\n"},
}

var grammarSlot = regexp.MustCompile(`<[a-z]+>|(?:id|K|N|R)#`)

type generator struct {
	random *rand.Rand
	count  int
}

func (g *generator) generate(rule string) string {
	g.count++
	number := strconv.Itoa(g.count)
	choices := grammar[rule]
	return grammarSlot.ReplaceAllStringFunc(choices[g.random.IntN(len(choices))], func(slot string) string {
		if name, isNumbered := strings.CutSuffix(slot, "#"); isNumbered {
			return name + number
		}
		return g.generate(strings.Trim(slot, "<>"))
	})
}

// The stub writes its folder, three variables and its arguments. Control characters end the fields and the call.
const (
	stub     = "#!/bin/sh\nprintf '%s\\037' \"$PWD\" \"${A-unset}\" \"${B-unset}\" \"${C-unset}\" \"$@\" >>\"$CALLS\"; printf '\\036' >>\"$CALLS\"\n"
	fieldEnd = "\x1f"
	callEnd  = "\x1e"
)

// claim is a pattern for the stub's record of a command. Unknown parts match anything.
func claim(c Command) *regexp.Regexp {
	field := func(w Word, anything string) string {
		if w.mayVanish() && anything == ".*" {
			return "(?:.*" + fieldEnd + ")?"
		}
		pattern := ""
		for _, part := range w.Parts {
			switch {
			case part.Unknown != "" && part.many:
				pattern += anything
			case part.Unknown != "":
				pattern += "[^" + fieldEnd + "]*"
			case part.optional:
				pattern += "(?:" + regexp.QuoteMeta(part.Text) + ")?"
			default:
				pattern += regexp.QuoteMeta(part.Text)
			}
		}
		return pattern + fieldEnd
	}
	oneField := "[^" + fieldEnd + "]*"
	pattern := field(c.Dir, oneField)
	for _, name := range []string{"A", "B", "C"} {
		value, exported := c.Env[name]
		switch {
		case !exported:
			pattern += "unset" + fieldEnd
		case !value.Known():
			pattern += "(?:unset" + fieldEnd + "|" + field(value, oneField) + ")"
		default:
			pattern += field(value, oneField)
		}
	}
	for _, arg := range c.Args {
		pattern += field(arg, ".*")
	}
	return regexp.MustCompile("(?s)^" + pattern + "$")
}

// disagreement runs a script in bash, and says how the reader's claims differ from what the stub saw.
func disagreement(t *testing.T, root, text string) (problem string, found Script) {
	t.Helper()
	file, log := filepath.Join(root, "run.sh"), filepath.Join(root, "calls")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	require.NoError(t, os.WriteFile(log, nil, 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", file, "one", "two")
	bash.Dir = root
	bash.Env = []string{"PATH=" + root + "/bin:/usr/bin:/bin", "LC_ALL=C.UTF-8", "HOME=/home/u", "ROOT=" + root, "CALLS=" + log, "U=u v", "V=", "W=3"}
	output, _ := bash.CombinedOutput() // The status is that of the last condition.
	require.NoError(t, ctx.Err(), "this script does not end:\n%s", text)
	recorded, err := os.ReadFile(log)
	require.NoError(t, err)
	found, err = Parse(given.File(file, []byte(text)), map[string]string{"ROOT": root, "@": "one two"})
	if err != nil {
		return err.Error(), found
	}
	calls := strings.Split(string(recorded), callEnd)
	calls = calls[:len(calls)-1]
	claims := make([]*regexp.Regexp, len(found.Commands))
	for i, c := range found.Commands {
		claims[i] = claim(c)
		if !c.Conditional && !slices.ContainsFunc(calls, claims[i].MatchString) {
			problem = cmp.Or(problem, fmt.Sprintf("line %d is said to run as %q", c.Place.Line, claims[i]))
		}
	}
	for _, call := range calls {
		if !slices.ContainsFunc(claims, func(claim *regexp.Regexp) bool { return claim.MatchString(call) }) {
			id := regexp.MustCompile(`id\d+`).FindString(call) + fieldEnd
			near := slices.DeleteFunc(claims, func(claim *regexp.Regexp) bool { return !strings.Contains(claim.String(), id) })
			return fmt.Sprintf("bash ran %q\nand the reader has %q\n%s", call, near, output), found
		}
	}
	return problem, found
}

// shorten takes lines out of a script for as long as it still shows a difference.
func shorten(t *testing.T, root, text string) string {
	t.Helper()
	lines := strings.SplitAfter(text, "\n")
	for i := len(lines) - 1; i > 1; i-- {
		shorter := slices.Delete(slices.Clone(lines), i, i+1)
		if _, err := Parse(given.Text("", []byte(strings.Join(shorter, ""))), nil); err != nil || strings.Contains(lines[i], "do ") {
			continue
		}
		if problem, _ := disagreement(t, root, strings.Join(shorter, "")); problem != "" {
			lines = shorter
		}
	}
	return strings.Join(lines, "")
}

// FLINKLAB_TEST_SEEDS=FIRST-LAST runs other seeds.
func TestAgreesWithBash(t *testing.T) {
	if exec.Command("bash", "-c", "((BASH_VERSINFO >= 5))").Run() != nil {
		t.Skip("this test needs bash 5")
	}
	var first, last uint64
	_, err := fmt.Sscanf(cmp.Or(os.Getenv("FLINKLAB_TEST_SEEDS"), "1-60"), "%d-%d", &first, &last)
	require.NoError(t, err)
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(root+"/bin", 0o700))
	require.NoError(t, os.Mkdir(root+"/sub", 0o700))
	require.NoError(t, os.WriteFile(root+"/bin/flink", []byte(stub), 0o700))
	require.NoError(t, os.WriteFile(root+"/bin/outside", []byte("#!/bin/sh\necho 'o  p'\n"), 0o700))
	words, known, failures := 0, 0, 0
	for seed := first; seed <= last && failures < 8; seed++ {
		g := &generator{random: rand.New(rand.NewPCG(seed, 0))}
		lib, text := g.generate("lib"), g.generate("script")
		require.NoError(t, os.WriteFile(root+"/lib.sh", []byte(lib), 0o600))
		problem, found := disagreement(t, root, text)
		if problem != "" {
			failures++
			text = shorten(t, root, text)
			problem, _ = disagreement(t, root, text)
			if strings.Contains(text, "lib.sh") {
				text += "--- lib.sh\n" + lib
			}
			t.Errorf("seed %d: %s\n%s", seed, problem, text)
		}
		for _, c := range found.Commands {
			for _, arg := range c.Args[min(3, len(c.Args)):] {
				words++
				if arg.Known() {
					known++
				}
			}
		}
	}
	t.Logf("%d of %d arguments are known", known, words)
	require.Greater(t, known*2, words, "a reader that knows nothing would agree too")
}
