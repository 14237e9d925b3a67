package origin

import (
	"slices"

	"tflint/nixparse"
)

// This file reads the attributes of set literals.

// Member returns the name by which a set literal first defines an attribute, or nil.
func (f *File) Member(set *nixparse.Set, name string) *nixparse.Attr {
	if all := f.Members(set, name); len(all) > 0 {
		return all[0]
	}
	return nil
}

// Members returns every place where a set literal defines an attribute: a, twice, in `{ a.b = 1; a.c = 2; }`.
func (f *File) Members(set *nixparse.Set, name string) []*nixparse.Attr {
	if len(set.Bindings) <= fewBindings && !slices.ContainsFunc(set.Bindings, declaresMany) {
		return membersAmong(set.Bindings, name)
	}
	members, ok := f.members[set]
	if !ok {
		members = make(map[string][]*nixparse.Attr, len(set.Bindings))
		for _, binding := range set.Bindings {
			declared := binding.Declares()
			for i, attr := range declared {
				if known := members[attr.Name]; known != nil {
					members[attr.Name] = append(known, attr)
				} else if !attr.Dynamic {
					members[attr.Name] = declared[i : i+1 : i+1]
				}
			}
		}
		if f.members == nil {
			f.members = map[*nixparse.Set]map[string][]*nixparse.Attr{}
		}
		f.members[set] = members
	}
	return members[name]
}

// fewBindings is the size up to which a set is searched without an index. Most are asked too seldom to repay one.
const fewBindings = 16

func declaresMany(binding nixparse.Binding) bool { return len(binding.Declares()) > fewBindings }

func membersAmong(bindings []nixparse.Binding, name string) (members []*nixparse.Attr) {
	for _, binding := range bindings {
		for _, attr := range binding.Declares() {
			if attr.Name == name && !attr.Dynamic {
				members = append(members, attr)
			}
		}
	}
	return members
}

// IsNested reports whether the places that define an attribute spell it as a set with a path, as `a.b = 1;` does a.
func IsNested(definitions []*nixparse.Attr) bool {
	return len(definitions) > 1 || len(definitions) == 1 && next(definitions[0]) != nil
}

// Below returns the places that define a name within an attribute, given those that define the attribute.
func (f *File) Below(definitions []*nixparse.Attr, name string) []*nixparse.Attr {
	var found []*nixparse.Attr
	for _, definition := range definitions {
		assign, isAssigned := definition.Parent().(*nixparse.Assign)
		if inner := next(definition); inner != nil {
			if inner.Name == name {
				found = append(found, inner)
			}
		} else if isAssigned {
			if set, ok := Result(assign.Value).(*nixparse.Set); ok {
				found = append(found, f.Members(set, name)...)
			}
		}
	}
	return found
}

// NamesBelow returns the places that define any name within an attribute, given those that define the attribute.
func NamesBelow(definitions []*nixparse.Attr) []*nixparse.Attr {
	var names []*nixparse.Attr
	for _, definition := range definitions {
		assign, isAssigned := definition.Parent().(*nixparse.Assign)
		if inner := next(definition); inner != nil {
			names = append(names, inner)
		} else if isAssigned {
			for _, set := range Parts(assign.Value) {
				for _, binding := range set.Bindings {
					names = append(names, binding.Declares()...)
				}
			}
		}
	}
	return names
}

// next returns the name that follows another in the path of a binding, or nil.
func next(name *nixparse.Attr) *nixparse.Attr {
	if assign, ok := name.Parent().(*nixparse.Assign); ok {
		for i, attr := range assign.Path[:len(assign.Path)-1] {
			if attr == name {
				return assign.Path[i+1]
			}
		}
	}
	return nil
}

// ofMembers is the value of an attribute, given the places that define it.
func (f *File) ofMembers(definitions []*nixparse.Attr) Value {
	switch {
	case len(definitions) == 0:
		return Value{}
	case IsNested(definitions):
		return Value{Kind: Literal, Nested: definitions}
	}
	return f.OfDefinition(definitions[0])
}

// Parts returns the set literals that an expression is merged from, under whatever conditions.
func Parts(e nixparse.Expr) []*nixparse.Set {
	var operands []nixparse.Expr
	switch e := Result(e).(type) {
	case *nixparse.Set:
		return []*nixparse.Set{e}
	case *nixparse.If:
		operands = []nixparse.Expr{e.Then, e.Else}
	case *nixparse.Operation:
		if e.Op == nixparse.Update {
			operands = e.Operands
		}
	case *nixparse.Apply:
		if name := FunctionName(e); name == "optionalAttrs" || name == "recursiveUpdate" || PassesOn(name) {
			operands = e.Args
		}
	}
	var parts []*nixparse.Set
	for _, operand := range operands {
		parts = append(parts, Parts(operand)...)
	}
	return parts
}
