package script

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"

	"mvdan.cc/sh/v3/syntax"
)

// builtin follows the commands that change the shell, or whose output is a function of their arguments.
// It reports false for any other.
func (r *reader) builtin(name string, args []Word, place Place) (truth, bool) {
	operands := slices.DeleteFunc(slices.Clone(args), func(w Word) bool { return strings.HasPrefix(w.Text(), "-") })
	switch name {
	case ":", "true":
	case "false":
		return no, true
	case "test":
		return test(args), true
	case "[":
		return test(args[:max(len(args)-1, 0)]), true
	case "exit", "return", "break", "continue":
		r.leave(name, operands)
	case "shift":
		return r.shift(operands, place), true
	case "set":
		r.setOptions(args)
	case "unset":
		for _, operand := range operands {
			r.unset(operand.Text(), args[0].Text() == "-f", place)
		}
	case "read", "readarray", "mapfile", "getopts":
		r.readInput(name, args, operands, place)
		return maybe, true
	case "printf":
		if len(args) > 1 && args[0].Text() == "-v" {
			r.forget(args[1].Text(), "it is printed while the script runs", place)
		}
		r.printUnknown()
	case "cd", "pushd", "popd":
		r.changeDir(name, args, operands, place)
	case "source", ".":
		r.sourceFile(args, place)
		return maybe, true
	case "eval":
		r.evaluate(join(args, " "), place)
		return maybe, true
	case "rm", "unlink":
		r.state.removedSessionFile = r.state.removedSessionFile || strings.Contains(join(operands, " ").Text(), sessionFile)
		return maybe, true
	case "cat":
		if r.input == nil || len(args) > 0 {
			return maybe, false
		}
		r.print(*r.input)
	case "pwd":
		r.printLine(r.state.dir)
	case "echo":
		// An unknown word may be an option, or may vanish together with the space beside it.
		hasOption := len(args) > 0 && echoOption.MatchString(args[0].Text())
		if hasOption || len(args) > 1 && (args[0].whollyUnknown() || slices.ContainsFunc(args, Word.many)) {
			r.printUnknown()
		}
		r.printLine(join(args, " "))
	case "dirname", "basename", "readlink", "realpath":
		r.printPath(name, args, operands, place)
	default:
		return maybe, false
	}
	return yes, true
}

// readInput forgets the variables that read, mapfile or getopts may fill.
func (r *reader) readInput(command string, args, operands []Word, place Place) {
	for _, operand := range append(operands, wordsOf("OPTARG OPTIND REPLY MAPFILE")...) {
		r.forget(operand.Text(), "it is read while the script runs", place)
	}
	fillsArray := command == "mapfile" || command == "readarray" || command == "read" && arrayOption.MatchString(join(args, " ").Text())
	if fillsArray && len(operands) > 0 {
		name := operands[len(operands)-1].Text()
		v := r.state.get(name)
		v.isArray = true
		r.state.variables[name] = v
	}
}

var (
	arrayOption = regexp.MustCompile(`(?:^| )-\w*a `)
	echoOption  = regexp.MustCompile(`^-[neE]+$`)
)

func (r *reader) unset(name string, isFunction bool, place Place) {
	switch {
	case isFunction:
		r.setFunction(name, nil)
	case strings.Contains(name, "["):
		r.forget(name, "an item of it is unset while the script runs", place)
	case r.state.variables[name].temporary || r.hiddenByCaller(name):
		r.declared[name]++
		r.state.variables[name] = variable{exported: maybe, temporary: true}
		r.forget(name, "unset brings back an earlier value of it", place)
	default:
		r.state.variables[name] = variable{}
	}
}

// count is the number after shift, break or continue.
func count(operands []Word) (n int, known bool) {
	if len(operands) == 0 {
		return 1, true
	}
	n, err := strconv.Atoi(operands[0].Text())
	return n, err == nil && n >= 0
}

// leave ends the present path, and hands its state to where it goes on.
func (r *reader) leave(how string, operands []Word) {
	target := r.loop
	for levels, _ := count(operands); levels > 1 && target != nil && target.outer != nil; levels-- {
		target = target.outer
	}
	switch {
	case how == "exit":
		r.last = r.state
	case how == "return" && r.frame.returns:
		r.frame.returned, r.last = append(r.frame.returned, r.state), r.state
	case how == "return", target == nil:
		return
	case how == "break":
		target.broken = append(target.broken, r.state)
	default:
		target.continued = append(target.continued, r.state)
	}
	r.state = nil
	r.doubts++
}

func (r *reader) shift(operands []Word, place Place) truth {
	p := &r.state.params
	n, known := count(operands)
	switch dropped := min(max(n, 0), len(p.words)); {
	case !known || slices.ContainsFunc(p.words[:dropped], Word.many):
		*p = unknownParams(place)
		return maybe
	case n > len(p.words) && !p.open:
		return no
	default:
		result := truthOf(n == dropped).or(yes)
		p.words, p.shifted = p.words[dropped:], p.shifted+n
		return result
	}
}

func (r *reader) setOptions(args []Word) {
	for i := 0; i < len(args); i++ {
		text := args[i].Text()
		switch {
		case text == "--":
			r.state.params = paramsOf(args[i+1:])
			return
		case strings.IndexAny(text, "-+") != 0:
			r.state.params = paramsOf(args[i:])
			return
		}
		exportsAll := strings.Contains(text, "a")
		if strings.HasSuffix(text, "o") && i+1 < len(args) {
			i++
			exportsAll = exportsAll || args[i].Text() == "allexport"
		}
		if exportsAll {
			r.state.exportAll = truthOf(text[0] == '-')
		}
	}
}

// paramsOf makes $1, $2 and so on. If the last word is the script's own "$@", those arguments keep their numbers.
func paramsOf(args []Word) params {
	if n := len(args); n > 0 && args[n-1].whollyUnknown() && args[n-1].many() && args[n-1].Unknown()[0].Unknown == allArguments {
		return params{words: args[:n-1], open: true, shifted: 1 - n}
	}
	return params{words: args}
}

func (r *reader) changeDir(how string, args, operands []Word, place Place) {
	const stackKey = "pushd's folders"
	previous, stack := r.state.dir, r.state.variables[stackKey].items
	goesBack := len(args) > 0 && args[0].Text() == "-"
	switch {
	case how == "popd" && len(stack) == 0:
		return
	case how == "popd":
		r.state.dir, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if r.state.dir.many() {
			stack = append(slices.Clone(stack), r.state.dir)
		}
	case goesBack:
		r.state.dir = r.valueOf("OLDPWD", place)
	case len(operands) == 0:
		r.state.dir = r.valueOf("HOME", place)
	default:
		r.state.dir = r.absolute(operands[0], place)
	}
	if how == "pushd" {
		stack = append(slices.Clone(stack), previous)
	}
	if how != "cd" || goesBack {
		r.printUnknown()
	}
	r.state.variables[stackKey] = variable{items: stack, isArray: true}
	r.state.variables["OLDPWD"] = variable{items: []Word{previous}}
}

func (r *reader) absolute(word Word, place Place) Word {
	startsUnknown := !word.Known() && strings.HasPrefix(word.Text(), word.Unknown()[0].Text)
	if !path.IsAbs(word.Text()) && !startsUnknown {
		word = join([]Word{r.state.dir, word}, "/")
		r.spend(len(word.Text()) + len(word.Parts)*partCost)
	}
	if !word.Known() {
		return word
	}
	return wordOf(path.Clean(word.Text()), place)
}

// printPath gives what dirname and the like print. It goes by the text alone, and follows no link.
func (r *reader) printPath(name string, args, operands []Word, place Place) {
	switch {
	case len(operands) == 0 || operands[0].Text() == "" || !join(operands, "").Known(), name == "readlink" && len(args) == len(operands):
		r.printUnknown()
	case name == "dirname" && len(operands) == 1:
		// path.Dir would also clean the path, which dirname does not do.
		text := operands[0].Text()
		dir, _ := path.Split(strings.TrimRight(text, "/"))
		dir = strings.TrimRight(dir, "/")
		if dir == "" && path.IsAbs(text) {
			dir = "/"
		}
		r.printLine(wordOf(cmp.Or(dir, "."), place))
	case name == "basename" && len(args) == len(operands) && len(args) <= 2:
		base := path.Base(operands[0].Text())
		r.printLine(wordOf(cmp.Or(strings.TrimSuffix(base, join(operands[1:], "").Text()), base), place))
	case name == "dirname", name == "basename", len(operands) > 1:
		r.printUnknown()
	default:
		r.printLine(r.absolute(operands[0], place))
	}
}

func (r *reader) sourceFile(args []Word, place Place) {
	if len(args) == 0 {
		return
	}
	file := r.absolute(args[0], place)
	skip := func(why given.Code, detail ...any) {
		r.printUnknown()
		r.assume(why, place, append([]any{args[0].Text()}, detail...)...)
	}
	if !file.Known() {
		skip(given.SourceUnknown, file.Unknown()[0].Name)
		return
	}
	content, err := readFile(file.Text())
	if err != nil || !r.spend(len(content)) {
		skip(given.SourceUnreadable)
		return
	}
	sourced, statements, err := r.parseFile(given.File(file.Text(), content))
	if err != nil {
		skip(given.SourceRefused, err)
		return
	}
	r.found.Sourced = append(r.found.Sourced, sourced.file)
	outer := r.state.params
	if len(args) > 1 {
		r.state.params = paramsOf(args[1:])
	}
	r.enter(sourced, statements, r.frame.level)
	if len(args) > 1 && r.state != nil {
		r.state.params = outer
	}
}

// evaluate reads a word as shell, as eval and bash -c do.
func (r *reader) evaluate(word Word, place Place) {
	evaluated := evaluatedSource(word, r.source, place)
	file, err := syntax.NewParser().Parse(strings.NewReader(evaluated.text), "")
	if err != nil || !r.spend(len(evaluated.text)*(1+len(evaluated.evaluated)/partCost)) {
		r.assume(given.EvalNotBash, place)
		return
	}
	if word.whollyUnknown() {
		r.assume(given.EvalUnknown, place)
	}
	outer := r.source
	r.source = evaluated
	r.statements(file.Stmts)
	r.source = outer
}

// sessionFile is the start of the name of the file in which a session tells later clients of itself.
var sessionFile = strings.TrimSuffix(path.Base(experiment.PlatformWithSessionFile().SessionFile), "-")
