package origin

import "tflint/nixparse"

// Formal returns the named argument that a value is, or nil.
func (v Value) Formal() *nixparse.Formal {
	if !v.IsArgument {
		return nil
	}
	formal, _ := v.Argument.Decl.(*nixparse.Formal)
	return formal
}

// UsesOf returns the uses of a named argument.
func (f *File) UsesOf(formal *nixparse.Formal) []nixparse.Node {
	return f.Scopes.Uses(f.Scopes.Declared(formal.Parent().Parent(), formal.Name))
}

// NameGivenBy returns the name that n binds, if n is a binding with `=` or a name in an inherit.
func NameGivenBy(n nixparse.Node) *nixparse.Attr {
	switch n := n.(type) {
	case *nixparse.Assign:
		return n.Path[0]
	case *nixparse.Attr:
		if _, isInherited := n.Parent().(*nixparse.Inherit); isInherited {
			return n
		}
	}
	return nil
}
