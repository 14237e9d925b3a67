package origin

import (
	"slices"
	"strconv"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
)

// NamesOwnPython reports whether every Python package set has a name, for its own interpreter or for itself.
// At the top level these names stood for Python 2.
func NamesOwnPython(name string) bool { return name == "python" || name == pythonSet }

// InterpreterVersion reads the name of an interpreter or its package set: python312Packages is of 3.12, and python3 of 3.
func InterpreterVersion(name string) (catalog.Version, bool) {
	digits, ok := strings.CutPrefix(strings.TrimSuffix(strings.TrimSuffix(name, "Packages"), "Full"), "python")
	if !ok || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return catalog.Version{}, false
	}
	minor, err := strconv.Atoi(digits[1:])
	return catalog.Version{Major: int(digits[0] - '0'), Minor: minor, HasMinor: err == nil}, true
}

// WithPackagesCalls returns the calls of withPackages that are given a function, directly or by a name
// that serves nothing else.
func (f *File) WithPackagesCalls(lambda *nixparse.Lambda) []*nixparse.Apply {
	uses := []nixparse.Node{Around(lambda)}
	if assign, ok := Around(lambda).Parent().(*nixparse.Assign); ok && len(assign.Path) == 1 {
		binding := f.Scopes.Declared(assign.Parent(), assign.Path[0].Name)
		if binding == nil {
			return nil
		}
		uses = f.Scopes.Uses(binding)
	}
	var calls []*nixparse.Apply
	for _, use := range uses {
		e, isExpr := use.(nixparse.Expr)
		if !isExpr {
			return nil
		}
		call, ok := Around(e).Parent().(*nixparse.Apply)
		if !ok || FunctionName(call) != "withPackages" {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// selectsPythonPackages reports whether a function goes to the withPackages of a Python, and not of some other language.
func (f *File) selectsPythonPackages(lambda *nixparse.Lambda) bool {
	return slices.ContainsFunc(f.WithPackagesCalls(lambda), func(call *nixparse.Apply) bool {
		return strings.Contains(strings.ToLower(f.Text(call.Func)), "python") || slices.ContainsFunc(f.Of(call.Func).Path, isPythonName)
	})
}
