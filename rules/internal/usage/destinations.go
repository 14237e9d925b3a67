package usage

import (
	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file follows a value that the file makes, such as a join, to each place where it is used.

// Destination is one of those places.
type Destination struct {
	Use
	// At stands for the value there, or for a list that holds it. It may be a name in an inherit.
	At nixparse.Node
}

// Destinations returns the uses of e, and in the place of a let's variable that holds it, those of the variable.
func Destinations(file *origin.File, e nixparse.Expr) []Destination {
	var found []Destination
	seen := map[*scope.Binding]bool{}
	var follow func(e nixparse.Expr, isList bool)
	follow = func(e nixparse.Expr, isList bool) {
		whole := WholeValue(e)
		if !isList && guard.IsElement(whole) {
			whole, _ = whole.Parent().(nixparse.Expr)
			isList = true
		}
		if isList {
			whole = wholeList(file, whole)
		}
		switch variable := LetVariable(file, whole); {
		case variable == nil && isList:
			found = append(found, Destination{listed(file, whole, 0, agreements{}), e})
		case variable == nil:
			found = append(found, Destination{Of(file, e), e})
		case !seen[variable]:
			seen[variable] = true
			for _, ref := range file.Scopes.Uses(variable) {
				if name, ok := ref.(*nixparse.Var); ok {
					follow(name, isList)
				} else {
					found = append(found, Destination{At: ref})
				}
			}
		}
	}
	follow(e, false)
	return found
}

// WholeValue returns the outermost expression that has the value of e, if it evaluates e.
func WholeValue(e nixparse.Expr) nixparse.Expr {
	for {
		passesOn := false
		switch parent := e.Parent().(type) {
		case *nixparse.Paren:
			passesOn = true
		case *nixparse.With:
			passesOn = parent.Body == e
		case *nixparse.If:
			passesOn = parent.Cond != e
		}
		if !passesOn {
			return e
		}
		e, _ = e.Parent().(nixparse.Expr)
	}
}

// LetVariable returns the variable that a let binds to e, or nil.
func LetVariable(file *origin.File, e nixparse.Expr) *scope.Binding {
	if assign, ok := e.Parent().(*nixparse.Assign); ok && len(assign.Path) == 1 {
		if let, ok := assign.Parent().(*nixparse.Let); ok {
			return file.Scopes.Declared(let, assign.Path[0].Name)
		}
	}
	return nil
}
