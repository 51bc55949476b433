package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/model/given"

	"mvdan.cc/sh/v3/syntax"
)

const allArguments = "it is the script's arguments"

// lookup finds a variable or a parameter. One that the script does not set, and the user did not supply, is marked as
// outside and holds one unknown item.
func (r *reader) lookup(name string, place Place) variable {
	if v, declared := r.state.variables[name]; declared && !v.outside {
		return v
	}
	one := func(word Word) variable { return variable{items: []Word{word}} }
	p := r.state.params
	switch number, err := strconv.Atoi(name); {
	case name == "BASH_SOURCE":
		return one(wordOf(r.source.absolute, place))
	case name == "PWD":
		return one(r.state.dir)
	case name == "#" && !p.open && !slices.ContainsFunc(p.words, Word.many):
		return one(wordOf(strconv.Itoa(len(p.words)), place))
	case name == "@" || name == "*":
		if !p.open || len(p.words) > 0 {
			return variable{items: p.words}
		}
		return r.outside("@", allArguments, place)
	case err != nil && !syntax.ValidName(name):
		return one(anyWords(r.unknown("$"+name, name, "the shell sets it while the script runs", place)))
	case err != nil:
		return r.outside(name, "the script does not set it", place)
	case number <= 0:
		return one(wordOf(r.scriptPath, place))
	case len(itemAt(p.words, number-1)) > 0:
		return variable{items: itemAt(p.words, number-1)}
	case p.open:
		return r.outside(strconv.Itoa(number+p.shifted), "it is an argument of the script", place)
	default:
		return variable{}
	}
}

func (r *reader) outside(name, why string, place Place) variable {
	part := r.unknown("$"+name, name, why, place)
	return variable{items: []Word{anyWords(part)}, outside: part.Unknown != ""}
}

// valueOf is $name.
func (r *reader) valueOf(name string, place Place) Word {
	if items := r.lookup(name, place).items; len(items) > 0 {
		return items[0]
	}
	return Word{}
}

func (r *reader) parameter(node *syntax.ParamExp, quoted bool) []piece {
	single := func(part Part) []piece { return r.spread([]Word{{Parts: []Part{part}}}, quoted, "") }
	if node.Param == nil {
		return single(r.unknownNode(node, "it is not bash"))
	}
	name, place := node.Param.Value, r.source.place(node)
	v := r.lookup(name, place)
	items, selector := r.selected(node, v)
	if v.isMap && selector != "" && !node.Length && len(items) > 1 {
		r.assume(given.ItemOrder, place, name)
	}
	switch {
	case node.Excl && v.isMap && selector != "":
		var keys []Word
		for _, key := range v.keys {
			keys = append(keys, wordOf(key, place))
		}
		return r.spread(keys, quoted, selector)
	case node.Length && selector != "" && !slices.ContainsFunc(items, Word.many):
		return single(Part{Text: strconv.Itoa(len(items)), Written: place})
	case node.Exp != nil && node.Exp.Op >= syntax.AlternateUnset && node.Exp.Op <= syntax.AssignUnsetOrNull && !node.Excl:
		if chosen, replaced := r.alternative(node, v, items, quoted); replaced {
			return chosen
		}
		if unknown := join(items, ""); unknown.whollyUnknown() && (selector != "" || strings.Contains(r.source.typed(node), "@")) {
			return r.spread([]Word{anyWords(unknown.Unknown()[0])}, quoted, "@")
		}
	case node.Exp == nil && node.Repl == nil && node.Slice == nil && !node.Excl && !node.Length:
	case node.Excl && selector != "" && len(items) == 0: // The library gives one empty index for an unset array.
	case selector == "" && node.Names == 0:
		return single(r.compute(node))
	default:
		return r.spread(r.computeList(node), quoted, cmp.Or(selector, "@"))
	}
	return r.spread(items, quoted, selector)
}

// selected gives the items that an expansion picks, and "@" or "*" if it picks all.
func (r *reader) selected(node *syntax.ParamExp, v variable) (items []Word, selector string) {
	selector = node.Param.Value
	if word, isWord := node.Index.(*syntax.Word); isWord {
		selector = word.Lit()
	}
	if selector == "@" || selector == "*" {
		return v.items, selector
	}
	at := 0
	if node.Index != nil && !v.outside {
		key, known := r.subscript(v, node.Index)
		at = v.position(key)
		if !known || strings.HasPrefix(key, "-") && slices.ContainsFunc(v.items, Word.many) {
			return []Word{{Parts: []Part{r.unknownNode(node, "the array or the index is not known")}}}, ""
		}
	}
	if at == 0 && !v.isArray {
		return v.items, ""
	}
	return itemAt(v.items, at), ""
}

// alternative reads ${X:-word}, ${X:+word} and the like. It reports false where the result is X's own value.
func (r *reader) alternative(node *syntax.ParamExp, v variable, items []Word, quoted bool) ([]piece, bool) {
	op, value := node.Exp.Op, join(items, " ")
	if op == syntax.ErrorUnset || op == syntax.ErrorUnsetOrNull || join(items, "").whollyUnknown() && (!v.outside || r.exportsUnknown && syntax.ValidName(node.Param.Value)) {
		return nil, false
	}
	if v.outside {
		r.assume(given.Unset, r.source.place(node), value.Parts[0].Name)
	}
	orNull := op == syntax.AlternateUnsetOrNull || op == syntax.DefaultUnsetOrNull || op == syntax.AssignUnsetOrNull
	unset := v.outside || len(items) == 0 || orNull && value.Text() == ""
	alternate := op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull
	if !alternate && !unset {
		return nil, false
	}
	pieces := r.spread(nil, quoted, "")
	if node.Exp.Word != nil && alternate != unset {
		pieces = append(pieces, r.pieces(node.Exp.Word.Parts, quoted)...)
	}
	var assigned Word
	for i, p := range pieces {
		pieces[i].splits = p.unquoted
		assigned.Parts = append(assigned.Parts, p.single())
	}
	if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
		r.set(node.Param.Value, assigned)
		return r.spread([]Word{assigned}, quoted, ""), true
	}
	return pieces, true
}

// spread turns an expansion's items into pieces. In quotes they make one field, unless the selector is "@".
func (r *reader) spread(items []Word, quoted bool, selector string) []piece {
	var pieces []piece
	apart, between := selector == "@", Part{Text: " "}
	if ifs := r.separators(); selector == "*" && !ifs.Known() {
		between = ifs.Unknown()[0]
	} else if selector == "*" {
		between.Text = ifs.Text()[:min(1, len(ifs.Text()))]
	}
	if quoted && (!apart || len(items) > 0) {
		pieces = append(pieces, piece{}) // Even an empty text is a field.
	}
	// Before the first and after the last item that is sure to be there, the text around the list may join an item.
	first, last := len(items), -1
	for i, item := range items {
		if !item.mayVanish() {
			first, last = min(first, i), i
		}
	}
	for i, item := range items {
		if i > 0 {
			gap := piece{Part: between, boundary: apart || !quoted, leading: i <= first}
			gap.optional = i > last || !gap.boundary && (item.mayVanish() || items[i-1].mayVanish())
			pieces = append(pieces, gap)
			if quoted {
				pieces = append(pieces, piece{})
			}
		}
		for _, part := range item.Parts {
			part.many = part.many && apart
			pieces = append(pieces, piece{Part: part, unquoted: !quoted, splits: !quoted})
		}
	}
	return pieces
}
