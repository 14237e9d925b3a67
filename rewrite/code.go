package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// Form says how tightly a piece of code binds, and so where it needs parentheses.
type Form uint8

// The forms, tightest first.
const (
	Simple    Form = iota // a, a.b, (a), [ a ]
	Fallback              // a.b or c
	Call                  // f a
	Operation             // a // b
	Open                  // let … in a
)

// loosestAt is the loosest form that can stand in the place of e.
func loosestAt(e nixparse.Expr) Form {
	switch parent := e.Parent().(type) {
	case *nixparse.List:
		// A fallback would parse here, but reads as three elements.
		return Simple
	case *nixparse.Select:
		if parent.Default == e {
			return Fallback
		}
		return Simple
	case *nixparse.Apply:
		if parent.Func == e {
			return Call
		}
		return Simple
	case *nixparse.Operation:
		// The only operations written here are these two, whose grouping does not matter.
		if parent.Op == nixparse.Concat || parent.Op == nixparse.Update {
			return Operation
		}
		return Call
	case *nixparse.Unary, *nixparse.HasAttr:
		return Call
	}
	return Open
}

// Simple returns the source of e, fit to be followed by `.name` or passed as an argument.
func (f *File) Simple(e nixparse.Expr) string {
	if formOf(e) == Simple {
		return f.Text(e)
	}
	return "(" + f.Text(e) + ")"
}

func formOf(e nixparse.Expr) Form {
	switch e := e.(type) {
	case *nixparse.Var, *nixparse.Paren, *nixparse.Set, *nixparse.List, *nixparse.String:
		return Simple
	case *nixparse.Select:
		if e.Default == nil {
			return Simple
		}
		return Fallback
	case *nixparse.Apply, *nixparse.Literal, *nixparse.Path:
		// A dot after a number or a path would become a part of it.
		return Call
	case *nixparse.Operation, *nixparse.Unary, *nixparse.HasAttr:
		return Operation
	}
	return Open
}

// Binding returns the binding of name to simple code, as an inherit where that says the same.
func Binding(name, code string) string {
	if code == name {
		return "inherit " + name + ";"
	}
	if from, ok := strings.CutSuffix(code, "."+name); ok {
		return "inherit (" + withoutParentheses(from) + ") " + name + ";"
	}
	return name + " = " + withoutParentheses(code) + ";"
}

func withoutParentheses(code string) string {
	if strings.HasPrefix(code, "(") && strings.IndexByte(code, ')') == len(code)-1 {
		return code[1 : len(code)-1]
	}
	return code
}

// IsFree reports whether no variable of the file has this name, so that a new binding of it
// captures nothing and is shadowed nowhere.
func (f *File) IsFree(name string) bool {
	if f.words == nil {
		f.words = map[string]bool{}
		nixparse.Walk(f.Root, func(n nixparse.Node) bool {
			switch n := n.(type) {
			case *nixparse.Var:
				f.words[n.Name] = true
			case *nixparse.Formal:
				f.words[n.Name] = true
			case *nixparse.Param:
				f.words[n.Name] = true
			case *nixparse.Attr:
				if binding, ok := n.Parent().(nixparse.Binding); ok {
					_, inherits := binding.(*nixparse.Inherit)
					f.words[n.Name] = f.words[n.Name] || inherits || f.Scopes.Declared(binding.Parent(), n.Name) != nil
				}
			}
			return true
		})
	}
	return !f.words[name]
}
