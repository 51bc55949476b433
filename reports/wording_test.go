package reports

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/model/given"
)

// codes gives each code of a reason by the name of its constant.
func codes(t *testing.T) map[string]given.Code {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "../harness/model/given/codes.go", nil, 0)
	require.NoError(t, err)
	all := map[string]given.Code{}
	for node := range ast.Preorder(file) {
		if spec, is := node.(*ast.ValueSpec); is {
			text, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
			all[spec.Names[0].Name] = given.Code(text)
		}
	}
	return all
}

func TestEachReasonHasWordsForTheArgumentsThatItIsGiven(t *testing.T) {
	all, calls := codes(t), 0
	for name, code := range all {
		assert.NotEqual(t, string(code), Word(code.Of()), "%s has no words", name)
	}
	codeIn := func(e ast.Expr) given.Code {
		if selector, is := e.(*ast.SelectorExpr); is && identifier(selector.X) == "given" {
			return all[selector.Sel.Name]
		}
		return ""
	}
	require.NoError(t, filepath.WalkDir("../harness", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		for node := range ast.Preorder(file) {
			call, is := node.(*ast.CallExpr)
			if !is {
				continue
			}
			method, is := call.Fun.(*ast.SelectorExpr)
			code, count := given.Code(""), len(call.Args)
			if is && method.Sel.Name == "Of" {
				code = codeIn(method.X)
			} else if is && method.Sel.Name == "assume" {
				code, count = codeIn(call.Args[0]), count-1
			}
			if code != "" {
				calls++
				words := Word(given.Reason{Code: code, Args: make([]given.Reason, count)})
				assert.NotRegexp(t, regexp.QuoteMeta("%!"), words, strings.TrimPrefix(path, "../"))
			}
		}
		return err
	}))
	assert.Greater(t, calls, 100)
}

func identifier(e ast.Expr) string {
	if name, is := e.(*ast.Ident); is {
		return name.Name
	}
	return ""
}
