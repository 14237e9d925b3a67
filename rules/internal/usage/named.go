package usage

import (
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file follows a list that has a name to each place where it is used.

// Consumer is one use of a named list.
type Consumer struct {
	Use
	// List is the name at that place.
	List nixparse.Expr
}

// NamedListOf returns the binding whose value is the list that an element is in, or nil.
func NamedListOf(file *origin.File, element nixparse.Expr) *nixparse.Assign {
	e := origin.Around(element)
	switch parent := e.Parent().(type) {
	case *nixparse.List:
		return bindingOf(file, parent)
	case *nixparse.Apply:
		if origin.FunctionName(parent) == "optional" && guard.IsConditional(parent) && parent.Args[1] == e {
			return bindingOf(file, parent)
		}
	}
	return nil
}

// bindingOf returns the binding whose value holds all the elements of a list, or nil.
func bindingOf(file *origin.File, list nixparse.Expr) *nixparse.Assign {
	binding, _ := wholeList(file, list).Parent().(*nixparse.Assign)
	return binding
}

// wholeList returns the outermost expression that holds all the elements of a list.
func wholeList(file *origin.File, list nixparse.Expr) nixparse.Expr {
	whole, _ := file.Nearest(list, "whole list", func(n nixparse.Node) bool {
		switch parent := n.Parent().(type) {
		case *nixparse.Paren, *nixparse.With, *nixparse.Let, *nixparse.If, *nixparse.Operation, *nixparse.List:
			return false
		case *nixparse.Apply:
			return !keepsElements(parent)
		}
		return true
	}).(nixparse.Expr)
	return whole
}

// keepsElements reports whether a call gives the elements of its last argument, or some of them.
func keepsElements(call *nixparse.Apply) bool {
	name := origin.FunctionName(call)
	return guard.IsConditional(call) || name == "flatten" || name == "concatLists" || name == "unique" || name == "filter"
}

// Consumers returns the uses of a named list, and of the lists that it goes into.
func (f *Follower) Consumers(list *nixparse.Assign) []Consumer {
	file := f.file
	var consumers []Consumer
	// Each list on the way to a consumer is a step.
	steps := map[*nixparse.Assign]int{list: 1}
	for queue := []*nixparse.Assign{list}; len(queue) > 0; queue = queue[1:] {
		for _, name := range namesOf(file, queue[0]) {
			if outer := bindingOf(file, name); outer == nil {
				consumers = append(consumers, Consumer{listed(file, name, 0, agreements{}), name})
			} else if steps[outer] == 0 && steps[queue[0]] < f.longestWay {
				steps[outer], queue = steps[queue[0]]+1, append(queue, outer)
			}
		}
	}
	return consumers
}

// namesOf returns the expressions that stand for a binding's value.
func namesOf(file *origin.File, binding *nixparse.Assign) []nixparse.Expr {
	var names []nixparse.Expr
	for _, use := range usesOfName(file, binding.Path[0]) {
		if e, ok := use.(nixparse.Expr); ok && len(binding.Path) == 1 {
			names = append(names, e)
		}
	}
	return names
}

// usesOfName returns the code that stands for a name which a binding declares: its variable,
// `finalAttrs.name`, or in a module `config.name`.
func usesOfName(file *origin.File, name *nixparse.Attr) []nixparse.Node {
	var uses []nixparse.Node
	owner := name.Parent().Parent()
	if variable := file.Scopes.Declared(owner, name.Name); variable != nil {
		uses = slices.Clone(file.Scopes.Uses(variable))
	}
	if whole := nameOfWhole(file, owner); whole != nil {
		for _, use := range file.Scopes.Uses(whole) {
			if selection, ok := use.Parent().(*nixparse.Select); ok && len(selection.Path) == 1 && selection.Path[0].Name == name.Name {
				uses = append(uses, selection)
			}
		}
	}
	return uses
}

// nameOfWhole returns the argument by which a function gets the finished form of a set that it returns, or nil.
func nameOfWhole(file *origin.File, n nixparse.Node) *scope.Binding {
	set, ok := n.(*nixparse.Set)
	if !ok {
		return nil
	}
	switch lambda := origin.FunctionReturning(set); {
	case lambda == nil:
		return nil
	case origin.OwnAttributes(lambda) != nil:
		return file.Scopes.Declared(lambda, lambda.Param.Name)
	default:
		return file.Scopes.Declared(lambda, "config")
	}
}

// Elements returns the elements of a list that are in view, and whether there may be others.
func Elements(file *origin.File, list nixparse.Expr) (elements []JoinMember, isPartial bool) {
	var all Join
	all.add(file, list, JoinMember{}, maxAliases)
	return all.Members, all.Partial
}
