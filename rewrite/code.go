package rewrite

import (
	"strconv"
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
	case *nixparse.Operation, *nixparse.Unary, *nixparse.HasAttr:
		return Call
	}
	return Open
}

// Subject returns the source of e, fit to be followed by `.name` or passed as an argument.
func (f *File) Subject(e nixparse.Expr) string {
	switch e := e.(type) {
	case *nixparse.Var, *nixparse.Paren, *nixparse.Set, *nixparse.List, *nixparse.String:
		return f.Text(e)
	case *nixparse.Select:
		if e.Default == nil {
			return f.Text(e)
		}
	}
	return "(" + f.Text(e) + ")"
}

// Binding returns the binding of name to simple code, as an inherit where that says the same.
func Binding(name, code string) string {
	if code == name {
		return "inherit " + name + ";"
	}
	if from, ok := strings.CutSuffix(code, "."+name); ok {
		if strings.HasPrefix(from, "(") && strings.IndexByte(from, ')') == len(from)-1 {
			from = from[1 : len(from)-1]
		}
		return "inherit (" + from + ") " + name + ";"
	}
	return name + " = " + code + ";"
}

// FreeName returns name, or name with a number, such that no variable of the file is called so.
// A binding of that name captures nothing and is shadowed nowhere.
func (f *File) FreeName(name string) string {
	candidate := name
	for n := 2; f.hasWord(candidate); n++ {
		candidate = name + strconv.Itoa(n)
	}
	return candidate
}

func (f *File) hasWord(name string) bool {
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
				if _, declares := n.Parent().(nixparse.Binding); declares {
					f.words[n.Name] = true
				}
			}
			return true
		})
	}
	return f.words[name]
}
