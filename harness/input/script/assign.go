package script

import (
	"slices"
	"strconv"
	"strings"

	"flinklab/harness/model/given"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) assign(a *syntax.Assign) { r.expandAssignment(a)() }

// expandAssignment expands the right side now, and returns the step that assigns it. The two are apart because
// "export A=1 B=$A" expands all its arguments before it assigns any.
func (r *reader) expandAssignment(a *syntax.Assign) func() {
	type element struct {
		index  syntax.ArithmExpr
		values []Word
	}
	elements := []element{{a.Index, []Word{r.assignedText(a.Value)}}}
	if a.Array != nil {
		elements = nil
		for _, e := range a.Array.Elems {
			if e.Index != nil {
				elements = append(elements, element{e.Index, []Word{r.text(e.Value)}})
			} else {
				elements = append(elements, element{nil, r.fields(e.Value)})
			}
		}
	}
	return func() {
		name, place := a.Name.Value, r.source.place(a)
		v := r.state.get(name)
		if v.outside && a.Append {
			if value, isSupplied := r.supplied[name]; isSupplied {
				v.isArray = v.isArray || a.Array != nil
				v = v.withValue(value)
			} else {
				r.assume(given.Unset, place, name)
			}
		}
		v.items, v.keys = slices.Clone(v.items), slices.Clone(v.keys)
		r.spend(len(v.items) * variableCost)
		if a.Array != nil && !a.Append {
			v.items, v.keys = nil, nil
		}
		v.isArray = v.isArray || a.Array != nil || a.Index != nil
		for _, e := range elements {
			if a.Array != nil && e.index == nil && !v.isMap {
				v.items = append(v.items, e.values...)
			} else if len(e.values) != 1 || !r.setItem(&v, e.index, e.values[0], a.Append && a.Array == nil) {
				r.state.variables[name] = v
				r.forget(name, "the array or the index is not known", place)
				return
			}
		}
		r.store(name, v)
	}
}

// setItem reports false if the item's position is not known, or would leave a gap.
func (r *reader) setItem(v *variable, index syntax.ArithmExpr, value Word, appending bool) bool {
	key, known := "0", true
	if index != nil {
		key, known = r.subscript(*v, index)
	}
	at := v.position(key)
	if v.isMap && at < 0 {
		at, v.keys = len(v.items), append(v.keys, key)
	}
	if !known || at < 0 || at > len(v.items) || v.isArray && slices.ContainsFunc(v.items, Word.many) {
		return false
	}
	if at == len(v.items) {
		v.items = append(v.items, Word{})
	}
	if appending {
		value.Parts = slices.Concat(v.items[at].Parts, value.Parts)
	}
	v.items[at] = value
	return true
}

func (r *reader) subscript(v variable, index syntax.ArithmExpr) (key string, known bool) {
	if word, isWord := index.(*syntax.Word); isWord && v.isMap {
		key := r.text(word)
		return key.Text(), key.Known()
	}
	part := r.number(index)
	return part.Text, part.Unknown == ""
}

// position is the index among the items for a subscript, or negative.
func (v variable) position(key string) int {
	if v.isMap {
		return slices.Index(v.keys, key)
	}
	at, err := strconv.Atoi(key)
	switch {
	case err != nil:
		return -1
	case at < 0:
		return len(v.items) + at
	default:
		return at
	}
}

// store sets a variable. If its value is not known, the value supplied under its name takes its place.
func (r *reader) store(name string, v variable) {
	if v.special {
		v.items = []Word{anyWords(r.unknown("$"+name, name, "its attributes change what is assigned to it", Place{}))}
	}
	whole := join(v.items, " ")
	r.spend(len(whole.Parts) * partCost)
	if value, given := r.supplied[name]; given && !whole.Known() {
		v = v.withValue(value)
	}
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		parts := slices.Clone(item.Parts)
		for j, part := range parts {
			if part.Variable != "" {
				continue
			}
			// After DAY=$(date), the user supplies the value as DAY.
			parts[j].Variable = name
			if whole.whollyUnknown() && !syntax.ValidName(part.Name) && part.Unknown != "" {
				parts[j].Name = name
			}
		}
		v.items[i].Parts = parts
	}
	v.outside, v.exported = false, max(v.exported, r.state.exportAll)
	r.state.variables[name] = v
}

// set is name=value. In an array, that is the first item.
func (r *reader) set(name string, value Word) {
	v := r.state.get(name)
	v.items = slices.Clone(v.items)
	if !r.setItem(&v, nil, value, false) {
		v.items = []Word{anyWords(r.unknown("$"+name, name, "the array is not known", value.Used))}
	}
	r.store(name, v)
}

// forget makes a variable unknown, whether it is a string or an array.
func (r *reader) forget(name, why string, place Place) {
	name, _, _ = strings.Cut(name, "[")
	if syntax.ValidName(name) {
		v := r.state.get(name)
		v.items, v.keys, v.isMap = []Word{anyWords(r.unknown("$"+name, name, why, place))}, nil, false
		r.store(name, v)
	}
}

// declare reads export, local, declare and readonly.
func (r *reader) declare(clause *syntax.DeclClause) {
	variant, place, flags := clause.Variant.Value, r.source.place(clause), ""
	type declaration struct {
		name   string
		assign func()
	}
	var declarations []declaration
	for _, a := range clause.Args {
		if a.Name != nil && a.Naked {
			declarations = append(declarations, declaration{a.Name.Value, nothing})
			continue
		} else if a.Name != nil {
			declarations = append(declarations, declaration{a.Name.Value, r.expandAssignment(a)})
			continue
		}
		for _, word := range r.fields(a.Value) {
			switch name, value, isAssignment := assignmentIn(word); {
			case isAssignment:
				declarations = append(declarations, declaration{name, func() { r.set(name, value) }})
			case syntax.ValidName(name):
				declarations = append(declarations, declaration{name, nothing})
			case !word.Known():
				r.exportsUnknown = true
				r.assume(given.UnknownNames, place, variant)
			case name == "+x":
				flags += "X"
			default:
				flags += name
			}
		}
	}
	if strings.ContainsAny(flags, "fFp") {
		r.printUnknown()
		return
	}
	for _, d := range declarations {
		r.declared[d.name]++
		if variant != "export" && variant != "readonly" && !strings.Contains(flags, "g") {
			r.makeLocal(d.name)
		}
		v := r.state.get(d.name)
		if strings.ContainsAny(flags, "aA") {
			v.isArray, v.isMap, v.outside = true, strings.Contains(flags, "A"), false
		}
		v.special = v.special || strings.ContainsAny(flags, "ilu")
		r.state.variables[d.name] = v
		d.assign()
		if variant != "export" && strings.Contains(flags, "n") {
			r.forgetForGood(r.valueOf(d.name, place).Text(), place)
			r.forgetForGood(d.name, place)
		}
		v = r.state.get(d.name)
		if variant == "export" || strings.ContainsAny(flags, "xX") {
			v.exported = truthOf(!strings.ContainsAny(flags, "nX"))
			r.state.variables[d.name] = v
		}
	}
}

// forgetForGood makes a variable unknown, also after later assignments. Either name of a reference may set or export it.
func (r *reader) forgetForGood(name string, place Place) {
	v := r.state.get(name)
	v.special, v.exported = true, maybe
	r.state.variables[name] = v
	r.forget(name, "it has two names", place)
}

func assignmentIn(word Word) (name string, value Word, ok bool) {
	name, _, ok = strings.Cut(word.Text(), "=")
	_, value = word.cut(len(name) + 1)
	return name, value, ok && syntax.ValidName(name)
}

// hiddenMark joins a variable's name and a function's level. Under that key, the state keeps the variable that a
// local one hides.
const hiddenMark = " hidden at "

func (f *frame) hiddenSuffix() string { return hiddenMark + strconv.Itoa(f.level) }

func (r *reader) makeLocal(name string) {
	key := name + r.frame.hiddenSuffix()
	if _, isLocal := r.state.variables[key]; !isLocal && r.frame.level > 0 {
		outer := r.state.get(name)
		r.state.variables[key], r.state.variables[name] = outer, variable{exported: max(outer.exported, r.state.exportAll)}
		if outer.temporary {
			r.state.variables[name] = outer
		}
	}
}

// hiddenByCaller reports whether a calling function has made the variable local, and the running one has not.
func (r *reader) hiddenByCaller(name string) bool {
	for level := r.frame.level; level > 0; level-- {
		if _, isLocal := r.state.variables[name+hiddenMark+strconv.Itoa(level)]; isLocal {
			return level < r.frame.level
		}
	}
	return false
}

// dropLocals brings back the variables that a function's local ones hid.
func (s *state) dropLocals(f *frame) {
	suffix := f.hiddenSuffix()
	for key, outer := range s.variables {
		if name, isHidden := strings.CutSuffix(key, suffix); isHidden {
			s.variables[name] = outer
			delete(s.variables, key)
		}
	}
}
