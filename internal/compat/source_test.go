package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const checkout = "../.."

// isPublic reports whether other modules can import the package in dir.
func isPublic(dir string) bool {
	parts := strings.Split(dir, "/")
	return !slices.Contains(parts, "internal") && !slices.Contains([]string{"cmd", "e2e", "examples", "hack"}, parts[0])
}

// listSource returns what list makes of each hand-written Go file in the picked folders.
func listSource(t *testing.T, picked func(dir string) bool, list func(*ast.File) []string) []string {
	t.Helper()
	var lines []string
	err := fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || !picked(path.Dir(name)):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(checkout, name), nil, parser.ParseComments)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		for _, line := range list(file) {
			lines = append(lines, path.Dir(name)+": "+line)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func listExported(file *ast.File) []string {
	ast.FileExports(file)
	var lines []string
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil {
				receiver := types.ExprString(node.Recv.List[0].Type)
				if !token.IsExported(strings.TrimPrefix(receiver, "*")) {
					continue
				}
				name = "(" + receiver + ") " + name
			}
			lines = append(lines, "func "+name+typeOf(node.Type))
			node.Body = nil
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				lines = append(lines, listSpec(node.Tok, spec)...)
			}
		}
	}
	return lines
}

func listSpec(keyword token.Token, spec ast.Spec) []string {
	var lines []string
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for i, name := range spec.Names {
			line := strings.TrimSpace(keyword.String() + " " + name.Name + " " + typeOf(spec.Type))
			if keyword == token.CONST && i < len(spec.Values) {
				line += " = " + types.ExprString(spec.Values[i])
			}
			lines = append(lines, line)
		}
	case *ast.TypeSpec:
		prefix := "type " + spec.Name.Name + " "
		switch body := spec.Type.(type) {
		case *ast.StructType:
			lines = listFields(prefix+"struct", body.Fields)
		case *ast.InterfaceType:
			lines = listFields(prefix+"interface", body.Methods)
		default:
			lines = []string{prefix + typeOf(body)}
		}
	}
	return lines
}

func listFields(owner string, fields *ast.FieldList) []string {
	lines := []string{owner}
	for _, field := range fields.List {
		if len(field.Names) == 0 {
			lines = append(lines, owner+", embedded "+typeOf(field.Type))
		}
		for _, name := range field.Names {
			lines = append(lines, owner+", "+name.Name+" "+typeOf(field.Type))
		}
	}
	return lines
}

// typeOf spells a type. A function's parameters lose their names, which no caller depends on.
func typeOf(expr ast.Expr) string {
	function, ok := expr.(*ast.FuncType)
	if expr == nil {
		return ""
	} else if !ok {
		return types.ExprString(expr)
	}
	spell := func(fields *ast.FieldList) string {
		var list []string
		for _, field := range fields.List {
			list = append(list, slices.Repeat([]string{typeOf(field.Type)}, max(1, len(field.Names)))...)
		}
		return "(" + strings.Join(list, ", ") + ")"
	}
	if function.Results == nil {
		return spell(function.Params)
	}
	return spell(function.Params) + " " + spell(function.Results)
}

func listJSONKeys(file *ast.File) []string {
	var lines []string
	owner := ""
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			owner = node.Name.Name
		case *ast.Field:
			if node.Tag == nil {
				continue
			}
			tag := reflect.StructTag(strings.Trim(node.Tag.Value, "`"))
			if key, _, _ := strings.Cut(tag.Get("json"), ","); key != "" && key != "-" {
				lines = append(lines, owner+"."+key+" "+typeOf(node.Type))
			}
		}
	}
	return lines
}
