package need

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

func (r *request) supplyAll(fix *rewrite.Fix, calls []callers.Call, name string) error {
	for _, call := range calls {
		if err := r.supply(fix, call, name); err != nil {
			return err
		}
	}
	return nil
}

// supply sees to it that a call gives its function the top-level attribute of that name.
func (r *request) supply(fix *rewrite.Fix, call callers.Call, name string) error {
	switch call.Kind {
	case callers.Assumed, callers.Override:
		return nil
	case callers.Module:
		if name == "lib" || name == "pkgs" {
			return nil
		}
		return r.NotUnderstood(call)
	case callers.Opaque:
		return r.NotUnderstood(call)
	case callers.Direct, callers.Filled:
	}
	args := r.Arguments(call)
	for _, argument := range args.AllNamed(name) {
		if value := argument.Value(); !value.Is(name) && !isSibling(value, name) {
			return fmt.Errorf("the call at %s passes a `%s` that may not be nixpkgs' own", r.Where(argument.Set.File, argument.Name), name)
		}
	}
	if call.Kind == callers.Filled && r.isSupplied(call, name) || call.Args != nil && r.alwaysHas(call.File, call.Args, name) {
		return nil
	}
	if call.Shared {
		return r.NotUnderstood(call)
	}
	if err := r.editable(call.File, call.Node); err != nil {
		return err
	}
	return r.addToCall(fix, args, name)
}

// isSibling reports whether a value may stand for the attribute although it has another name.
func isSibling(value origin.Value, name string) bool {
	_, isSet := value.IsCUDASet()
	return isSet && name == "cudaPackages" || value.Is() && name == "pkgs"
}

// alwaysHas reports whether an argument has the attribute, whichever way it is evaluated.
func (r *request) alwaysHas(file *origin.File, e nixparse.Expr, name string) bool {
	e = file.Expand(e)
	if merge, ok := e.(*nixparse.Operation); ok {
		return slices.ContainsFunc(merge.Operands, func(operand nixparse.Expr) bool {
			// Only code within the merge is followed, so that a cycle ends.
			inner := file.Expand(operand)
			return inner != e && merge.Span().Contains(inner.Span()) && r.alwaysHas(file, operand, name) ||
				file.Of(operand).Set != nil && file.Member(file.Of(operand).Set, name) != nil
		})
	}
	switch value := file.Of(e); {
	case value.Kind == origin.Arguments:
		fn := callers.Function{File: file, Lambda: lambdaOf(value)}
		formal := fn.Formal(name)
		return formal != nil && formal.Default == nil || r.isAdding(fn, name)
	case value.Kind == origin.Literal && value.Set != nil:
		return file.Member(value.Set, name) != nil
	default:
		return value.Is()
	}
}

func lambdaOf(argument origin.Value) *nixparse.Lambda {
	lambda, _ := argument.Argument.Owner.(*nixparse.Lambda)
	return lambda
}

// addToCall adds the attribute to what a call passes.
func (r *request) addToCall(fix *rewrite.Fix, args callers.Arguments, name string) error {
	call := args.Call
	file, edit := call.File, fix.In(call.File.File)
	parts := []nixparse.Expr{origin.Result(call.Args)}
	if merge, ok := parts[0].(*nixparse.Operation); ok && merge.Op == nixparse.Update {
		parts = merge.Operands
	}
	// Arguments that are handed on whole will hold it, once their own function asks for it.
	for _, part := range parts {
		if value := file.Of(part); value.Kind == origin.Arguments {
			fn := callers.Function{File: file, Lambda: lambdaOf(value)}
			near := file.Lookup(fn.Lambda.Body, "stdenv")
			if r.try(fix, func(fix *rewrite.Fix) error { return r.addArgument(fix, fn, name, near) }) == nil {
				return nil
			}
		}
	}
	var target *nixparse.Set
	place := Place{File: file, At: call.Args}
	for _, part := range parts {
		if set, ok := nixparse.Unparen(part).(*nixparse.Set); ok && !set.OldLet && (!set.Rec || len(file.NamedWithin(set, name)) == 0) {
			target, place.At = set, set
		}
	}
	beside := fromNixpkgs(args)
	if beside != nil {
		place.Near = beside.Value()
	}
	code, err := r.name(fix, place, name)
	if err != nil {
		return fmt.Errorf("the call at %s would have to pass `%s`, but %w", r.Where(file, call.Node), name, err)
	}
	switch {
	case target == nil:
		edit.Wrap(asOperand(call.Args), "", " // { "+rewrite.Binding(name, code)+" }", rewrite.Operation)
	case beside != nil && beside.Set.Set == target:
		bindBeside(edit, file, beside.Name, name, code)
	default:
		edit.BindIn(target, name, rewrite.Binding(name, code))
	}
	return nil
}

// asOperand returns e without its parentheses if it can stand before `//` that way.
func asOperand(e nixparse.Expr) nixparse.Expr {
	switch inner := nixparse.Unparen(e).(type) {
	case *nixparse.Apply, *nixparse.Select, *nixparse.Var:
		return inner
	case *nixparse.Operation:
		if inner.Op == nixparse.Update {
			return inner
		}
	}
	return e
}

// fromNixpkgs returns something that a call passes from nixpkgs, a stdenv for choice.
func fromNixpkgs(args callers.Arguments) *callers.Argument {
	var found *callers.Argument
	for _, set := range args.Sets {
		for _, binding := range set.Bindings {
			for _, name := range binding.Declares() {
				argument := callers.Argument{Set: set, Name: name}
				if value := argument.Value(); value.IsStdenv() {
					return &argument
				} else if found == nil && value.Kind == origin.Nixpkgs && value.Root.Expr != nil {
					found = &argument
				}
			}
		}
	}
	return found
}

// bindBeside adds a binding next to another name, within its inherit if that has the same source.
func bindBeside(edit rewrite.Editor, file *origin.File, beside *nixparse.Attr, name, code string) {
	binding, _ := beside.Parent().(nixparse.Binding)
	if inherit, ok := binding.(*nixparse.Inherit); ok {
		if inherit.From == nil && code == name || inherit.From != nil && code == file.Text(inherit.From.Expr)+"."+name {
			edit.InsertAfter(beside, name)
			return
		}
	}
	edit.BindAfter(binding, name, rewrite.Binding(name, code))
}
