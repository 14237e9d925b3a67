package origin

import (
	"sort"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// Span is the extent of the code.
func (r Ref) Span() nixparse.Span {
	span := r.Expr.Span()
	if selection, ok := r.Expr.(*nixparse.Select); ok && r.Depth > 0 {
		span.End = selection.Path[r.Depth-1].Span().End
	}
	return span
}

// IsName reports whether the code is a variable or a selection from one, and so cheap to repeat.
func (r Ref) IsName() bool {
	e := r.Expr
	if selection, ok := e.(*nixparse.Select); ok && (selection.Default == nil || r.Depth > 0) {
		e = selection.Subject
	}
	_, ok := e.(*nixparse.Var)
	return ok
}

// OfRef returns the value of the code.
func (f *File) OfRef(code Ref) Value {
	if selection, ok := code.Expr.(*nixparse.Select); ok && code.Depth > 0 {
		value, _ := f.Prefix(selection, code.Depth)
		return value
	}
	return f.Of(code.Expr)
}

// Spell returns the code's text, fit to be selected from, if it means the same at another place.
func (f *File) Spell(code Ref, at nixparse.Node) (string, bool) {
	if code.Expr == nil {
		return "", false
	}
	span := code.Span()
	text := f.Source[span.Start:span.End]
	if code.Depth == 0 {
		text = f.Simple(code.Expr)
	}
	same := !strings.Contains(text, "\n") && len(f.CommentsIn(span)) == 0
	for _, ref := range f.FreeReferences(code.Expr) {
		if span.Contains(ref.Span()) {
			same = same && f.MeansTheSame(ref, at)
		}
	}
	return text, same
}

// MeansTheSame reports whether a variable can be written at another place, and is the same there.
func (f *File) MeansTheSame(ref, at nixparse.Node) bool {
	name := scope.Name(ref)
	was, now := f.Scopes.Resolve(ref), f.Scopes.Lookup(at, name)
	if was == now {
		return was.Binding == nil || !f.DependsOn(was.Binding, at)
	}
	if was.With == nil || now.With == nil {
		return false
	}
	here, there := f.Lookup(ref, name), f.Lookup(at, name)
	return here.Kind == Nixpkgs && here.Holder == there.Holder && here.Doubtful == there.Doubtful
}

// FreeReferences returns the variables within n that are bound outside it.
func (f *File) FreeReferences(n nixparse.Node) []nixparse.Node {
	var free []nixparse.Node
	nixparse.Walk(n, func(inner nixparse.Node) bool {
		if IsReference(inner) {
			if binding := f.Scopes.Resolve(inner).Binding; binding == nil || !n.Span().Contains(binding.Owner.Span()) {
				free = append(free, inner)
			}
		}
		return true
	})
	return free
}

// IsReference reports whether n is a variable, or a name that an inherit takes from the scope.
func IsReference(n nixparse.Node) bool {
	switch n := n.(type) {
	case *nixparse.Var:
		return true
	case *nixparse.Attr:
		inherit, ok := n.Parent().(*nixparse.Inherit)
		return ok && inherit.From == nil
	}
	return false
}

// DependsOn reports whether the definition of a variable may need the code at a place.
// To use the variable there could then recurse for ever.
func (f *File) DependsOn(binding *scope.Binding, at nixparse.Node) bool {
	if definitionOf(binding) == nil || !f.mayReach(definitionOf(binding), at) {
		return false
	}
	reached, ok := f.reaches[binding]
	if !ok {
		reached = f.Reach(definitionOf(binding))
		if f.reaches == nil {
			f.reaches = map[*scope.Binding]map[nixparse.Node]bool{}
		}
		f.reaches[binding] = reached
	}
	for ; at != nil; at = at.Parent() {
		if reached[at] {
			return true
		}
	}
	return false
}

// mayReach rules out most places, at the cost of one search of the file for all questions together.
func (f *File) mayReach(definition, at nixparse.Node) bool {
	if f.firstMet == nil {
		f.firstMet = map[nixparse.Node]int{}
	}
	number := len(f.firstMet) + 1
	f.search(definition, func(n nixparse.Node) bool {
		isNew := f.firstMet[n] == 0
		if isNew {
			f.firstMet[n] = number
		}
		return isNew
	})
	for ; at != nil; at = at.Parent() {
		if met := f.firstMet[at]; met != 0 && met <= f.firstMet[definition] {
			return true
		}
	}
	return false
}

// Reach returns n and the definitions of all the variables that it uses, directly or not.
func (f *File) Reach(n nixparse.Node) map[nixparse.Node]bool {
	reached := map[nixparse.Node]bool{}
	f.search(n, func(n nixparse.Node) bool {
		isNew := !reached[n]
		reached[n] = true
		return isNew
	})
	return reached
}

// search offers n to enter, and then the definitions of the variables in each node that it accepts.
func (f *File) search(n nixparse.Node, enter func(nixparse.Node) bool) {
	for queue := []nixparse.Node{n}; len(queue) > 0; queue = queue[1:] {
		if !enter(queue[0]) {
			continue
		}
		for _, ref := range f.FreeReferences(queue[0]) {
			if definition := definitionOf(f.Scopes.Resolve(ref).Binding); definition != nil {
				queue = append(queue, definition)
			}
		}
	}
}

// definitionOf returns the binding or the default that gives a variable its value, or nil.
func definitionOf(binding *scope.Binding) nixparse.Node {
	if binding == nil {
		return nil
	}
	switch decl := binding.Decl.(type) {
	case *nixparse.Attr:
		return decl.Parent()
	case *nixparse.Formal:
		if decl.Default != nil {
			return decl
		}
	}
	return nil
}

// NamedWithin returns the variables of one name within a node.
func (f *File) NamedWithin(n nixparse.Node, name string) []nixparse.Node {
	return Within(f.Scopes.Named(name), n)
}

// Within returns those of some nodes, which are in source order, that start within another.
func Within[N interface{ Span() nixparse.Span }](nodes []N, outer nixparse.Node) []N {
	from := func(offset int32) int {
		return sort.Search(len(nodes), func(i int) bool { return nodes[i].Span().Start >= offset })
	}
	return nodes[from(outer.Span().Start):from(outer.Span().End)]
}
