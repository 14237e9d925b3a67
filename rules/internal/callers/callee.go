package callers

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Function is a function and the file it is in.
type Function struct {
	File   *origin.File
	Lambda *nixparse.Lambda
}

// Callee returns the function that receives e as its argument, alone or merged with other sets.
func (f *Finder) Callee(file *origin.File, e nixparse.Expr) (Function, bool) {
	e = origin.Around(e)
	if merge, ok := e.Parent().(*nixparse.Operation); ok && merge.Op == nixparse.Update {
		return f.Callee(file, merge)
	}
	call, ok := e.Parent().(*nixparse.Apply)
	if !ok || call.Func == e {
		return Function{}, false
	}
	function := f.result(file, call, slices.Index(call.Args, e), maxHops)
	return function, function.Lambda != nil
}

// maxHops ends a cycle of imports.
const maxHops = 16

// result returns the function that a call yields after its first count arguments.
func (f *Finder) result(file *origin.File, call *nixparse.Apply, count, hops int) Function {
	head, args := call.Func, call.Args[:count]
	if at := FillsAt(file, call); at >= 0 && at < count {
		head, args = args[at], args[at+1:]
	} else if origin.FunctionName(call) == "import" && count > 0 {
		head, args = args[0], args[1:]
	}
	function := f.function(file, head, hops)
	for range args {
		if function.Lambda == nil {
			break
		}
		function = f.function(function.File, function.Lambda.Body, hops)
	}
	return function
}

// function returns the function that e is, or that the file it names holds.
func (f *Finder) function(file *origin.File, e nixparse.Expr, hops int) Function {
	if hops == 0 {
		return Function{}
	}
	switch e := file.Expand(e).(type) {
	case *nixparse.Lambda:
		return Function{file, e}
	case *nixparse.Apply:
		return f.result(file, e, len(e.Args), hops-1)
	case *nixparse.Path:
		if imported := f.Imported(file, e); imported != nil {
			return f.function(imported, imported.Root, hops-1)
		}
	}
	return Function{}
}

// Imported returns the file that a path names, or nil.
func (f *Finder) Imported(file *origin.File, path *nixparse.Path) *origin.File {
	name := resolve(file, file.Text(path))
	if found := f.Open(name); found != nil {
		return found
	}
	return f.Open(name + "/default.nix")
}

// Formal returns the function's argument of that name, or nil.
func (fn Function) Formal(name string) *nixparse.Formal {
	if binding := fn.File.Scopes.Declared(fn.Lambda, name); binding != nil {
		formal, _ := binding.Decl.(*nixparse.Formal)
		return formal
	}
	return nil
}

// IsOpen reports whether the function takes arguments that it does not name.
func (fn Function) IsOpen() bool {
	return fn.Lambda.Formals == nil || fn.Lambda.Formals.Ellipsis != nixparse.Span{}
}

// WholeUses returns the uses of the function's whole argument: of args in `{ a, ... }@args:`.
func (fn Function) WholeUses() []nixparse.Node {
	if fn.Lambda.Param == nil {
		return nil
	}
	return fn.File.Scopes.Uses(fn.File.Scopes.Declared(fn.Lambda, fn.Lambda.Param.Name))
}
