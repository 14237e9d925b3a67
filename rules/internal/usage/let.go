package usage

import (
	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// This file says which variable of a let holds a value.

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
