package origin

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/catalog"
)

// ofFormal is the value of a named argument: what callPackage would supply. A default says nothing of
// that, unless it is a part of nixpkgs and so shows what kind of thing is wanted.
func (f *File) ofFormal(binding *scope.Binding, formal *nixparse.Formal) Value {
	lambda, _ := binding.Owner.(*nixparse.Lambda)
	value := f.byName(lambda, formal.Name)
	if formal.Default != nil {
		value = withDefault(value, f.Of(formal.Default))
	}
	if _, isPackage := value.Package(); isPackage && !f.getsPackages(lambda, binding) {
		value = Value{}
	}
	if !value.IsKnown() && value.Kind != Made && f.isUsedAsPackageSet(binding) {
		value = nixpkgs()
	}
	value.Argument, value.IsArgument = binding, true
	return value
}

// byName is what a function's argument of that name stands for.
func (f *File) byName(lambda *nixparse.Lambda, name string) Value {
	switch {
	case IsFlakeOutputs(lambda):
		return f.ofInput(name)
	case name == "self":
		return Value{Kind: Made}
	case name == "tensorrt" && f.Scopes.Declared(lambda, "buildPythonPackage") != nil:
		// Among Python packages, tensorrt is the bindings.
		return nixpkgs(pythonSet, name)
	case catalog.OnlyInCUDAScope(name) && !isStdenvName(name):
		return nixpkgs("cudaPackages", name)
	}
	return topLevel(name)
}

func withDefault(byName, byDefault Value) Value {
	switch {
	case byDefault.Kind == Nixpkgs && !byDefault.Lookalike && (byDefault.IsKnown() || !byName.IsKnown()):
		return byDefault
	case byName.Is("lib"):
		// A fix must not call a lib that may be something else.
		return Value{}
	case byName.IsKnown():
		return byName
	case byDefault.Kind == Literal:
		return Value{}
	case byDefault.Kind == Made:
		return byDefault
	}
	return byName
}

// getsPackages reports whether an argument that is named as a package can be one.
func (f *File) getsPackages(lambda *nixparse.Lambda, argument *scope.Binding) bool {
	// The function of an override gets the old arguments or attributes.
	if call, ok := Around(lambda).Parent().(*nixparse.Apply); ok && strings.HasPrefix(FunctionName(call), "override") {
		return false
	}
	return !slices.ContainsFunc(f.Scopes.Uses(argument), isUsedAsSetting)
}

// isUsedAsSetting reports whether a variable is a condition, or is compared with a string.
func isUsedAsSetting(use nixparse.Node) bool {
	switch parent := use.Parent().(type) {
	case *nixparse.If:
		return parent.Cond == use
	case *nixparse.Unary:
		return true
	case *nixparse.Apply:
		return strings.HasPrefix(FunctionName(parent), "optional") && len(parent.Args) == 2 && parent.Args[0] == use
	case *nixparse.Operation:
		compares := parent.Op == nixparse.Equal || parent.Op == nixparse.NotEqual
		return parent.Op == nixparse.And || parent.Op == nixparse.Or || compares && slices.ContainsFunc(parent.Operands, func(e nixparse.Expr) bool {
			_, isString := e.(*nixparse.String)
			return isString
		})
	}
	return false
}

func (f *File) ofParam(binding *scope.Binding, param *nixparse.Param) Value {
	lambda, _ := param.Parent().(*nixparse.Lambda)
	value, _ := byRole(param.Name)
	switch overlay := f.OverlayAround(lambda); {
	case lambda.Formals != nil, IsFlakeOutputs(lambda):
		value = Value{Kind: Arguments}
	case value.Kind == Nixpkgs:
	case f.selectsPythonPackages(lambda):
		value = nixpkgs(pythonSet)
	case overlay != nil:
		value = f.overlaid(overlay)
		if inner, ok := lambda.Body.(*nixparse.Lambda); ok && overlay == lambda {
			value.Set, _ = Result(inner.Body).(*nixparse.Set)
		}
	case OwnAttributes(lambda) != nil:
		value = derivationWith(lambda.Body)
	case param.Name == "pkgs", param.Name == "lib" && f.IsEntry(lambda):
		value = topLevel(param.Name)
	case f.picksFromPackageSet(lambda), f.isUsedAsPackageSet(binding):
		value = nixpkgs()
	case f.takes(binding, isOnlyInCUDASets):
		value = nixpkgs("cudaPackages")
	}
	value.Argument, value.IsArgument = binding, true
	return value
}

// IsEntry reports whether a function is the file's value, or what that returns once applied.
func (f *File) IsEntry(lambda *nixparse.Lambda) bool {
	for e := Result(f.Root); ; {
		outer, ok := e.(*nixparse.Lambda)
		if !ok || outer == lambda {
			return ok
		}
		e = Result(outer.Body)
	}
}

// Around returns e with the parentheses around it.
func Around(e nixparse.Expr) nixparse.Expr { return nixparse.Outermost[*nixparse.Paren](e) }

// IsCoerced reports whether e is interpolated or added to, and so at once made a string or a path.
func IsCoerced(e nixparse.Expr) bool {
	switch parent := Around(e).Parent().(type) {
	case *nixparse.Interpolation:
		return true
	case *nixparse.Operation:
		return parent.Op == nixparse.Add
	}
	return false
}

// BoundName is the last name of the nearest binding that holds n, or "".
func BoundName(n nixparse.Node) string {
	for ; n != nil; n = n.Parent() {
		if assign, ok := n.(*nixparse.Assign); ok {
			return assign.Path[len(assign.Path)-1].Name
		}
	}
	return ""
}
