package callers

import (
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// Arguments are the parts that the argument of one call is merged from.
type Arguments struct {
	Call Call
	Sets []Set
	// Forwards are the functions whose whole argument is handed on: `{ a, ... }@args: f args`.
	Forwards []Function
	// Via holds alternatives for a part: the branches of an if, or each call that supplies a parameter.
	Via []Arguments
	// Unseen is set if there is a part whose attributes are not in view.
	Unseen bool
}

// Set is a set literal that a call passes.
type Set struct {
	File *origin.File
	*nixparse.Set
	// Shared is set if other code has it too.
	Shared bool
}

// maxVariables bounds the search for one call's arguments, whose ways may fork at every variable.
const maxVariables = 1000

// Arguments returns what a call passes.
func (f *Finder) Arguments(call Call) Arguments {
	f.variablesLeft = maxVariables
	return f.arguments(call, call.Args, maxHops)
}

func (f *Finder) arguments(call Call, e nixparse.Expr, hops int) Arguments {
	args := Arguments{Call: call, Unseen: call.Kind == Opaque || call.Kind == Filled && e == nil && !call.IsByDirectory()}
	if lambda, ok := nixparse.Unparen(e).(*nixparse.Lambda); ok && call.Kind == Override {
		e = lambda.Body
	}
	if e != nil {
		f.addParts(&args, e, call.Shared, hops)
	}
	return args
}

func (f *Finder) addParts(args *Arguments, e nixparse.Expr, shared bool, hops int) {
	file := args.Call.File
	if hops == 0 {
		args.Unseen = true
		return
	}
	switch e := origin.Result(e).(type) {
	case *nixparse.Set:
		args.Sets = append(args.Sets, Set{File: file, Set: e, Shared: shared})
	case *nixparse.Operation:
		for _, operand := range e.Operands {
			f.addParts(args, operand, shared, hops)
		}
	case *nixparse.If:
		for _, branch := range []nixparse.Expr{e.Then, e.Else} {
			alternative := Arguments{Call: args.Call}
			f.addParts(&alternative, branch, shared, hops-1)
			args.Via = append(args.Via, alternative)
		}
	case *nixparse.Apply:
		switch name := origin.FunctionName(e); {
		case len(e.Args) != 2:
			args.Unseen = true
		case name == "optionalAttrs":
			f.addParts(args, e.Args[1], shared, hops)
		case name == "intersectAttrs", name == "filterAttrs":
			// Only some of the attributes arrive, so a new one might not.
			f.addParts(args, e.Args[1], true, hops)
		default:
			args.Unseen = true
		}
	case *nixparse.Select:
		f.addSelection(args, e, hops-1)
	case *nixparse.Var:
		f.addVariable(args, file.Scopes.Resolve(e).Binding, shared, hops-1)
	default:
		args.Unseen = true
	}
}

// addSelection takes in `extra.name` or `extra.${name} or { }`, where extra is a set of argument sets.
func (f *Finder) addSelection(args *Arguments, selection *nixparse.Select, hops int) {
	file := args.Call.File
	table, ok := file.Expand(selection.Subject).(*nixparse.Set)
	if !ok || len(selection.Path) > 1 {
		args.Unseen = true
		return
	}
	wanted, isKnown := file.NameOf(selection.Path[0])
	for _, binding := range table.Bindings {
		if isKnown && !slices.ContainsFunc(binding.Declares(), func(name *nixparse.Attr) bool { return name.Name == wanted || name.Dynamic }) {
			continue
		}
		assign, ok := binding.(*nixparse.Assign)
		if !ok || len(assign.Path) > 1 {
			args.Unseen = true
			continue
		}
		alternative := Arguments{Call: args.Call}
		f.addParts(&alternative, assign.Value, true, hops)
		args.Via = append(args.Via, alternative)
	}
	if selection.Default != nil {
		f.addParts(args, selection.Default, true, hops)
	}
}

func (f *Finder) addVariable(args *Arguments, binding *scope.Binding, shared bool, hops int) {
	if f.variablesLeft--; binding == nil || f.variablesLeft < 0 {
		args.Unseen = true
		return
	}
	file := args.Call.File
	lambda, isArgument := binding.Owner.(*nixparse.Lambda)
	_, isLocal := binding.Owner.(*nixparse.Let)
	shared = shared || !isLocal && !isArgument || !f.servesOneCallee(file, binding)
	formal, isFormal := binding.Decl.(*nixparse.Formal)
	switch definition := origin.Definition(binding); {
	case definition != nil:
		f.addParts(args, definition, shared, hops)
	case !isArgument:
		args.Unseen = true
	case !isFormal && lambda.Formals != nil:
		args.Forwards = append(args.Forwards, Function{file, lambda})
	default:
		if isFormal && formal.Default != nil {
			f.addParts(args, formal.Default, shared, hops)
		}
		for _, call := range f.Calls(file, lambda) {
			call.Shared = call.Shared || shared
			supplied := f.arguments(call, call.Args, hops)
			if isFormal {
				supplied = f.attribute(supplied, formal.Name, hops)
			}
			args.Via = append(args.Via, supplied)
		}
	}
}

// servesOneCallee reports whether every use of a variable passes it to the same function.
func (f *Finder) servesOneCallee(file *origin.File, binding *scope.Binding) bool {
	uses := file.Scopes.Uses(binding)
	var first Function
	for _, use := range uses {
		variable, ok := use.(*nixparse.Var)
		if !ok {
			return false
		}
		callee, known := f.Callee(file, variable)
		if len(uses) > 1 && (!known || first.Lambda != nil && callee != first) {
			return false
		}
		first = callee
	}
	return true
}

// attribute returns the parts of the set that is passed under a name.
func (f *Finder) attribute(outer Arguments, name string, hops int) Arguments {
	inner := Arguments{Call: outer.Call, Unseen: outer.Unseen || len(outer.Forwards)+len(outer.Via) > 0}
	for _, set := range outer.Sets {
		if member := set.File.Member(set.Set, name); member != nil {
			if assign, ok := member.Parent().(*nixparse.Assign); ok && len(assign.Path) == 1 {
				f.addParts(&inner, assign.Value, set.Shared, hops)
			} else {
				inner.Unseen = true
			}
		}
	}
	return inner
}

// Argument is one attribute that a call passes.
type Argument struct {
	Set  Set
	Name *nixparse.Attr
}

// Value is what is passed.
func (p Argument) Value() origin.Value { return p.Set.File.OfDefinition(p.Name) }

// Named returns where the call's own sets pass one of the names.
func (a Arguments) Named(names ...string) []Argument {
	var arguments []Argument
	for _, set := range a.Sets {
		for _, name := range names {
			if member := set.File.Member(set.Set, name); member != nil {
				arguments = append(arguments, Argument{set, member})
			}
		}
	}
	return arguments
}

// AllNamed is Named, with those of the calls that supply a part.
func (a Arguments) AllNamed(names ...string) []Argument {
	arguments := a.Named(names...)
	for _, via := range a.Via {
		arguments = append(arguments, via.AllNamed(names...)...)
	}
	return arguments
}
