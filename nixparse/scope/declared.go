package scope

import "tflint/nixparse"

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
	if param := function.Param; param != nil && param.Name == name {
		return t.binding(function, param, name, 1)
	}
	if function.Formals == nil {
		return nil
	}
	if len(function.Formals.Items) > smallScope {
		return t.index(function)[name]
	}
	for _, formal := range function.Formals.Items {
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
		names := declaredBy(binding)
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

// declaredBy returns the names that a binding adds to its let or set, dynamic ones included.
func declaredBy(binding nixparse.Binding) []*nixparse.Attr {
	switch binding := binding.(type) {
	case *nixparse.Assign:
		return binding.Path[:1]
	case *nixparse.Inherit:
		return binding.Names
	}
	return nil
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

// index returns the bindings of a large or merged scope, but for a function's Param.
func (t *Table) index(owner nixparse.Node) map[string]*Binding {
	if index, ok := t.indexes[owner]; ok {
		return index
	}
	var names []*nixparse.Attr
	var formals []*nixparse.Formal
	switch owner := owner.(type) {
	case *nixparse.Lambda:
		formals = owner.Formals.Items
	case *nixparse.Let:
		names = appendDeclared(nil, owner.Bindings)
	case *nixparse.Set:
		names = append(appendDeclared(nil, owner.Bindings), t.recMerges().added[owner]...)
	}

	index := make(map[string]*Binding, len(names)+len(formals))
	for _, formal := range formals {
		index[formal.Name] = &Binding{Name: formal.Name, Owner: owner, Decl: formal, Definitions: 1}
	}
	for _, attr := range names {
		if attr.Dynamic {
			continue
		}
		if earlier := index[attr.Name]; earlier != nil {
			earlier.Definitions++
		} else {
			index[attr.Name] = &Binding{Name: attr.Name, Owner: owner, Decl: attr, Definitions: 1}
		}
	}
	if t.indexes == nil {
		t.indexes = map[nixparse.Node]map[string]*Binding{}
	}
	t.indexes[owner] = index
	return index
}

func appendDeclared(names []*nixparse.Attr, bindings []nixparse.Binding) []*nixparse.Attr {
	for _, binding := range bindings {
		names = append(names, declaredBy(binding)...)
	}
	return names
}
