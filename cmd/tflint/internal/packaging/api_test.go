package packaging

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"
)

// A program that was written against the first release must still compile. That release's
// declarations are stored as text, since a clone may lack its commit, and the format of compiled
// export data changes with Go.
func TestExportedAPIKeepsTheFirstRelease(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/first_release_api.txtar")
	must(t, err)
	released, current := &apidiff.Module{Path: "tflint"}, &apidiff.Module{Path: "tflint"}
	importable := packageSet{}
	var paths []string
	for _, file := range archive.Files {
		pkg := importable.declare(t, file)
		released.Packages, paths = append(released.Packages, pkg), append(paths, pkg.Path())
	}
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes}, paths...)
	must(t, err)
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			t.Fatal(pkg.Errors)
		}
		current.Packages = append(current.Packages, pkg.Types)
	}
	for _, change := range apidiff.ModuleChanges(released, current).Changes {
		if !change.Compatible {
			t.Error(change.Message)
		}
	}
}

// packageSet holds packages by their import path. It takes all others from the standard library.
type packageSet map[string]*types.Package

func (s packageSet) Import(path string) (*types.Package, error) {
	if s[path] == nil {
		loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, path)
		if err != nil {
			return nil, err
		}
		s[path] = loaded[0].Types
	}
	return s[path], nil
}

// declare adds the package whose path is the file's name.
func (s packageSet) declare(t *testing.T, file txtar.File) *types.Package {
	t.Helper()
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file.Name, file.Data, 0)
	must(t, err)
	config := types.Config{Importer: s, IgnoreFuncBodies: true}
	s[file.Name], err = config.Check(file.Name, positions, []*ast.File{syntax}, nil)
	must(t, err)
	return s[file.Name]
}
