package scope

import (
	"slices"

	"tflint/nixparse"
)

// smallScope is the most names that are searched one by one. Most scopes are that small, and
// most are asked too seldom to repay an index.
const smallScope = 48

// Declared returns the binding of name that a *Lambda, a *Let or a rec *Set makes, or nil.
// A set that merges into an earlier definition has the bindings of that one.
func (t *Table) Declared(owner nixparse.Node, name string) *Binding {
	switch n := owner.(type) {
	case *nixparse.Lambda:
		return t.argument(n, name)
	case *nixparse.Let:
		return t.attribute(n, n.Bindings, name)
	case *nixparse.Set:
		if first, merged := t.recMerges().first[n]; merged && first != nil {
			return t.index(first)[name]
		} else if n.Rec && !merged {
			return t.attribute(n, n.Bindings, name)
		}
	}
	return nil
}

func (t *Table) argument(function *nixparse.Lambda, name string) *Binding {
	var formals []*nixparse.Formal
	if function.Formals != nil {
		formals = function.Formals.Items
	}
	if len(formals) > smallScope {
		return t.index(function)[name]
	}
	if param := function.Param; param != nil && param.Name == name {
		return t.binding(function, param, name, 1)
	}
	for _, formal := range formals {
		if formal.Name == name {
			return t.binding(function, formal, name, 1)
		}
	}
	return nil
}

func (t *Table) attribute(owner nixparse.Node, bindings []nixparse.Binding, name string) *Binding {
	var first *nixparse.Attr
	size, definitions := len(bindings), 0
	for _, binding := range bindings {
		names := binding.Declares()
		if size += max(len(names)-1, 0); size > smallScope {
			return t.index(owner)[name]
		}
		for _, attr := range names {
			if attr.Name == name && !attr.Dynamic {
				if definitions++; first == nil {
					first = attr
				}
			}
		}
	}
	if first == nil {
		return nil
	}
	return t.binding(owner, first, name, definitions)
}

// binding returns the one Binding for a declaration in a small scope.
func (t *Table) binding(owner, decl nixparse.Node, name string, definitions int) *Binding {
	at := decl.Span().Start
	binding := t.bindings[at]
	if binding == nil {
		if t.bindings == nil {
			t.bindings = map[int32]*Binding{}
		}
		binding = &Binding{Name: name, Owner: owner, Decl: decl, Definitions: definitions}
		t.bindings[at] = binding
	}
	return binding
}

// index returns the bindings of a large or merged scope.
func (t *Table) index(owner nixparse.Node) map[string]*Binding {
	if index, ok := t.indexes[owner]; ok {
		return index
	}
	names := append(declarations(owner), t.recMerges().added[owner]...)
	index, bindings := make(map[string]*Binding, len(names)), make([]Binding, len(names))
	for i, decl := range names {
		binding := index[decl.name]
		if binding == nil {
			bindings[i] = Binding{Name: decl.name, Owner: owner, Decl: decl.node}
			binding, index[decl.name] = &bindings[i], &bindings[i]
		}
		binding.Definitions++
	}
	if t.indexes == nil {
		t.indexes = map[nixparse.Node]map[string]*Binding{}
	}
	t.indexes[owner] = index
	return index
}

type declaration struct {
	name string
	node nixparse.Node
}

// declarations returns the variables that n declares by itself, merges aside.
func declarations(n nixparse.Node) (list []declaration) {
	switch n := n.(type) {
	case *nixparse.Lambda:
		if n.Param != nil {
			list = append(list, declaration{n.Param.Name, n.Param})
		}
		if n.Formals != nil {
			for _, formal := range n.Formals.Items {
				list = append(list, declaration{formal.Name, formal})
			}
		}
	case *nixparse.Let:
		list = appendBindings(nil, n.Bindings)
	case *nixparse.Set:
		if n.Rec {
			list = appendBindings(nil, n.Bindings)
		}
	}
	return list
}

func appendBindings(list []declaration, bindings []nixparse.Binding) []declaration {
	list = slices.Grow(list, len(bindings))
	for _, binding := range bindings {
		list = appendNames(list, binding.Declares()...)
	}
	return list
}

func appendNames(list []declaration, names ...*nixparse.Attr) []declaration {
	for _, attr := range names {
		if !attr.Dynamic {
			list = append(list, declaration{attr.Name, attr})
		}
	}
	return list
}
