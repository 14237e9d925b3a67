package callers

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// This file carries a backward trace from a function's parameter on to what its callers pass.

// parameter traces the whole argument of a function.
func (t *backTrace) parameter(file *origin.File, lambda *nixparse.Lambda, w *want) bool {
	if w == nil && lambda.Formals != nil {
		t.add(written, file, lambda.Formals)
	}
	found := true
	for _, call := range t.callsOf(file, lambda) {
		if !t.argument(call, w) {
			found = false
			if call.Args == nil && !call.isLoop() {
				t.giveUp(file, lambda.Param, w)
			}
		}
	}
	return found
}

// formal traces a named argument: to what each call passes, or else to its default or to callPackage's scope.
func (t *backTrace) formal(file *origin.File, lambda *nixparse.Lambda, formal *nixparse.Formal, w *want) bool {
	fromArgument := t.want(want{action: selectAttribute, name: formal.Name, file: file, node: formal, next: w})
	found := true
	for _, call := range t.callsOf(file, lambda) {
		if t.argument(call, fromArgument) {
			continue
		}
		hasDefault := formal.Default != nil
		if !hasDefault || !t.value(file, formal.Default, w) {
			found = false
		}
		switch {
		case call.Kind == Direct, call.isLoop(), call.Kind == Assumed && hasDefault:
			// Nothing else supplies the argument.
		case call.Kind == Opaque && w == nil && !isFileFunction(lambda):
			// Only callPackage would choose the value by its name.
			t.add(untraced, file, formal)
		default:
			t.giveUp(file, formal, fromArgument)
		}
	}
	return found
}

// argument traces what a call passes.
func (t *backTrace) argument(call Call, w *want) bool {
	if l, ok := call.loop(); ok {
		element := want{action: takeElement, file: call.File, node: call.Node, next: w}
		if l.overSet {
			element.action = selectAttribute
		}
		t.value(call.File, l.collection, t.want(element))
		return false
	}
	return call.Args != nil && t.value(call.File, call.Args, w)
}

// isFileFunction reports whether a function is the value of its file, or the result of one that is.
func isFileFunction(lambda *nixparse.Lambda) bool {
	for n := lambda.Parent(); n != nil; n = n.Parent() {
		switch n.(type) {
		case *nixparse.Paren, *nixparse.Let, *nixparse.With, *nixparse.Assert, *nixparse.Lambda:
		default:
			return false
		}
	}
	return true
}

// callsOf returns the calls of a function, or one Opaque call if the trace may not ask for more callers.
func (t *backTrace) callsOf(file *origin.File, lambda *nixparse.Lambda) []Call {
	f := t.finder
	if !slices.Contains(t.functions, lambda) {
		if t.local || len(t.functions) == maxFunctions {
			return []Call{{Kind: Opaque, File: file, Node: lambda}}
		}
		t.functions = append(t.functions, lambda)
	}
	f.forgetOldEdition()
	key := tracedNode{lambda, f.tracingBase}
	calls, known := f.traced.calls[key]
	if !known {
		calls = f.Calls(file, lambda)
		if f.tracingBase {
			// A loader's own `dir + "/${name}"` fits its own file for as long as dir is unknown, and would keep it unknown.
			calls = slices.DeleteFunc(calls, func(call Call) bool { return call.IsGuess })
		}
		f.traced.calls[key] = calls
	}
	return calls
}
