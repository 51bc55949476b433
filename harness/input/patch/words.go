package patch

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// token is a word of a script that lies on one line.
type token struct {
	line, start, end int
	raw              string
	// inString marks a word of a variable's quoted value, where further quotes would be text.
	inString bool
	// variable is the one that the word is assigned to, if any.
	variable string
}

var quotes = strings.NewReplacer(`"`, "", "'", "")

// Unquoted is a text without any of its quotes.
func Unquoted(text string) string { return quotes.Replace(text) }

func (t token) bare() string { return Unquoted(t.raw) }

var wordInString = regexp.MustCompile(`[^\s\\]\S*`)

// parse reads the document as a script. starts has the offset of each line in text.
func (d *document) parse() (file *syntax.File, text string, starts []int, err error) {
	var joined strings.Builder
	for _, l := range d.lines {
		starts = append(starts, joined.Len())
		joined.WriteString(strings.Replace(l.text, byteOrderMark, "   ", 1) + "\n")
	}
	file, err = syntax.NewParser().Parse(strings.NewReader(joined.String()), "")
	return file, joined.String(), starts, err
}

// isShared reports whether a word is in a variable that is used more than once, so that another command may need it.
func (d *document) isShared(word token) bool {
	file, _, _, err := d.parse()
	return err == nil && word.variable != "" && usesOf(word.variable, file, assignments(file), map[string]bool{}) > 1
}

// wordLists gives the words of each command, of each array, and of each quoted value of a variable.
func (d *document) wordLists() (lists [][]token) {
	file, text, starts, err := d.parse()
	if err != nil {
		return nil
	}
	within := assignments(file)
	tokenAt := func(start, end int, inString bool) token {
		line, exact := slices.BinarySearch(starts, start)
		if !exact {
			line--
		}
		return token{line, start - starts[line], end - starts[line], text[start:end], inString, ""}
	}
	tokenOf := func(n syntax.Node) token { return tokenAt(int(n.Pos().Offset()), int(n.End().Offset()), false) }
	syntax.Walk(file, func(node syntax.Node) bool {
		var list []token
		switch n := node.(type) {
		case *syntax.CallExpr:
			for _, word := range n.Args {
				list = append(list, tokenOf(word))
			}
		case *syntax.ArrayExpr:
			for _, element := range n.Elems {
				list = append(list, tokenOf(element))
			}
		case *syntax.Assign:
			if n.Value == nil {
				break
			}
			value, start := tokenOf(n.Value), int(n.Value.Pos().Offset())
			if inner := value.bare(); len(inner) == len(value.raw)-2 && strings.HasPrefix(value.raw[1:], inner) {
				for _, span := range wordInString.FindAllStringIndex(inner, -1) {
					list = append(list, tokenAt(start+1+span[0], start+1+span[1], true))
				}
			}
		}
		for i := range list {
			if assign := within[node]; assign != nil {
				list[i].variable = assign.Name.Value
			}
		}
		if len(list) > 0 {
			lists = append(lists, list)
		}
		return true
	})
	return lists
}

// assignments gives the assignment that each node of a script lies in, if there is one.
func assignments(file *syntax.File) map[syntax.Node]*syntax.Assign {
	within := map[syntax.Node]*syntax.Assign{}
	for node := range syntax.Preorder(file) {
		if assign, is := node.(*syntax.Assign); is && assign.Name != nil {
			for inner := range syntax.Preorder(assign) {
				within[inner] = assign
			}
		}
	}
	return within
}

// usesOf counts the words of commands that get a variable's value, also by way of other variables.
func usesOf(name string, file *syntax.File, within map[syntax.Node]*syntax.Assign, followed map[string]bool) (uses int) {
	followed[name] = true
	for node := range syntax.Preorder(file) {
		if use, is := node.(*syntax.ParamExp); !is || use.Param == nil || use.Param.Value != name {
			continue
		}
		if assign := within[node]; assign == nil {
			uses++
		} else if !followed[assign.Name.Value] {
			uses += usesOf(assign.Name.Value, file, within, followed)
		}
	}
	return uses
}
